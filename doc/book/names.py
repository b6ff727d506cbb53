"""名字指的是哪个定义：在代码里，在正文的反引号里。"""
import re
from collections import defaultdict
from html import escape
from pathlib import Path
from typing import Iterable

from . import csource, faults, snippets
from .csource import KEYWORDS, NAME
from .manuscript import DIRECTIVE, Document, read_text
from .stage import Stage, Symbol

FILE = re.compile(r"[\w./-]+\.[ch]", re.A)
# foo、foo(…)、struct foo、a.b、a->b
REFERENCE = re.compile(
    rf"(?:(?:struct|enum|union) |[&*])?" rf"({NAME}(?:(?:\.|->){NAME})*)(\(.*\))?;?"
)
EXPRESSION = re.compile(r"(?!make |\./|\$).*(->|[(;*]| [-+<>=!&|]=?[=&|]? )")
OURS = re.compile(r"\b(?!UV_THREADPOOL_SIZE\b)(?:uv|UV|QUEUE)_\w+(?![\w*])", re.A)
DECLARATION = re.compile(
    rf"\b(?!return|else|goto|struct|union|enum|const\b)({NAME})\** (?:const )?"
    rf"(?=({NAME})(?:[,;)\[]| =))"
)
JOINED = "build/export/read/"

Types = dict[str, set[str]]  # 变量的名字 → 它可能的类型


def with_aliases(stage: Stage, types: Iterable[str]) -> set[str]:
    """这些类型，加上它们是谁的 typedef。"""
    return {
        name
        for alias in types
        for name in (
            alias,
            *(
                word
                for s in stage.symbols.get(alias, [])
                if s.kind == "typedef"
                for word in re.findall(NAME, s.type)
            ),
        )
    }


def members(stage: Stage, name: str, before: str, variables: Types) -> list[Symbol]:
    """顺着 a->b.c 里每一步的类型，找出 name 是谁的字段。"""
    chain = re.search(rf"({NAME})(?:\[[^\]]*\])?(?:\.|->)$", before)
    if cast := re.search(rf"({NAME})\*\)\w+\)->$", before):
        types = {cast[1]}
    elif declared := re.search(rf"struct ({NAME}) {NAME} = {{(?:[^{{}}]*, )?\.$", before):
        types = {declared[1]}
    elif not chain:  # f(x)->name 或 {.name = …}：从附近的名字里找类型。
        near = re.findall(NAME, before) if before.endswith("->") else variables
        types = {t for n in near for t in (n, *variables.get(n, ()), *stage.types.get(n, ()))}
    elif before[: chain.start()].endswith((".", "->")):
        types = {
            word
            for field in members(stage, chain[1], before[: chain.start()], variables)
            for word in re.findall(NAME, field.type)
        }
    else:
        types = {*variables.get(chain[1], ())} or {*stage.types.get(chain[1], ())}
    types = with_aliases(stage, types)
    return [s for s in stage.symbols.get(name, []) if s.is_field and s.owner in types]


def find(stage: Stage, name: str, before: str = "", files: tuple[str, ...] = ()) -> list[Symbol]:
    """name 可能指的定义，最可能的在前。before 是它前面的代码，files 是眼下在讲的文件。"""
    found = stage.symbols.get(name, [])
    if found and before.endswith((".", "->")):
        return members(stage, name, before, {}) or [s for s in found if s.is_field]
    is_tag = before.endswith(("struct ", "union ", "enum "))
    return sorted(
        found,
        key=lambda s: (
            s.is_demo and s.file not in files,
            s.is_field,
            (s.kind in ("struct", "union", "enum")) != is_tag,
            s.file not in files,
        ),
    )


def code_linker(stage: Stage, file: str, code: str) -> csource.Linker:
    """给 file 里的一段代码加链接。宁可不加，也不指错。"""
    code = re.sub(rf"{csource.COMMENT}|{csource.STRING}", "", code)
    variables: Types = defaultdict(set)
    for type_name, name in DECLARATION.findall(code):
        variables[name].add(type_name)
    local = {
        name
        for line in re.findall(r"^ +.*|\(.*", code, re.M)
        for _, name in DECLARATION.findall(line)
    }

    def link(name: str, before: str) -> str | None:
        if before.endswith((".", "->")):
            found = [
                s
                for s in members(stage, name, before, variables)
                if s.file == file or s.file.endswith(".h")
            ]
            return found[0].url if len(found) == 1 else None
        if name in local and not before.endswith(("struct ", "union ", "enum ")):
            return None
        return next(
            (
                s.url
                for s in find(stage, name, before, (file,))
                if not s.is_field and (s.file == file or not s.is_private)
            ),
            None,
        )

    return link


def used_by(stage: Stage, symbol: Symbol) -> list[Symbol]:
    """一个定义的代码里用到的其他定义。"""
    code = stage.code_of(symbol)
    urls = dict.fromkeys(csource.targets(code, code_linker(stage, symbol.file, code)))
    return [stage.by_url[url] for url in urls if url != symbol.url]


def users(stage: Stage) -> dict[Symbol, list[Symbol]]:
    """每个定义被哪些函数、宏和变量用到。Doxygen 的那一份不全：它遇到宏造出的常量就不再往下记。"""
    found = defaultdict(list)
    for user in stage.definitions():
        if user.kind in ("function", "define", "variable") and not user.is_field:
            for symbol in used_by(stage, user):
                found[symbol].append(user)
    return found


def fields_in(stage: Stage, symbol: Symbol) -> list[Symbol]:
    """一个定义的代码里声明或访问了哪些字段。"""
    if symbol.stage != stage.name:
        return []
    return [*(s for s in stage.definitions() if s.owner == symbol.name), *used_by(stage, symbol)]


class Scope:
    """一篇文稿里认得的名字。"""

    def __init__(self, document: Document, stages: dict[str, Stage]) -> None:
        self.stages = stages
        self.stage = stages[document.stage]
        # 本阶段没有的名字，先往后找，再往前找，都从近的找起。
        self.nearby = sorted(
            stages.values(),
            key=lambda s: (s.number < self.stage.number, abs(s.number - self.stage.number)),
        )
        quoted = [s for fence in document.fences for s in snippets.quoted(document, fence, stages)]
        self.files = tuple(symbol.file for symbol in quoted)
        self.fields = {field for symbol in quoted for field in fields_in(self.stage, symbol)}
        self.external = {
            name
            for guide in Path("doc").glob("libuv-*.md")
            for name in OURS.findall(read_text(guide))
        }
        self.external.update(
            *(
                found[2].split()
                for found in map(DIRECTIVE.match, document.lines)
                if found and found[1] == "external"
            )
        )
        code = "\n".join(line for fence in document.fences for line in fence.lines)
        self.local = KEYWORDS.union(re.findall(NAME, code), *(s.parameters for s in self.nearby))

    def url_of(self, name: str, before: str = "") -> str | None:
        """正文里的名字该链接到哪里。同名的字段取本篇的片段里出现过的；还分不清，就不链接。"""
        is_member = before.endswith((".", "->"))
        # 这样的名字在别的阶段也有定义，多半只是碰巧同名，除非那是公开的。
        is_common = name in self.local or name in self.external
        for stage in self.nearby:
            found = find(stage, name, before, self.files)
            if stage is not self.stage and is_common and not is_member:
                found = [s for s in found if not (s.is_field or s.is_private or name == "main")]
            if found and found[0].is_field:
                may_be_parameter = name in stage.parameters and not is_member
                found = [s for s in found if s in self.fields] or (
                    [] if may_be_parameter else found
                )
                return found[0].url if len(found) == 1 else None
            if found:
                return found[0].url
        return None

    def file_url(self, name: str) -> str | None:
        if name.startswith(JOINED) and name.endswith(".c"):
            return f"/{self.stage.name}/whole.html#{name.removeprefix(JOINED)}"
        folder, _, rest = name.removeprefix("stages/").partition("/")
        stages = self.nearby
        if folder in self.stages:
            stages, name = [self.stages[folder]], rest
        return next((s.source_url(name) for s in stages if name in s.files), None)

    def span(self, text: str, where: str) -> str:
        """一对反引号变成的 HTML。看着像名字却不认得的，报告出来。"""
        html = escape(text)
        if url := self.file_url(text.strip("<>")):
            html = f'<a href="{url}">{html}</a>'
        elif not FILE.fullmatch(text) and (REFERENCE.fullmatch(text) or EXPRESSION.match(text)):
            html = csource.highlight(text, self.url_of)
            for name in OURS.findall(text):
                if not self._knows(name):
                    faults.report(
                        where,
                        f"不认识 {name}。如果没拼错，而是 libuv 才有的名字，" "请在这一篇里写一行 <!-- external: 名字… -->",
                    )
        return f"<code>{html}</code>"

    def is_code(self, word: str) -> bool:
        """没有反引号可看的时候，这个词像不像代码里的名字。"""
        name = re.split(r"\W", word)[0]
        return (
            "_" in word
            or "->" in word
            or (
                name not in ("libuv", "Node")
                and not re.fullmatch(r"[A-Z]\d?|CPU|DNS", name)
                and self._knows(name)
            )
        )

    def _knows(self, name: str) -> bool:
        return (
            name in self.local
            or name in self.external
            or any(name in stage.symbols for stage in self.nearby)
        )

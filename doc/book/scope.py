"""正文里的一个名字指的是哪个定义。有第二种可能就不加链接，除非作者写明了是哪一个。

    <!-- means: uv__pool.wq done.c:deliver -->   这一篇里的 wq 和 deliver 指的是它们
    <!-- external: uv_tcp_t -->                  这个名字不是本项目的
"""
import re
from functools import cache
from html import escape
from pathlib import Path

from . import csource, faults, lookup, snippets, uses
from .csource import NAME
from .manuscript import Document, read_text
from .stage import Stage, Symbol

FILE = re.compile(r"[\w./-]+\.[ch]", re.A)
# foo、foo(…)、struct foo、a.b、a->b
REFERENCE = re.compile(rf"(?:(?:struct|enum|union) |[&*])?{NAME}(?:(?:\.|->){NAME})*(\(.*\))?;?")
EXPRESSION = re.compile(r"(?!make |\./|\$).*(->|[(;*]| [-+<>=!&|]=?[=&|]? )")
OURS = re.compile(r"\b(?!UV_THREADPOOL_SIZE\b)(?:uvx?|UV|QUEUE)_\w+(?![\w*])", re.A)
JOINED = "build/export/read/"


@cache
def names_in_guides() -> set[str]:
    """导读和名字对照表讲到的名字，包括 libuv 才有的。"""
    guides = Path("doc").glob("libuv-*.md")
    return {name for guide in guides for name in OURS.findall(read_text(guide))}


def is_distinctive(name: str) -> bool:
    """loop、path 这样的一个单词，到处都可能碰巧同名。"""
    return "_" in name or name.isupper()


def is_code(text: str) -> bool:
    return not FILE.fullmatch(text) and bool(REFERENCE.fullmatch(text) or EXPRESSION.match(text))


class Scope:
    """一篇文稿里认得的名字。"""

    def __init__(self, document: Document, stages: dict[str, Stage]) -> None:
        self.document, self.stages = document, stages
        self.stage = stages[document.stage]
        # 本阶段没有的名字，先往后找，再往前找，都从近的找起。
        here = self.stage.number
        self.nearby = sorted(stages.values(), key=lambda s: (s.number < here, abs(s.number - here)))

        quoted = [s for fence in document.fences for s in snippets.quoted(document, fence, stages)]
        self.quoted = set(quoted)
        self.shown = self.quoted.union(*(uses.shown_with(stages[s.stage], s) for s in quoted))
        functions = [stages[s.stage].code_of(s) for s in quoted if s.kind == "function"]
        self.variables = lookup.local_names("\n".join(functions))
        self.meant = {s.name: s for s in self._meant()}
        self.foreign = set(document.arguments_of("external")) | self._names_of_programs()

    def url_of(self, name: str, before: str = "") -> str | None:
        """before 是同一对反引号里、它前面的文字。"""
        if before.endswith(lookup.BEFORE_MEMBER):
            found = lookup.members(self.stage, name, before, {})
        elif name in self.meant:
            found = [self.meant[name]]
        else:
            found = self._bare(name, before)
        return found[0].url if len(found) == 1 else None

    def file_url(self, name: str) -> str | None:
        if name.startswith(JOINED) and name.endswith(".c"):
            return f"/{self.stage.name}/whole.html#{name.removeprefix(JOINED)}"
        folder, _, rest = name.removeprefix("stages/").partition("/")
        stages = self.nearby
        if folder in self.stages:
            stages, name = [self.stages[folder]], rest
        return next((s.source_url(s.spellings[name]) for s in stages if name in s.spellings), None)

    def span(self, text: str, where: str) -> str:
        """一对反引号变成的 HTML。带着本项目的前缀却不存在的名字，报告出来。"""
        html = escape(text)
        if url := self.file_url(text.strip("<>")):
            html = f'<a href="{url}">{html}</a>'
        elif is_code(text):
            html = csource.highlight(text, self.url_of)
            for name in filter(self._is_unknown, OURS.findall(text)):
                cure = f"如果没拼错，请在这一篇里写一行 <!-- external: {name} -->"
                faults.report(where, f"不认识 {name}。{cure}")
        return f"<code>{html}</code>"

    def _bare(self, name: str, before: str) -> list[Symbol]:
        if name in self.foreign:
            return []
        found = lookup.same_namespace(self._definitions(name), before)
        # 片段点了名的，就是作者指的那一个；字段没法点名，所以和字段同名的不算。
        if not any(symbol.is_field for symbol in found):
            found = [symbol for symbol in found if symbol in self.quoted] or found
        if is_distinctive(name):
            return found
        return found if self.shown.issuperset(found) and name not in self.variables else []

    def _definitions(self, name: str) -> list[Symbol]:
        """最近的阶段里所有叫这个名字的定义。演示之类的程序只在它那一章里算数。"""
        for stage in self.nearby:
            is_its_chapter = self.document.is_chapter and stage is self.stage
            if found := [s for s in stage.named(name) if is_its_chapter or not s.is_program]:
                return found
        return []

    def _is_unknown(self, name: str) -> bool:
        is_defined = any(name in stage.symbols for stage in self.nearby)
        return not (is_defined or name in self.foreign or name in names_in_guides())

    def _meant(self) -> list[Symbol]:
        meant = []
        for word in self.document.arguments_of("means"):
            name = re.split("[.:]", word)[-1]
            found = [
                symbol
                for symbol in self._definitions(name)
                if word in (f"{symbol.owner}.{name}", f"{symbol.file}:{name}")
            ]
            if not found:
                faults.report(self.document.path, f"没有 {word}；请写成“结构体.字段”或“文件:名字”")
            meant += found[:1]
        return meant

    def _names_of_programs(self) -> set[str]:
        """这一篇引用的独立程序自己起的名字。"""
        programs = [fence for fence in self.document.fences if snippets.program_of(fence)]
        code = "\n".join(line for fence in programs for line in fence.lines)
        return set(re.findall(NAME, OURS.sub("", code)))

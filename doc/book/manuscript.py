"""文稿：一章或一个参考页的 Markdown，和写在注释里的指令。解析由 markdown-it 来做。"""
import re
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token

from . import faults, outline

MARKDOWN = MarkdownIt("commonmark", {"xhtmlOut": False}).enable(["table", "strikethrough"])
DIRECTIVE = re.compile(r"\s*<!--\s*([\w-]+)\s*[:：]\s*(.*?)\s*-->\s*$")
FENCE_KINDS = ("snippet", "output", "sample")


@dataclass
class Directive:
    kind: str = ""
    argument: str = ""


@dataclass
class Fence:
    number: int  # 开头的 ``` 在第几行
    indent: str
    language: str
    lines: list[str]
    kind: str  # 上方注释里的 snippet、output 或 sample；没有注释就是空串
    argument: str

    @property
    def command(self) -> str:
        return re.sub(r"\s*\|\| true$", "", self.argument)

    @property
    def prompt(self) -> str:
        """输出块的第一行。注释在代码托管网站上看不见，命令要写在这里。"""
        return f"$ {self.command}"


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        sys.exit(f"{path}: 读不了这个文件，它应当是 UTF-8 文本（{error}）")


def directive_in(token: Token) -> Directive:
    found = DIRECTIVE.match(token.content)
    return Directive(*found.groups()) if found and token.type == "html_block" else Directive()


def line_of(token: Token) -> int:
    """从 1 数起；结束标签和表里的一格没有行号，得到 0。"""
    return token.map[0] + 1 if token.map else 0


def words_of(inline: Token) -> str:
    """去掉标记之后的文字。"""
    parts = inline.children or []
    return "".join(part.content for part in parts if part.type in ("text", "code_inline"))


def slug(title: str) -> str:
    """标题的锚点。规则和 GitHub 相同，所以同一个链接在两处都能用。"""
    return re.sub(r"[^\w\- ]", "", title.strip().lower()).replace(" ", "-")


class Document:
    """tokens 是标题之后的正文。各节的标题已经带上 id；代码块的 meta["fence"] 是它的 Fence。"""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.is_chapter = outline.is_chapter(path)
        self.stage = outline.stage_of(path)
        self.url = outline.url_of(path)
        text = read_text(path)
        self.lines = text.rstrip("\n").split("\n")
        if not self.lines[0].startswith("# "):
            sys.exit(f"{self.at(1)}: 第一行应当是“# 标题”")
        _, title, _, *self.tokens = MARKDOWN.parse(text)
        self.title = words_of(title)
        self.fences: list[Fence] = []
        self._name_headings()
        self._read_fences()

    def at(self, number: int) -> str:
        return f"{self.path}:{number}"

    def arguments_of(self, *kinds: str) -> list[str]:
        """这几种指令后面写的所有的词。"""
        directives = [directive_in(token) for token in self.tokens]
        return [word for d in directives if d.kind in kinds for word in d.argument.split()]

    def rewrite(self, changes: list[tuple[Fence, list[str]]]) -> None:
        """替换一些代码块的内容（按出现的顺序给出），写回文件。"""
        for fence, lines in reversed(changes):
            end = fence.number + len(fence.lines)
            self.lines[fence.number : end] = [(fence.indent + line).rstrip() for line in lines]
            print(f"{self.at(fence.number)}: 已更新 {fence.argument}")
        if changes:
            self.path.write_text("\n".join(self.lines) + "\n", "utf-8")

    def _name_headings(self) -> None:
        seen: Counter[str] = Counter()
        for token, title in zip(self.tokens, self.tokens[1:]):
            if token.type == "heading_open":
                anchor = slug(words_of(title))
                token.attrSet("id", f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor)
                seen[anchor] += 1

    def _read_fences(self) -> None:
        edge = Token("edge", "", 0)
        for above, token in zip([edge, *self.tokens], [*self.tokens, edge]):
            directive = directive_in(above)
            if token.type == "fence":
                token.meta["fence"] = self._fence(token, directive)
                self.fences.append(token.meta["fence"])
            elif directive.kind in FENCE_KINDS:
                faults.report(self.at(line_of(above)), "这条注释后面缺少代码块")

    def _fence(self, token: Token, directive: Directive) -> Fence:
        number = line_of(token)
        lines = [line.rstrip() for line in token.content.split("\n")[:-1]]
        if token.map != [number - 1, number + len(lines) + 1]:
            sys.exit(f"{self.at(number)}: 代码块没有结束")
        if directive.kind not in ("", *FENCE_KINDS):
            kinds = "、".join(FENCE_KINDS)
            faults.report(self.at(number), f"不认识 {directive.kind}；代码块上方只能写 {kinds}")
        indent = self.lines[number - 1].partition(token.markup)[0]
        return Fence(number, indent, token.info.strip(), lines, directive.kind, directive.argument)


def load(chosen: list[str]) -> list[Document]:
    """按阅读顺序读入文稿；chosen 不空时只读其中的。"""
    paths = outline.manuscripts()
    for name in chosen:
        if Path(name) not in paths:
            sys.exit(f"{name} 不是书的文稿；文稿是 doc/*.md 和 stages/*/README.md")
    return [Document(path) for path in list(map(Path, chosen)) or paths]

"""文稿：找到各章和参考页，把 Markdown 切成标题、代码块和普通的行。"""
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator

from tests.tools.overlay import stage_folders
from . import faults

# 参考页排在各章之后。这里没有列出的，按文件名排在最后。
PAGE_ORDER = [
    "challenges",
    "exercises",
    "debugging",
    "trace",
    "explorer",
    "api",
    "libuv-map",
    "differences",
    "versions",
    "benchmarks",
    "faq",
    "glossary",
    "platforms",
    "changelog",
    "contributing",
]
# 这几页紧跟在第 7 章后面，里面的名字指的是第 7 阶段的定义。
CORE_STAGE = "07-cancel"
AFTER_CORE = ["one-request", "memory-order", "libuv-threadpool", "libuv-async"]
PREFACE = Path("doc/preface.md")

DIRECTIVE = re.compile(r"\s*<!--\s*([\w-]+)\s*[:：]\s*(.*?)\s*-->\s*$")
FENCE_KINDS = ("snippet", "output", "sample")


@dataclass
class Line:
    number: int
    text: str


@dataclass
class Heading:
    number: int
    level: int
    text: str
    anchor: str


@dataclass
class Fence:
    number: int  # 开头的 ``` 在第几行
    indent: str
    language: str
    lines: list[str]
    kind: str = ""  # 上方注释里的 snippet、output 或 sample
    argument: str = ""

    @property
    def prompt(self) -> str:
        """输出块的第一行。注释在代码托管网站上看不见，命令要写在这里。"""
        return "$ " + re.sub(r"\s*\|\| true$", "", self.argument)


Block = Line | Heading | Fence


def slug(title: str) -> str:
    """标题的锚点。规则和 GitHub 相同，所以同一个链接在两处都能用。"""
    return re.sub(r"[^\w\- ]", "", title.strip().lower()).replace(" ", "-")


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        sys.exit(f"{path}: 读不了这个文件，它应当是 UTF-8 文本（{error}）")


class Document:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.lines = read_text(path).rstrip("\n").split("\n")
        self.is_chapter = path.parts[0] == "stages"
        self.stage = (
            path.parent.name
            if self.is_chapter
            else CORE_STAGE
            if path.stem in AFTER_CORE
            else stage_folders()[-1].name
        )
        self.url = (
            f"/{self.stage}/index.html"
            if self.is_chapter
            else "/index.html"
            if path == PREFACE
            else f"/{path.stem}.html"
        )
        self.title = self.lines[0].lstrip("# ").replace("`", "").strip()
        if not self.lines[0].startswith("# "):
            faults.report(self.at(1), "第一行应当是“# 标题”")
        self.blocks: list[Block] = []
        self._parse()
        self.fences = [b for b in self.blocks if isinstance(b, Fence)]

    def at(self, number: int) -> str:
        return f"{self.path}:{number}"

    def rewrite(self, changes: list[tuple[Fence, list[str]]]) -> None:
        """替换一些代码块的内容（按出现的顺序给出），写回文件。"""
        for fence, lines in reversed(changes):
            end = fence.number + len(fence.lines)
            self.lines[fence.number : end] = [(fence.indent + line).rstrip() for line in lines]
            print(f"{self.at(fence.number)}: 已更新 {fence.argument}")
        if changes:
            self.path.write_text("\n".join(self.lines) + "\n", "utf-8")

    def _parse(self) -> None:
        rest = enumerate(self.lines, 1)
        for number, text in rest:
            if opening := re.match(r"( *)(```+)\s*([^`\s]*)[^`]*$", text):
                self.blocks.append(self._fence(number, opening, rest))
            elif heading := re.match(r"(#{1,6}) +(.*\S)", text):
                self.blocks.append(
                    Heading(number, len(heading[1]), heading[2], self._new_anchor(heading[2]))
                )
            else:
                self.blocks.append(Line(number, text.rstrip()))
        for block in self.blocks:
            found = isinstance(block, Line) and DIRECTIVE.match(block.text)
            if found and found[1] in FENCE_KINDS:
                faults.report(self.at(block.number), "这条注释后面缺少代码块")

    def _new_anchor(self, title: str) -> str:
        anchor = slug(title)
        twins = sum(isinstance(b, Heading) and slug(b.text) == anchor for b in self.blocks)
        return f"{anchor}-{twins}" if twins else anchor

    def _fence(self, number: int, opening: re.Match[str], rest: Iterator[tuple[int, str]]) -> Fence:
        indent, ticks, language = opening.groups()
        fence = Fence(number, indent, language, [])
        self._take_directive(fence)
        for _, text in rest:
            if text.strip() == ticks:
                return fence
            fence.lines.append(text.removeprefix(indent).rstrip())
        sys.exit(f"{self.at(number)}: 代码块没有结束")

    def _take_directive(self, fence: Fence) -> None:
        above = next((b for b in reversed(self.blocks) if not isinstance(b, Line) or b.text), None)
        if isinstance(above, Line) and (found := DIRECTIVE.match(above.text)):
            self.blocks.remove(above)
            fence.kind, fence.argument = found.groups()
            if fence.kind not in FENCE_KINDS:
                faults.report(
                    self.at(above.number), f"不认识 {fence.kind}；" f"代码块上方只能写 {'、'.join(FENCE_KINDS)}"
                )


def load(chosen: list[str]) -> list[Document]:
    """按阅读顺序读入文稿；chosen 不空时只读其中的。"""
    chapters = [folder.name for folder in stage_folders()]
    order = [
        PREFACE.stem,
        chapters[0],
        "primer",
        *(c for c in chapters if c <= CORE_STAGE),
        *AFTER_CORE,
        *chapters,
        *PAGE_ORDER,
    ]

    def place(page: Path) -> int:
        name = page.parent.name if page.stem == "README" else page.stem
        return (order + [name]).index(name)

    paths = sorted(
        [*(s / "README.md" for s in stage_folders()), *sorted(Path("doc").glob("*.md"))], key=place
    )
    for name in chosen:
        if Path(name) not in paths:
            sys.exit(f"{name} 不是书的文稿；" "文稿是 doc/*.md 和 stages/*/README.md")
    return [Document(path) for path in list(map(Path, chosen)) or paths]

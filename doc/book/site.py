"""给每一页套上页框，写进输出目录，再检查所有的链接。

各处生成的站内地址都以 / 开头，写出时才换成相对地址，这样书放在哪里都能打开。
"""
import re
import shutil
from dataclasses import dataclass
from html import escape, unescape
from itertools import cycle, repeat
from pathlib import Path
from posixpath import dirname, join, normpath
from string import Template
from urllib.parse import quote, unquote

from . import blocks, csource, faults
from .blocks import plain
from .manuscript import AFTER_CORE, CORE_STAGE, Document, read_text

THEME = Path("doc/theme")
SECTION = re.compile(r'<h(\d) id="([^"]*)" class="section[^>]*>(.*?)</h\1>')

TABLE = re.compile(r'<table class="(markdownTable|files)".*?</table>', re.S)
CELL = re.compile(r"<t[dh][^>]*>(.*?)</t[dh]>", re.S)
PHONE_COLUMNS = 45
VIEWS = {"sources": "源码", "diff": "改动", "whole": "全貌"}


@dataclass
class Page:
    url: str
    title: str
    html: str
    origin: str  # 页面有问题时，该去改哪个文件
    style: str = "prose"


def link(url: str, label: str, attributes: str = "") -> str:
    return f'<a href="{url}"{attributes}>{escape(label)}</a>'


def least_width(cell: str) -> int:
    """一格至少要几个字符宽。名字不能拆开；汉字之间处处可以换行，但一行不宜少于五个字。"""
    text = plain(cell).strip()
    return 2 + max(
        [min(2 * len(text), 10) * (not text.isascii()), *map(len, re.findall("[!-~]+", text))]
    )


def fit_table(table: re.Match[str]) -> str:
    """在手机上放不下的表，一行排成一张卡片，所以每一格都带上它的列名。"""
    rows = [CELL.findall(row) for row in table[0].split("</tr>")[:-1]]
    widths = [max(map(least_width, column)) for column in zip(*rows)]
    labels = cycle(zip(map(plain, rows[0]) if "<th" in table[0] else repeat(""), widths))
    html = re.sub(
        "<td",
        lambda _: '<td data-label="{}" style="--least:{}"'.format(
            escape((label := next(labels))[0].strip()), label[1]
        ),
        table[0],
    )
    return f'<div class="table{" wide" * (sum(widths) > PHONE_COLUMNS)}">{html}</div>'


class Site:
    def __init__(self, folder: Path, documents: list[Document]) -> None:
        self.folder = folder
        self.documents = {document.path: document for document in documents}
        self.pages: dict[str, Page] = {}
        # doc/theme/ 里的每个样式表和脚本都会出现在每一页上。
        self.assets = "\n".join(
            [
                f'<link rel="stylesheet" href="{self.attach(path)}">'
                for path in sorted(THEME.glob("*.css"))
            ]
            + [
                f'<script defer src="{self.attach(path)}"></script>'
                for path in sorted(THEME.glob("*.js"))
            ]
        )

    def add(self, pages: list[Page]) -> None:
        self.pages.update((page.url, page) for page in pages)

    def attach(self, path: Path) -> str:
        """把仓库里的一个文件原样放进书里，返回它的地址。"""
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, self.folder / path)
        return quote(f"/{path}")

    def show(self, path: Path) -> str:
        """为正文链接到的其他文件或目录做一页，返回它的地址。"""
        if path.suffix in (".svg", ".png"):
            return unquote(self.attach(path))
        text = (
            read_text(path).rstrip()
            if path.is_file()
            else "\n".join(sorted(entry.name for entry in path.iterdir()))
        )
        html = csource.highlight(text) if path.suffix in (".c", ".h") else escape(text)
        url = f"/files/{path}.html"
        self.add([Page(url, str(path), blocks.listing(html), str(path), "reference")])
        return url

    def write(self) -> None:
        frame = Template(read_text(THEME / "page.html"))
        written = {}
        for url, page in self.pages.items():
            root = "../" * (url.count("/") - 1)
            written[url] = frame.substitute(
                title=escape(page.title),
                style=page.style,
                root=root,
                stage=self._stage_of(page),
                assets=self.assets,
                chapters=self._chapters(page),
                trail=self._trail(page),
                contents=self._contents(page),
                body=TABLE.sub(fit_table, page.html),
                turn=self._turn(page),
            )
            path = self.folder / url[1:]
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(re.sub(r' (href|src)="/', rf' \1="{root}', written[url]), "utf-8")
        self._check_links(written)

    def _chapter_of(self, page: Page) -> list[Document]:
        return [
            d
            for d in self.documents.values()
            if d.is_chapter and dirname(d.url) == dirname(page.url)
        ]

    def _stage_of(self, page: Page) -> str:
        """读这一页的人在读哪个阶段；前言和多数参考页不属于哪个阶段。"""
        is_after_core = Path(page.url).stem in AFTER_CORE
        return CORE_STAGE if is_after_core else "".join(d.stage for d in self._chapter_of(page))

    def _chapters(self, page: Page) -> str:
        def entry(url: str, label: str) -> str:
            html = link(url, label, ' aria-current="page"' * (url == page.url))
            html = re.sub("：(.*)(?=</a>)", r"<small>\1</small>", html)
            return re.sub(r">第 (\d+) 章\s*", r"><span>\1</span>", html)

        html, current = "", self._chapter_of(page)
        for document in self.documents.values():
            kind = "chapter" if document.is_chapter else "page"
            html += f'<li class="{kind}">{entry(document.url, document.title)}'
            if document in current:
                views = {f"/{document.stage}/{name}.html": label for name, label in VIEWS.items()}
                links = (entry(url, label) for url, label in views.items() if url in self.pages)
                html += f"<div>{''.join(links)}</div>"
            html += "</li>"
        return html

    def _trail(self, page: Page) -> str:
        return "".join(link(d.url, d.title) for d in self._chapter_of(page) if d.url != page.url)

    @staticmethod
    def _contents(page: Page) -> str:
        items = "".join(
            f'<li class="level{level}">{link("#" + anchor, plain(title))}</li>'
            for level, anchor, title in SECTION.findall(page.html)
        )
        return items and (
            '<details class="contents"><summary>本页内容</summary>' f"<ol>{items}</ol></details>"
        )

    def _turn(self, page: Page) -> str:
        order = list(self.documents.values())
        html = ""
        for first, second in zip(order, order[1:]):
            if second.url == page.url:
                html += link(first.url, first.title, ' rel="prev"')
            if first.url == page.url:
                html += link(second.url, second.title, ' rel="next"')
        return html

    def _check_links(self, written: dict[str, str]) -> None:
        anchors = {
            url: {"", *re.findall(r' (?:id|name)="([^"]*)"', html)} for url, html in written.items()
        }
        for url, html in written.items():
            for target in set(re.findall(r' (?:href|src)="([^"]*)"', html)):
                if re.match(r"\w+:", target):
                    continue
                file, _, anchor = unquote(unescape(target)).partition("#")
                file = normpath(join(dirname(url), file)) if file else url
                if not (
                    anchor in anchors[file]
                    if file in anchors
                    else (self.folder / file[1:]).is_file()
                ):
                    faults.report(self.pages[url].origin, f"链接 {unquote(target)} 指向的位置不存在")

"""给每一页套上页框，写进输出目录，再检查所有的链接。

各处生成的站内地址都以 / 开头，写出时才换成相对地址，这样书放在哪里都能打开。
"""
import re
import shutil
from dataclasses import dataclass
from html import escape, unescape
from pathlib import Path
from posixpath import dirname, join, normpath
from string import Template
from urllib.parse import quote, unquote

from . import faults
from .manuscript import Document, read_text

THEME = Path("doc/theme")
SECTION = re.compile(r'<h(\d) id="([^"]*)" class="section[^>]*>(.*?)</h\1>')

TABLE = re.compile(r'<table class="(markdownTable|fieldtable|files)".*?</table>',
                   re.S)


@dataclass
class Page:
    url: str
    title: str
    html: str
    origin: str  # 页面有问题时，该去改哪个文件
    style: str = "prose"


def plain(html: str) -> str:
    return unescape(re.sub(r"<[^>]*>", "", html))


def link(url: str, label: str, attributes: str = "") -> str:
    return f'<a href="{url}"{attributes}>{escape(label)}</a>'


def fit_table(table: re.Match[str]) -> str:
    """汉字之间处处可以换行，所以给字多的格子留出最小宽度；整张表再放不下，就横着滚动。"""
    html = re.sub(r"<td(?=[^>]*>(.*?)</td>)",
                  lambda cell: "<td data-long" if len(plain(cell[1]).strip()) > 3 else "<td",
                  table[0], flags=re.S)
    return f'<div class="table">{html}</div>'


class Site:
    def __init__(self, folder: Path, documents: list[Document]) -> None:
        self.folder = folder
        self.documents = {document.path: document for document in documents}
        self.pages: dict[str, Page] = {}
        # doc/theme/ 里的每个样式表和脚本都会出现在每一页上。
        self.assets = "\n".join(
            [f'<link rel="stylesheet" href="{self.attach(path)}">'
             for path in sorted(THEME.glob("*.css"))] +
            [f'<script defer src="{self.attach(path)}"></script>'
             for path in sorted(THEME.glob("*.js"))])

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
        text = (read_text(path) if path.is_file() else
                "\n".join(sorted(entry.name for entry in path.iterdir())))
        html = f'<figure class="code"><pre>{escape(text)}</pre></figure>'
        url = f"/files/{path}.html"
        self.add([Page(url, str(path), html, str(path), "reference")])
        return url

    def write(self) -> None:
        frame = Template(read_text(THEME / "page.html"))
        written = {}
        for url, page in self.pages.items():
            root = "../" * (url.count("/") - 1)
            written[url] = frame.substitute(
                title=escape(page.title), style=page.style, root=root,
                assets=self.assets, chapters=self._chapters(page),
                trail=self._trail(page), contents=self._contents(page),
                body=TABLE.sub(fit_table, page.html),
                turn=self._turn(page))
            path = self.folder / url[1:]
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(re.sub(r' (href|src)="/', rf' \1="{root}',
                                   written[url]), "utf-8")
        self._check_links(written)

    def _chapter_of(self, page: Page) -> list[Document]:
        return [d for d in self.documents.values()
                if d.is_chapter and dirname(d.url) == dirname(page.url)]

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
                sources = entry(f"/{document.stage}/sources.html", "源码")
                diff = entry(f"/{document.stage}/diff.html", "改动")
                html += f"<div>{sources}{diff}</div>"
            html += "</li>"
        return html

    def _trail(self, page: Page) -> str:
        return "".join(link(d.url, d.title) for d in self._chapter_of(page)
                       if d.url != page.url)

    @staticmethod
    def _contents(page: Page) -> str:
        items = "".join(
            f'<li class="level{level}">{link("#" + anchor, plain(title))}</li>'
            for level, anchor, title in SECTION.findall(page.html))
        return items and ('<details class="contents"><summary>本页内容</summary>'
                          f"<ol>{items}</ol></details>")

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
        anchors = {url: {"", *re.findall(r' (?:id|name)="([^"]*)"', html)}
                   for url, html in written.items()}
        for url, html in written.items():
            for target in set(re.findall(r' (?:href|src)="([^"]*)"', html)):
                if re.match(r"\w+:", target):
                    continue
                file, _, anchor = unquote(unescape(target)).partition("#")
                file = normpath(join(dirname(url), file)) if file else url
                if not (anchor in anchors[file] if file in anchors
                        else (self.folder / file[1:]).is_file()):
                    faults.report(self.pages[url].origin,
                                  f"链接 {unquote(target)} 指向的位置不存在")

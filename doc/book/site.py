"""输出目录：收下各处做好的页面和附件，套上页框写出去。"""
import re
import shutil
from html import escape
from pathlib import Path
from string import Template
from typing import Callable, Iterable
from urllib.parse import quote, unquote

from . import blocks, csource, dead_links, navigation
from .manuscript import Document, read_text
from .page import Page

THEME = Path("doc/theme")
ADDRESS = re.compile(r' (href|src)="(/[^"#]*)')
# 浏览器会在连字符后面换行，把 -> 拆开。标签里面的不算。
ARROW = re.compile(r"-&gt;(?![^<>]*>)")


class Site:
    def __init__(self, folder: Path, documents: list[Document]) -> None:
        self.folder = folder
        self.documents = documents
        self.pages: dict[str, Page] = {}

    def add(self, pages: Iterable[Page]) -> None:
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
        if path.is_dir():
            text = "\n".join(sorted(entry.name for entry in path.iterdir()))
        else:
            text = read_text(path).rstrip()
        html = csource.highlight(text) if path.suffix in (".c", ".h") else escape(text)
        url = f"/files/{path}.html"
        self.add([Page(url, str(path), blocks.listing(html), str(path))])
        return url

    def write(self, relocate: Callable[[str], str]) -> None:
        """relocate 给出一个地址上的页面实际写在哪里。"""
        frame, assets = Template(read_text(THEME / "page.html")), self._assets()
        for page in self.pages.values():
            self._write_page(page, frame, assets, relocate)
        for page in self.pages.values():
            dead_links.check(self.folder, page)

    def _assets(self) -> str:
        """doc/theme/ 里的每个样式表和脚本都会出现在每一页上。"""
        tags = {
            "css": '<link rel="stylesheet" href="{}">',
            "js": '<script defer src="{}"></script>',
        }
        return "\n".join(
            tag.format(self.attach(path))
            for suffix, tag in tags.items()
            for path in sorted(THEME.glob(f"*.{suffix}"))
        )

    def _has(self, url: str) -> bool:
        return url in self.pages or (self.folder / url[1:]).exists()

    def _write_page(
        self, page: Page, frame: Template, assets: str, relocate: Callable[[str], str]
    ) -> None:
        root = "../" * (page.url.count("/") - 1)
        html = frame.substitute(
            title=escape(page.title),
            style=page.style,
            root=root,
            stage=navigation.stage_being_read(page, self.documents),
            assets=assets,
            chapters=navigation.chapters(page, self.documents, self._has),
            trail=navigation.trail(page, self.documents),
            contents=navigation.contents(page),
            body=ARROW.sub(r'<span class="arrow">\g<0></span>', page.html),
            turn=navigation.turn(page, self.documents),
        )
        html = ADDRESS.sub(lambda found: f' {found[1]}="{root}{relocate(found[2])[1:]}', html)
        path = self.folder / page.url[1:]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(html, "utf-8")

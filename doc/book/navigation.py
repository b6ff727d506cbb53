"""页框里带路的部分：全书目录、页内目录、所属的章、上一篇和下一篇。"""
import re
from pathlib import Path
from typing import Callable

from . import outline
from .blocks import plain
from .manuscript import Document
from .page import SECTION, Page, link

VIEWS = {"sources": "源码", "diff": "改动", "whole": "全貌"}


def is_under(page: Page, chapter: Document) -> bool:
    return chapter.is_chapter and page.url.startswith(f"/{chapter.stage}/")


def stage_being_read(page: Page, documents: list[Document]) -> str:
    chapter = next((d.path for d in documents if is_under(page, d)), Path(page.origin))
    return outline.stage_being_read(chapter)


def entry(url: str, label: str, page: Page) -> str:
    html = link(url, label, ' aria-current="page"' if url == page.url else "")
    html = re.sub("：(.*)(?=</a>)", r"<small>\1</small>", html)
    return re.sub(r">第 (\d+) 章\s*", r"><span>\1</span>", html)


def chapters(page: Page, documents: list[Document], exists: Callable[[str], bool]) -> str:
    html = ""
    for document in documents:
        kind = "chapter" if outline.stage_being_read(document.path) else "page"
        html += f'<li class="{kind}">{entry(document.url, document.title, page)}'
        if is_under(page, document):
            views = {f"/{document.stage}/{name}.html": label for name, label in VIEWS.items()}
            links = "".join(entry(url, label, page) for url, label in views.items() if exists(url))
            html += f"<div>{links}</div>"
        html += "</li>"
    return html


def trail(page: Page, documents: list[Document]) -> str:
    above = [d for d in documents if is_under(page, d) and d.url != page.url]
    return "".join(link(chapter.url, chapter.title) for chapter in above)


def contents(page: Page) -> str:
    items = "".join(
        f'<li class="level{level}">{link("#" + anchor, plain(title))}</li>'
        for level, anchor, title in SECTION.findall(page.html)
    )
    if not items:
        return ""
    return f'<details class="contents"><summary>本页内容</summary><ol>{items}</ol></details>'


def turn(page: Page, documents: list[Document]) -> str:
    html = ""
    for first, second in zip(documents, documents[1:]):
        if second.url == page.url:
            html += link(first.url, first.title, ' rel="prev"')
        if first.url == page.url:
            html += link(second.url, second.title, ' rel="next"')
    return html

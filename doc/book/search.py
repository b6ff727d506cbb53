"""搜索用的数据：正文的每一节、术语表的每一行、每个定义。查找由 theme/find.js 来做。"""
import json
import re
from collections import defaultdict
from pathlib import Path
from typing import Any, Iterator

from . import outline
from .backlinks import ROUTINE, Backlinks
from .blocks import plain
from .editions import Editions
from .manuscript import read_text
from .page import SECTION, Page
from .tables import CELL

GLOSSARY = "/glossary.html"
# 折叠起来的是答案：“先猜一猜”的不搜；其余的搜得到，但不摘录。“细节”不是答案。
GUESS = re.compile(r"<details>\s*<summary>猜好了.*?</details>", re.S)
FOLDED = re.compile(r"(<summary>(?!细节).*?</summary>)(.*?)</details>", re.S)
FIGURE = re.compile(r"<figure.*?</figure>", re.S)

Record = dict[str, Any]


def text_of(html: str) -> str:
    return " ".join(plain(re.sub(r"</(p|td|th|li|text|figcaption|summary)>", " ", html)).split())


def weight(page: Page, title: str) -> float:
    if ROUTINE.search(title):
        return 0.6
    return 1 if outline.is_chapter(Path(page.origin)) else 0.8


def sections(page: Page) -> Iterator[Record]:
    parts = ["", "", page.title, *SECTION.split(GUESS.sub("", page.html))]
    for anchor, title, html in zip(parts[1::4], parts[2::4], parts[3::4]):
        shown = FOLDED.sub(r"\1", html)
        yield {
            "url": page.url[1:] + (f"#{anchor}" if anchor else ""),
            "page": page.title,
            "title": plain(title) if anchor else title,
            "weight": weight(page, title),
            "bold": " ".join(map(plain, re.findall("<strong>.*?</strong>", shown))),
            "text": text_of(FIGURE.sub("", shown)),
            "code": text_of(" ".join(FIGURE.findall(shown))),
            "folded": text_of(" ".join(answer for _, answer in FOLDED.findall(html))),
        }


def listed(cell: str) -> list[str]:
    return re.findall(r"[^、,，\s][^、,，]*", plain(cell).strip())


def terms(glossary: Page) -> Iterator[Record]:
    """术语表的一行是：术语、英文和别名、意思、讲它的几节。顺便给每一行加上锚点。"""
    for row in re.findall(r"<tr>\s*<td.*?</tr>", glossary.html, re.S):
        names, aliases, meaning, where = CELL.findall(row)
        anchor = listed(names)[0].replace(" ", "-")
        glossary.html = glossary.html.replace(row, row.replace("<tr", f'<tr id="{anchor}"'))
        yield {
            "names": listed(names),
            "aliases": listed(aliases),
            "meaning": text_of(meaning),
            "url": f"{GLOSSARY[1:]}#{anchor}",
            "sections": re.findall('href="/(.*?)"', where),
        }


def synonyms() -> list[list[str]]:
    lines = read_text(Path(__file__).with_name("synonyms.txt")).splitlines()
    return [line.split() for line in lines if not line.startswith("#")]


def symbols(found: list[Record], editions: Editions, backlinks: Backlinks) -> Record:
    """“名字 文件”→ 它的每一个页面，和讲它的是 found 里的第几节。"""
    numbers = {f"/{section['url']}": number for number, section in enumerate(found)}
    places = defaultdict(list)
    for stage in editions.stages:
        for symbol in stage.definitions():
            if editions.relocate(symbol.url) == symbol.url:
                name = f"{symbol.owner}.{symbol.name}" if symbol.is_field else symbol.name
                file = symbol.file if symbol.is_private or symbol.is_program else ""
                explained = [numbers[section.url] for section in backlinks.sections(symbol)[:1]]
                places[f"{name} {file}"].append((symbol.url[1:], explained))
    return places


def write(path: Path, pages: list[Page], editions: Editions, backlinks: Backlinks) -> None:
    found = [section for page in pages if page.url != GLOSSARY for section in sections(page)]
    glossary = [term for page in pages if page.url == GLOSSARY for term in terms(page)]
    for section in found:  # 别名只输入了一部分，也要找得到。
        taught = [term for term in glossary if section["url"] in term["sections"]]
        section["bold"] += "".join(f" {alias}" for term in taught for alias in term["aliases"])
    data = {
        "sections": found,
        "symbols": symbols(found, editions, backlinks),
        "terms": glossary,
        "synonyms": synonyms(),
    }
    path.parent.mkdir(exist_ok=True)
    # 做成脚本而不是 JSON 文件：file:// 的页面不能 fetch。
    path.write_text(f"window.searchData = {json.dumps(data, ensure_ascii=False)};\n", "utf-8")

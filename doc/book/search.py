"""搜索用的数据：正文的每一节、术语表的每一行、每个阶段的每个定义。查找由 theme/search.js 来做。"""
import json
import re
from collections import defaultdict
from pathlib import Path
from typing import Any, Iterable, Iterator

from .backlinks import ROUTINE, Backlinks
from .blocks import plain
from .site import CELL, SECTION, Page
from .stage import Stage

GLOSSARY = "/glossary.html"
# 折叠起来的是答案：“先猜一猜”的不搜；其余的搜得到，但不摘录。
GUESS = re.compile(r"<details>\s*<summary>猜好了.*?</details>", re.S)
FOLDED = re.compile(r"(?<=</summary>).*?</details>", re.S)
FIGURE = re.compile(r"<figure.*?</figure>", re.S)


def text_of(html: str) -> str:
    return " ".join(plain(re.sub(r"</(p|td|th|li|text|figcaption|summary)>", " ", html)).split())


def sections(page: Page) -> Iterator[dict[str, Any]]:
    parts = ["", "", page.title, *SECTION.split(GUESS.sub("", page.html))]
    is_chapter = page.origin.startswith("stages/")
    for anchor, title, html in zip(parts[1::4], parts[2::4], parts[3::4]):
        shown = FOLDED.sub("", html)
        yield {
            "url": page.url[1:] + (anchor and f"#{anchor}"),
            "page": page.title,
            "title": plain(title) if anchor else title,
            "weight": 0.6 if ROUTINE.search(title) else 1 if is_chapter else 0.8,
            "bold": " ".join(map(plain, re.findall("<strong>.*?</strong>", shown))),
            "text": text_of(FIGURE.sub("", shown)),
            "code": text_of(" ".join(FIGURE.findall(shown))),
            "folded": text_of(" ".join(FOLDED.findall(html))),
        }


def terms(glossary: Page) -> Iterator[dict[str, Any]]:
    """术语表的一行是：术语、英文和别名、意思、讲它的那一节。顺便给每一行加上锚点。"""
    for row in re.findall(r"<tr[^>]*>\s*<td.*?</tr>", glossary.html, re.S):
        names, aliases, meaning, where = CELL.findall(row)
        names, aliases = (
            re.findall(r"[^、,，\s][^、,，]*", plain(cell).strip()) for cell in (names, aliases)
        )
        anchor = names[0].replace(" ", "-")
        glossary.html = glossary.html.replace(row, row.replace("<tr", f'<tr id="{anchor}"'))
        yield {
            "names": names,
            "aliases": aliases,
            "meaning": text_of(meaning),
            "url": f"{GLOSSARY[1:]}#{anchor}",
            "section": re.findall('href="/(.*?)"', where)[0],
        }


def write(path: Path, pages: list[Page], stages: Iterable[Stage], backlinks: Backlinks) -> None:
    found = [section for page in pages if page.url != GLOSSARY for section in sections(page)]
    numbers = {f"/{section['url']}": number for number, section in enumerate(found)}
    # “名字 文件”→ 它在各个阶段的地址，和讲它的是第几节。
    symbols: dict[str, list[tuple[str, list[int]]]] = defaultdict(list)
    for symbol in (symbol for stage in stages for symbol in stage.definitions()):
        name = f"{symbol.owner}.{symbol.name}" if symbol.is_field else symbol.name
        file = symbol.file if symbol.is_private or symbol.is_demo else ""
        symbols[f"{name} {file}"].append(
            (symbol.url[1:], [numbers[s.url] for s in backlinks.sections(symbol)[:1]])
        )
    glossary = [term for page in pages if page.url == GLOSSARY for term in terms(page)]
    for section in found:  # 别名只输入了一部分，也要找得到。
        section["bold"] += "".join(
            f" {alias}"
            for term in glossary
            for alias in term["aliases"]
            if term["section"] == section["url"]
        )
    data = {"sections": found, "symbols": symbols, "terms": glossary}
    # 做成脚本而不是 JSON 文件：file:// 的页面不能 fetch。
    path.write_text(f"window.searchData = {json.dumps(data, ensure_ascii=False)};\n", "utf-8")

"""搜索用的数据：正文的每一节，和每个阶段的每个定义。查找由 theme/search.js 来做。"""
import json
import re
from collections import defaultdict
from pathlib import Path
from typing import Iterable, Iterator

from .site import SECTION, Page, plain
from .stage import Stage


def sections(page: Page) -> Iterator[dict[str, str]]:
    parts = ["", "", page.title, *SECTION.split(page.html)]
    for anchor, title, html in zip(parts[1::4], parts[2::4], parts[3::4]):
        text = plain(re.sub(r"</(p|td|th|li|figcaption|summary)>", " ", html))
        yield {"url": page.url[1:] + (anchor and f"#{anchor}"),
               "page": page.title, "title": plain(title) if anchor else title,
               "text": " ".join(text.split())}


def write(path: Path, pages: list[Page], stages: Iterable[Stage]) -> None:
    symbols: dict[str, list[str]] = defaultdict(list)
    for stage in stages:
        for found in stage.symbols.values():
            for symbol in found:
                name = (f"{symbol.owner}.{symbol.name}" if symbol.is_field
                        else symbol.name)
                symbols[f"{name} {symbol.file}"].append(symbol.url[1:])
    data = {"sections": [s for page in pages for s in sections(page)],
            "symbols": symbols}
    # 做成脚本而不是 JSON 文件：file:// 的页面不能 fetch。
    path.write_text(
        f"window.searchData = {json.dumps(data, ensure_ascii=False)};\n", "utf-8")

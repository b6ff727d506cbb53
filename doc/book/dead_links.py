"""在写好的书里，找出通向不存在的文件或锚点的链接。"""
import re
from functools import cache
from html import unescape
from os.path import normpath
from pathlib import Path
from urllib.parse import unquote

from . import faults
from .manuscript import read_text
from .page import Page

LOCAL_ADDRESS = re.compile(r' (?:href|src)="(?!\w+:)([^"#]*)#?([^"]*)"')


@cache
def anchors_in(path: str) -> set[str]:
    """空串代表文件本身，所以不存在的文件连它也没有。"""
    file = Path(path)
    if not file.is_file():
        return set()
    html = read_text(file) if file.suffix == ".html" else ""
    return {"", *re.findall(r' (?:id|name)="([^"]*)"', html)}


def check(folder: Path, page: Page) -> None:
    path = folder / page.url[1:]
    parent = str(path.parent)
    for address in dict.fromkeys(LOCAL_ADDRESS.findall(read_text(path))):
        file, anchor = (unquote(unescape(part)) for part in address)
        if anchor not in anchors_in(normpath(f"{parent}/{file or path.name}")):
            faults.report(page.origin, f"链接 {file}#{anchor} 指向的位置不存在")

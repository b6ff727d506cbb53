"""make doc LIBUV=路径：把 libuv 的原文和本库的函数排到导读的每条注解旁边。

一条注解从 libuv 注释开始，到下一个标题为止。注释里是原文的位置（写法见 passages.py），
下一行是指向原文的链接和“本库：”对应的定义。原文只写进生成的页面，不进搜索数据。
"""
import os
import re
from dataclasses import dataclass, replace
from html import escape
from pathlib import Path
from typing import Callable

from . import blocks, csource, lookup, reference
from .manuscript import read_text
from .outline import CORE_STAGE
from .page import Page, link
from .passages import WHOLE_FILES, Copy, Paragraph, Passage, Source
from .stage import Stage, Symbol

NOTE = re.compile(r"<!-- libuv: (.*) -->\n.*?/blob/v([\d.]+)/(\S+)#L(\d+)-L(\d+)\)(.*)")
NOTE_IN_PAGE = re.compile(r"<!-- libuv: .*? -->(.*?)(?=<h\d|\Z)", re.S)
# 这两条注释之间讲的是怎样取得原文；已经有了原文，就换成它的许可证。
HOW_TO_FETCH = re.compile("<!-- libuv-copy -->.*?<!-- /libuv-copy -->", re.S)


@dataclass
class Note:
    address: str
    version: str  # 链接指向哪个版本的哪个文件、哪几行
    file: str
    lines: range
    ours: list[str]


def open_copy() -> Copy | None:
    path = os.environ.get("LIBUV", "").strip()
    return Copy(path) if path else None


def notes_in(markdown: str) -> list[Note]:
    return [
        Note(
            address,
            version,
            file,
            range(int(first), int(last) + 1),
            re.findall(r"`(\w+)`", rest.partition("本库：")[2].partition(" · ")[0]),
        )
        for address, version, file, first, last, rest in NOTE.findall(markdown)
    ]


def locate(notes: list[Note], copy: Copy) -> list[tuple[Source, Passage]]:
    sources = {file: copy.source(file) for file in {note.file for note in notes}}
    return [(sources[note.file], sources[note.file].claim(note.address)) for note in notes]


def listing(source: Source, paragraphs: list[Paragraph], caption: str) -> str:
    """这几段原文，带着它们在读者那份源码里的行号。"""
    rows = csource.highlight(source.text).split("\n")
    pieces = (
        "".join(blocks.row(rows[n - 1], "span", f' data-new="{n}"') for n in paragraph.lines)
        for paragraph in paragraphs
    )
    return blocks.figure("</pre><pre>".join(pieces), "listing", escape(caption))


def theirs(source: Source, passage: Passage, version: str) -> str:
    if not passage.paragraphs:
        return f'<p class="absent">libuv {version} 里没有这条注解讲的代码。</p>'
    html = listing(source, passage.paragraphs, f"libuv {version} · {source.name}")
    if passage.lacks:
        lacks = "、".join(f"<code>{escape(name)}</code>" for name in passage.lacks)
        html += f'<p class="absent">libuv {version} 的这几行里没有 {lacks}，讲它的话不适用。</p>'
    return html


def strays_by_note(located: list[tuple[Source, Passage]]) -> list[list[Paragraph]]:
    """没有注解认领的段，各自跟在文件里排在它前面的那条注解后面。"""
    strays: list[list[Paragraph]] = [[] for _ in located]
    owners = {id(p): i for i, (_, passage) in enumerate(located) for p in passage.paragraphs}
    firsts = {source: i for i, (source, _) in reversed(list(enumerate(located)))}
    for source, owner in firsts.items():
        for paragraph in source.paragraphs if source.name in WHOLE_FILES else []:
            owner = owners.get(id(paragraph), owner)
            if id(paragraph) not in owners:
                strays[owner].append(paragraph)
    return strays


def side_by_side(html: str, notes: list[Note], copy: Copy, ours: Callable[[str], str]) -> str:
    located = locate(notes, copy)
    rows = zip(notes, located, strays_by_note(located))

    def row(prose: re.Match[str]) -> str:
        note, (source, passage), strays = next(rows)
        html = (
            f'<div class="beside"><div class="theirs">{theirs(source, passage, copy.version)}'
            f'</div><div>{prose[1]}{"".join(map(ours, note.ours))}</div></div>'
        )
        if strays:
            caption = f"没有注解讲到这几行：libuv {copy.version} · {source.name}"
            html += f'<div class="strays">{listing(source, strays, caption)}</div>'
        return html

    banner = (
        f'<details class="licence"><summary>本页的原文取自你的 libuv {copy.version}，'
        f"版权属于 libuv 的作者，按 MIT 许可证使用</summary>"
        f"<pre>{escape(copy.licence)}</pre></details>"
    )
    return HOW_TO_FETCH.sub(lambda _: banner, NOTE_IN_PAGE.sub(row, html))


def library(stage: Stage, name: str) -> list[Symbol]:
    return [s for s in stage.named(name) if not (s.is_program or s.is_field)]


def our_code(name: str, stages: dict[str, Stage]) -> str:
    stage = next(s for s in stages.values() if s.name >= CORE_STAGE and library(s, name))
    symbol = lookup.same_namespace(library(stage, name), "")[0]
    return reference.definition(
        stage, symbol, link(symbol.url, f"本库 · {stage.files[symbol.file].path}")
    )


def annotate(page: Page, copy: Copy | None, stages: dict[str, Stage]) -> Page:
    if copy is None or not HOW_TO_FETCH.search(page.html):
        return page
    notes = notes_in(read_text(Path(page.origin)))
    html = side_by_side(page.html, notes, copy, lambda name: our_code(name, stages))
    return replace(page, html=html, style="annotated")

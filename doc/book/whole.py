"""每个阶段的“全貌”：连成一个文件的线程池，标出新的行，每个定义都链接到它的讲解。"""
import re
from difflib import SequenceMatcher
from typing import Iterator

from tests.tools import overlay
from . import blocks, lookup
from .backlinks import Backlinks
from .manuscript import read_text
from .page import Page
from .stage import Stage

BANNER = re.compile(r"/\* ==== (\S+?)：")


def joined(stage: Stage) -> dict[str, list[str]]:
    """make export 给读者的那两个文件。"""
    folder = stage.folder / "read"
    overlay.ask_make("stages/join.mk", stage.name, f"OUT={folder}", "joined")
    return {
        path.name: read_text(path).splitlines() for path in sorted(folder.glob("*.c"), reverse=True)
    }


def new_lines(old: list[str], new: list[str]) -> set[int]:
    changes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    spans = [range(start, stop) for change, _, _, start, stop in changes if change != "equal"]
    return {n for span in spans for n in span} - {0}  # 第一行只是写着阶段的序号。


def explanations(stage: Stage, file: str, lines: list[str], backlinks: Backlinks) -> dict[int, str]:
    """file 里每个函数和结构体的讲解，该插在 lines 的第几行之前。"""
    found = {}
    for symbol in stage.definitions():
        if symbol.file == file and symbol.kind in ("function", "struct"):
            start = lines.index(stage.code_of(symbol).partition("\n")[0])
            comment = max(n for n in range(start) if lines[n].startswith("/**"))
            found[comment] = backlinks.html(symbol)
    return found


def part(stage: Stage, file: str, lines: list[str], new: set[int], backlinks: Backlinks) -> str:
    """连成的文件里，来自 file 的那一段。"""
    links = explanations(stage, file, lines, backlinks)
    rows = ""
    for n, row in enumerate(lookup.highlight(stage, file, "\n".join(lines)).split("\n")):
        if n in links:
            rows += f"</pre>{links[n]}<pre>"
        rows += blocks.row(row, "ins" if n in new else "span")
    return blocks.figure(rows, "whole")


def listing(stage: Stage, name: str, lines: list[str], new: set[int], backlinks: Backlinks) -> str:
    starts = {0: "", **{n: found[1] for n, found in enumerate(map(BANNER.match, lines)) if found}}
    html = f'<h2 id="{name}" class="section">{name}</h2>'
    for (start, file), stop in zip(starts.items(), [*list(starts)[1:], len(lines)]):
        if file:
            html += f'<h3 id="part-{file}" class="section">{file}</h3>'
        html += part(stage, file, lines[start:stop], {n - start for n in new}, backlinks)
    return html


def pages(stages: list[Stage], backlinks: Backlinks) -> Iterator[Page]:
    before: dict[str, list[str]] = {}
    for stage in stages:
        files = joined(stage)
        new = {name: new_lines(before.get(name, []), lines) for name, lines in files.items()}
        count = sum(map(len, new.values()))
        news = f"带底色的 {count} 行是这一阶段新写的。" if count else "这一阶段没有改动它们。"
        html = (
            f"<p>这就是 <code>make stage-{stage.number} export</code> 写进 "
            f"<code>build/export/read/</code> 的文件，各部分的次序照着 libuv。{news}</p>"
        )
        html += "".join(listing(stage, name, files[name], new[name], backlinks) for name in files)
        if files:
            title = f"第 {stage.number} 阶段的线程池全貌"
            yield Page(f"/{stage.name}/whole.html", title, html, stage.name)
        before = files

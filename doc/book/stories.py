"""把 make break 和 make explore 在终端里讲的故事排成网页：补丁、一个线程一列的表、解释。

文稿里只有终端的原文（格式见 tests/tools/explore/report/story.py），这里一个字也不另写。
"""
import re
from html import escape
from itertools import groupby
from pathlib import Path

from tests.tools.bugs import bugs
from tests.tools.terminal import width

from . import blocks, csource, doxygen
from .blocks import SKIP
from .manuscript import read_text
from .page import Page
from .scope import Scope
from .site import Site

HEADER = " 步  位置"
STEP = re.compile(r" *(\d+)(\*?) +([\w./-]+\.\w+:\d+ )?[ |]*")
PATCH = re.compile(r"([ \d]{4})(?: ([-+ ]) ?(.*))?")
PLACE = re.compile(r"([\w./-]+\.[ch]):(\d+)", re.A)
WRAPPED_FROM = 66  # 比这宽、又不以句号结尾的行，是被终端折断的。


def is_story(command: str, text: str) -> bool:
    return bool(
        re.search(r"make .*\b(break|explore)\b", command)
        and re.search(f"^(✗|{HEADER})", text, re.M)
    )


def unwrap(lines: list[str]) -> list[str]:
    """接上被折断的行。缩进两格的总是新的一条。"""
    joined = lines[:1]
    for above, line in zip(lines, lines[1:]):
        if (
            width(above) > WRAPPED_FROM
            and not above.endswith("。")
            and not re.match(f"  [^ ]|{SKIP}", line)
        ):
            joined[-1] = doxygen.rejoin(f"{joined[-1]} {line.strip()}")
        else:
            joined.append(line)
    return joined


class Story:
    def __init__(self, command: str, anchor: str, scope: Scope, site: Site) -> None:
        self.anchor, self.scope, self.site = anchor, scope, site
        self.bug = next(
            (bug for bug in bugs.all_bugs() if f"BUG={bug.name}" in command.split()), None
        )
        chosen = re.findall(r"stage-(\d+)", command)
        self.stage = next((s for s in scope.nearby if s.number in map(int, chosen)), scope.stage)
        self.shown: set[str] = set()  # 表里有哪几步

    def html(self, text: str) -> str:
        html = ""
        # 文稿省略了中间的行时，省略号也是两部分的分界。
        for part in re.split(rf"\n\n|\n(?={HEADER})|(?<={SKIP})\n(?=✗|场景)", text):
            lines = part.split("\n")
            if part.startswith(HEADER):
                html += self._table(lines)
            elif re.fullmatch(r"  [\w/]+\.[ch]", lines[0]):
                html += self._patch(lines)
            else:
                sentences = "".join(f"<p>{self._prose(line)}</p>" for line in unwrap(lines))
                html += f'<div class="{"outcome" * part.startswith("✗")}">{sentences}</div>'
        return html

    def _patch(self, lines: list[str]) -> str:
        html = ""
        for line in lines:
            if found := PATCH.fullmatch(line):
                code = csource.highlight(found[3] or "")
                html += blocks.changed_row(found[2] or " ", code, new=found[1].strip())
            else:
                name = escape(line.strip())
                url = self._url(name, 1) if name != SKIP else ""
                html += blocks.row(f'<a href="{url}">{name}</a>' if url else name)
        return f'<pre class="patch">{html}</pre>'

    def _table(self, lines: list[str]) -> str:
        threads = {
            width(lines[0][: name.start()]): name[0]
            for name in [*re.finditer(r"\S+(?: \S+)*", lines[0])][2:]
        }
        html, last = "", -1
        for is_step, group in groupby(lines[1:], lambda line: line[2:3].isdigit()):
            for line in group if is_step else unwrap(list(group)):
                step = STEP.match(line)
                if not (is_step and step):
                    html += f'<tr class="aside"><td colspan="3">{self._prose(line)}</td></tr>'
                    continue
                lane = sum(column <= step.end() for column in list(threads)[1:])
                name = list(threads.values())[lane] if lane != last else ""
                html += self._row(step, lane, name)
                last = lane
        names = "".join(
            f'<b class="t{lane % 4}">{escape(name)}</b>'
            for lane, name in enumerate(threads.values())
        )
        return (
            f'<table style="--lanes:{len(threads)}"><thead><tr><th>步</th><th>{names}</th>'
            f"<th>位置</th></tr></thead><tbody>{html}</tbody></table>"
        )

    def _row(self, step: re.Match[str], lane: int, name: str) -> str:
        number, star, place = step.groups("")
        self.shown.add(number)
        caption = step.string[step.end() :].rstrip(" |")
        classes = f"t{lane % 4}" + " key" * bool(star) + " preempted" * caption.startswith(">>>")
        name = name and f"<b>{escape(name)}</b>"
        return (
            f'<tr id="{self.anchor}-{number}" class="{classes}" style="--lane:{lane}">'
            f"<th>{number}{star}</th><td><div>{name}{escape(caption)}</div></td>"
            f"<td>{self._prose(place)}</td></tr>"
        )

    def _prose(self, text: str) -> str:
        def step(found: re.Match[str]) -> str:
            is_shown = found[1] in self.shown
            return f'<a href="#{self.anchor}-{found[1]}">{found[0]}</a>' if is_shown else found[0]

        def place(found: re.Match[str]) -> str:
            url = self._url(found[1], int(found[2]))
            return f'<a class="place" href="{url}">{found[0]}</a>' if url else found[0]

        return PLACE.sub(place, re.sub(r"第 (\d+) 步", step, escape(text.strip())))

    def _url(self, file: str, line: int) -> str:
        """故事里的行号是打上补丁之后的，所以改过的文件另做一页。"""
        if self.bug and (text := bugs.patched_files(self.bug).get(file, "")):
            old, new = map(csource.highlight, (self.stage.files[file].text, text))
            url = f"/bugs/{self.bug.name}/{file}.html"
            self.site.add(
                [
                    Page(
                        url,
                        f"打上 {self.bug.name} 之后的 {file}",
                        blocks.figure(blocks.changes(old, new, True), "diff"),
                        self.bug.name,
                        "reference",
                    )
                ]
            )
        elif file in self.stage.files:
            url, text = self.stage.source_url(file), self.stage.files[file].text
        elif paths := [*Path("tests/tools/explore").rglob(file), *Path().glob(file)]:
            url, text = self.site.show(paths[0]), read_text(paths[0])
        else:
            return ""
        # 过期的行号由 make check-outputs 来报告。
        return f"{url}#l{line:05}" if line <= text.count("\n") else url

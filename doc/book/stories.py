"""把一次出错的经过排成网页：补丁、一个线程一列的表、结论和解释。数据见 results.py。"""
import re
from html import escape
from pathlib import Path

from tests.tools.bugs import bugs

from . import blocks, csource
from .manuscript import read_text
from .page import Page, link
from .results import Result
from .scope import Scope
from .site import Site

COLOURS = 4  # 样式表里有 t0 到 t3


def paragraphs(sentences: list[str], classes: str = "") -> str:
    html = "".join(f"<p>{sentence}</p>" for sentence in sentences)
    return f'<div class="{classes}">{html}</div>' if html else ""


class Story:
    def __init__(self, result: Result, anchor: str, scope: Scope, site: Site) -> None:
        self.bug, self.story = result["bug"], result["story"]
        self.anchor, self.site = anchor, site
        self.stage = scope.stages.get(result["stage"], scope.stage)
        self.steps = [row for row in self.story["rows"] if "number" in row]
        # 经过里提到的文件 → 它的页面和内容。
        self.files = {
            str(file.path): (self.stage.source_url(name), file.text)
            for name, file in self.stage.files.items()
        }
        self.patched = self._add_patched_files() if self.bug else {}

    def html(self) -> str:
        introduction = [escape(sentence) for sentence in self.story["introduction"]]
        conclusion = [self._finding(line) for line in self.story["conclusion"]]
        html = paragraphs(introduction) + self._table() + paragraphs(conclusion, "outcome")
        if not self.bug:
            return html
        title = paragraphs([escape(f"{self.bug['name']}：{self.bug['title']}")], "title")
        return title + self._patch() + html + paragraphs([*map(self._prose, self.bug["why"])])

    def _add_patched_files(self) -> dict[str, str]:
        """行号是打上补丁之后的，所以改过的文件另做一页。返回文件名 → 那一页。"""
        urls = {}
        for bug in (bug for bug in bugs.all_bugs() if bug.name == self.bug["name"]):
            for name, text in bugs.patched_files(bug).items():
                old, new = map(csource.highlight, (self.stage.files[name].text, text))
                html = blocks.figure(blocks.changes(old, new, is_whole=True), "diff")
                urls[name] = f"/bugs/{bug.name}/{name}.html"
                self.site.add([Page(urls[name], f"打上 {bug.name} 之后的 {name}", html, bug.name)])
                self.files[str(bug.directory / "layer" / name)] = urls[name], text
        return urls

    def _patch(self) -> str:
        html = ""
        for number, sign, text in self.bug["patch"]:
            if sign:
                html += blocks.changed_row(sign, csource.highlight(text), new=number)
            else:
                html += blocks.row(link(self.patched.get(text, "#"), text))
        return f'<pre class="patch">{html}</pre>'

    def _table(self) -> str:
        if not self.steps:
            return ""
        threads, rows, last = self.story["threads"], "", None
        for row in self.story["rows"]:
            if "number" in row:
                rows += self._step(row, is_switch=row["thread"] != last)
                last = row["thread"]
            else:
                rows += f'<tr class="aside"><td colspan="3">{self._prose(row["text"])}</td></tr>'
        names = "".join(
            f'<b class="t{lane % COLOURS}">{escape(name)}</b>' for lane, name in enumerate(threads)
        )
        legend = "一条竖线是一个线程，时间从上往下走"
        if any(step["is_key"] for step in self.steps):
            legend += "；* 是关键的几步"
        return paragraphs([f"{legend}。"], "legend") + (
            f'<table style="--lanes:{len(threads)}"><thead><tr><th>步</th><th>{names}</th>'
            f"<th>位置</th></tr></thead><tbody>{rows}</tbody></table>"
        )

    def _step(self, step: Result, is_switch: bool) -> str:
        lane, label, classes = step["thread"], str(step["number"]), f"t{step['thread'] % COLOURS}"
        if step["is_key"]:
            label, classes = f"{label}*", f"{classes} key"
        if step["is_preemption"]:
            classes += " preempted"
        name = f"<b>{escape(self.story['threads'][lane])}</b>" if is_switch else ""
        return (
            f'<tr id="{self.anchor}-{step["number"]}" class="{classes}" style="--lane:{lane}">'
            f"<th>{label}</th><td><div>{name}{escape(step['caption'])}</div></td>"
            f"<td>{self._place(step['place'])}</td></tr>"
        )

    def _finding(self, line: Result) -> str:
        if not line["place"]:
            return self._prose(line["text"])
        return f"{self._prose(line['text'].removesuffix('。'))}（{self._place(line['place'])}）"

    def _prose(self, text: str) -> str:
        """句子里提到的“第几步”，通向表里的那一行。"""

        def step(found: re.Match[str]) -> str:
            is_shown = any(step["number"] == int(found[1]) for step in self.steps)
            return link(f"#{self.anchor}-{found[1]}", found[0]) if is_shown else found[0]

        return re.sub(r"第 (\d+) 步", step, escape(text))

    def _place(self, place: Result) -> str:
        path, line = Path(place["file"]), place["line"]
        if not line:
            return ""
        if str(path) not in self.files and path.parts[0] in ("doc", "tests") and path.is_file():
            self.files[str(path)] = self.site.show(path), read_text(path)
        url, text = self.files.get(str(path), ("", ""))
        # 命令临时生成的文件没有页面；过期的行号由 make check-outputs 来报告。
        if line > text.count("\n"):
            return f'<span class="place">{escape(path.name)}:{line}</span>'
        return link(f"{url}#l{line:05}", f"{path.name}:{line}", ' class="place"')

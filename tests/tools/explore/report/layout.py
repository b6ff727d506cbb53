"""把探索的结果排成终端里的文字：一个线程一列，最后说哪里出了错。"""

import re

from tests.tools.terminal import pad, width
from .ending import Line
from .finding import Finding
from .hunt import Result
from .story import MAX_LANES, Gap, Row, Story

TEXT_WIDTH = 88
PLACE_WIDTH = 20
COLUMN_WIDTH = 16
# 折行时不拆开的一段：路径、“名字 = 值”、西文的词，或者一个字；连同它前后的标点。
WORD = re.compile(r"[（“]?(?:/\S*?:\d+|[!-~]+ = (?:\[.*?\]|[!-~]+)|[!-~]+|.)[，。；：、）”？]* *")


def wrap(text: str, indent: str = "") -> str:
    lines = [""]
    for word in WORD.findall(text):
        if width(lines[-1] + word.rstrip()) > TEXT_WIDTH and lines[-1].strip():
            lines.append(indent)
        lines[-1] += word
    return "\n".join(line.rstrip() for line in lines)


class Table:
    """线程不多时一个线程一列；太多了，就每一行写出线程的名字。"""

    def __init__(self, threads: list[str], rows: list[Row]) -> None:
        self.threads = threads
        self.has_lanes = len(threads) <= MAX_LANES
        self.column = max([COLUMN_WIDTH, *(width(name) + 2 for name in threads)])
        self.place = max([PLACE_WIDTH, *(width(str(row.place)) + 1 for row in rows)])
        self.digits = max([3, *(len(str(row.number)) for row in rows)])

    def header(self) -> str:
        titles = self.threads if self.has_lanes else ["线程"]
        columns = "".join(pad(title, self.column) for title in titles)
        return f"{'步':>{self.digits - 1}}  {pad('位置', self.place)}{columns}".rstrip()

    def lanes(self, row: Row) -> str:
        """一行只有一个线程在动，所以它的话可以伸进右边的列。"""
        caption = f">>> {row.caption}" if row.is_preemption else row.caption
        if not self.has_lanes:
            return pad(self.threads[row.thread], self.column) + caption
        lanes = pad("|", self.column) * row.thread + caption
        for thread in range(row.thread + 1, len(self.threads)):
            if width(lanes) < thread * self.column:
                lanes = pad(lanes, thread * self.column) + "|"
        return lanes

    def row(self, row: Row | Gap) -> str:
        margin = " " * (self.digits + 2)
        if isinstance(row, Gap):
            return wrap(margin + row.text, margin)
        star = "*" if row.is_key else " "
        return (
            f"{row.number:>{self.digits}}{star} {pad(str(row.place), self.place)}{self.lanes(row)}"
        )


def line(what: Line, margin: str) -> str:
    """位置写成打得开的路径，并且不折断它。"""
    if what.place is None:
        return wrap(margin + what.text, "    ")
    text = wrap(margin + what.text.removesuffix("。"), "    ")
    where = f"（{what.place.file}:{what.place.line}）"
    fits = width(text.rpartition("\n")[2] + where) <= TEXT_WIDTH
    return text + where if fits else f"{text}\n    {where}"


def conclusion(lines: list[Line], mark: str = "✗") -> str:
    return "\n".join([line(lines[0], f"{mark} "), *(line(other, "  ") for other in lines[1:])])


def legend(table: Table, rows: list[Row]) -> str:
    parts = ["一列是一个线程，时间从上往下走" if table.has_lanes else "时间从上往下走"]
    if any(row.is_preemption for row in rows):
        parts.append(">>> 是它还能走却被换下")
    if any(row.is_key for row in rows):
        parts.append("* 是关键的几步")
    return "；".join(parts) + "。"


def paths(rows: list[Row]) -> list[str]:
    """表里只写文件名。文件不止一个时，说清楚它们在哪里。"""
    files = list(dict.fromkeys(row.place.file for row in rows if row.place.line))
    return [wrap("文件：" + "、".join(files), "      ")] if len(files) > 1 else []


def text(story: Story, mark: str = "✗") -> str:
    rows = [row for row in story.rows if isinstance(row, Row)]
    table, lines = Table(story.threads, rows), list(story.introduction)
    if rows:
        lines += [
            legend(table, rows),
            "",
            table.header(),
            *map(table.row, story.rows),
            *paths(rows),
        ]
    return "\n".join([*lines, "", conclusion(story.conclusion, mark)])


def mark_of(result: Result) -> str:
    if result.verdict == "ok":
        return "✓"
    return "✗" if result.is_bug else "?"


def finding(found: Finding) -> str:
    if found.story:
        return text(found.story, mark_of(found.result))
    return conclusion([Line(text) for text in found.summary.split("\n")], mark_of(found.result))

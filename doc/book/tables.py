"""让表格适应手机：放不下的表，一行排成一张卡片，所以每一格都要带上它的列名。"""
import re
from html import escape
from itertools import cycle

from .blocks import plain

TABLE = re.compile(r"<table>.*?</table>", re.S)
CELL = re.compile(r"<t[dh](?: [^>]*)?>(.*?)</t[dh]>", re.S)
PHONE_COLUMNS = 45


def least_width(cell: str) -> int:
    """一格至少要几个字符宽。名字不能拆开；汉字之间处处可以换行，但一行不宜少于五个字。"""
    text = plain(cell).strip()
    hanzi = 0 if text.isascii() else min(2 * len(text), 10)
    return 2 + max([hanzi, *map(len, re.findall("[!-~]+", text))])


def fit_one(table: re.Match[str]) -> str:
    rows = [CELL.findall(row) for row in table[0].split("</tr>")[:-1]]
    widths = [max(map(least_width, column)) for column in zip(*rows)]
    labels = rows[0] if "<th" in table[0] else [""] * len(widths)
    columns = cycle(zip(labels, widths))

    def cell(opening: re.Match[str]) -> str:
        label, width = next(columns)
        alignment = opening[1] or ""
        return f'<td data-label="{escape(plain(label))}" style="--least:{width};{alignment}">'

    classes = "table wide" if sum(widths) > PHONE_COLUMNS else "table"
    html = re.sub('<td(?: style="([^"]*)")?>', cell, table[0])
    return f'<div class="{classes}">{html}</div>'


def fit(html: str) -> str:
    return TABLE.sub(fit_one, html)

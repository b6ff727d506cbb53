"""写出网页：一个文件，不联网。结论是现成的 HTML；时间线由 page*.js 来画。"""
import shlex
from html import escape
from pathlib import Path
from string import Template
from typing import Iterator

from . import page_data
from .findings import Finding, Section, Table
from .words import printable

HERE = Path(__file__).parent
SCRIPTS = ("page-requests.js", "page-chart.js", "page-details.js", "page.js")
MAX_REQUESTS = 1_200_000  # 各个进程合计。再多，文件就大得不便传阅了。
MIN_REQUESTS = 1000  # 每个进程


def row(cells: list[str], tag: str, text_columns: int) -> str:
    texts = [f'<{tag} class="text">{escape(cell)}' for cell in cells[:text_columns]]
    numbers = [f"<{tag}>{escape(cell)}" for cell in cells[text_columns:]]
    return "<tr>" + "".join(texts + numbers)


def table(data: Table) -> str:
    head = row(data.heads, "th", data.text_columns)
    body = "".join(row(cells, "td", data.text_columns) for cells in data.rows)
    classes = "scroll wordy" if data.text_columns > 2 else "scroll"
    return f'<div class="{classes}"><table><thead>{head}<tbody>{body}</table></div>'


def section(data: Section) -> str:
    lines = "".join(f"<p>{escape(line)}</p>" for line in data.lines)
    figures = table(data.table) if data.table else ""
    return f"<section><h2>{escape(data.title)}</h2>{lines}{figures}</section>"


def process(finding: Finding, room: int, is_first: bool) -> str:
    """问题最大的进程展开，其余的只露出结论。"""
    classes = "process trouble" if finding.is_trouble else "process"
    command = shlex.join(map(printable, finding.pool.arguments))
    data = page_data.packed(finding.pool, finding.order, room)
    return (
        f'<details class="{classes}"{" open" if is_first else ""}>'
        f"<summary><h1>{escape(finding.headline)}</h1><p>{escape(finding.lead)}</p>"
        f'<p class="faint">{escape(finding.identity)}</p></summary>'
        f'<div class="cards">{"".join(map(section, finding.sections))}</div>'
        f'<div class="timeline"><script type="text/plain">{data}</script></div>'
        f"{section(finding.kinds)}"
        f'<p class="faint">完整的命令：<code>{escape(command)}</code></p></details>'
    )


def document(findings: list[Finding], notes: list[str]) -> Iterator[str]:
    total = max(MAX_REQUESTS, sum(len(finding.pool) for finding in findings))
    body = [f'<p class="note">{escape(note)}</p>' for note in notes]
    for finding in findings:
        room = max(MIN_REQUESTS, MAX_REQUESTS * len(finding.pool) // total)
        body.append(process(finding, room, finding is findings[0]))

    def source(name: str) -> str:
        return (HERE / name).read_text("utf-8")

    yield Template(source("page.html")).substitute(
        style=source("page.css"), script="\n".join(map(source, SCRIPTS)), body="\n".join(body)
    )

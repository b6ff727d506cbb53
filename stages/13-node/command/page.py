"""写出网页：一个文件，不联网。结论是现成的 HTML；时间线的数据压缩着，由 page.js 解开来画。"""
import base64
import json
import zlib
from array import array
from html import escape
from operator import sub
from pathlib import Path
from string import Template
from typing import Iterator

from . import findings
from .analysis import Analysis
from .records import Pool
from .words import duration

HERE = Path(__file__).parent
MAX_REQUESTS = 1_200_000  # 再多，浏览器就打不开了。


def window(pool: Pool, room: int) -> range:
    """放不下时，只画排队最久的那个请求前后的一段。"""
    if len(pool) <= room:
        return range(len(pool))
    worst = max(range(len(pool)), key=lambda index: pool.started[index] - pool.queued[index])
    first = min(max(0, worst - room // 2), len(pool) - room)
    return range(first, first + room)


def packed(pool: Pool, shown: range) -> tuple[int, str]:
    """这一段里的请求，连同早先提交、那时还没结束的。各列的顺序和 page.js 一致。"""
    earlier = [i for i in range(shown.start) if pool.ended[i] > pool.queued[shown.start]]

    def pick(column: "array[int]") -> "array[int]":
        return (
            array(column.typecode, (column[i] for i in earlier)) + column[shown.start : shown.stop]
        )

    queued, started, ended = pick(pool.queued), pick(pool.started), pick(pool.ended)
    previous = array("q", [pool.header.began]) + queued
    differences = (queued, previous), (started, queued), (ended, started)  # 差值小，压得紧。
    columns = [
        *(array("d", map(sub, *pair)) for pair in differences),
        pick(pool.kind),
        pick(pool.worker),
        pick(pool.state),
    ]
    data = b"".join(
        [
            *(column.tobytes() for column in columns),
            *(pool.text(i) + b"\0" for i in earlier),
            pool.texts[pool.text_at[shown.start] : pool.text_at[shown.stop]],
        ]
    )
    return len(queued), base64.b64encode(zlib.compress(data, 1)).decode()


def timeline(facts: Analysis, room: int) -> str:
    pool, shown = facts.pool, window(facts.pool, room)
    begin = pool.queued[shown.start] - pool.header.began if shown.start else 0
    end = pool.queued[shown.stop] - pool.header.began if shown.stop < len(pool) else facts.span
    count, data = packed(pool, shown)
    about = {
        "count": count,
        "begin": begin,
        "end": end,
        "kinds": pool.kinds,
        "order": findings.by_weight(facts),
        "nthreads": pool.header.nthreads,
    }
    note = (
        f"请求太多，这里只画了排队最久的那一段（{duration(begin)}到 {duration(end)}）；" "全部的请求在 trace.json 里。"
        if len(shown) < len(pool)
        else ""
    )
    return (
        f'<div class="timeline" data-about="{escape(json.dumps(about))}">'
        f'<p class="faint">{note}</p><script type="text/plain">{data}</script></div>'
    )


def table(facts: Analysis) -> str:
    rows = "".join(
        f"<tr><th>{escape(name)}" + "".join(f"<td>{number}" for number in numbers)
        for name, *numbers in findings.table(facts)
    )
    return (
        '<h2>各种请求</h2><div class="scroll"><table><thead><tr><th rowspan="2">种类'
        '<th rowspan="2">个数<th colspan="3">排队（毫秒）<th colspan="3">执行（毫秒）'
        f'<tr>{"<th>中位<th>99%<th>最长" * 2}<tbody>{rows}</table></div>'
    )


def process(facts: Analysis, room: int, is_first: bool) -> str:
    cards = "".join(
        f"<section><h2>{escape(title)}</h2><ul>"
        + "".join(f"<li>{escape(line)}" for line in lines)
        + "</ul></section>"
        for title, lines in findings.sections(facts)
    )
    is_trouble = findings.is_crowded(facts) or facts.capped >= findings.NOTICEABLE
    return (
        f'<details class="process{" trouble" * is_trouble}"{" open" * is_first}>'
        f"<summary><h1>{findings.headline(facts)}</h1><p>{findings.evidence(facts)}</p>"
        f'<p class="faint">{escape(findings.identity(facts.pool))}</p></summary>'
        f'<div class="cards">{cards}</div>{timeline(facts, room)}{table(facts)}</details>'
    )


def document(analyses: list[Analysis], notes: list[str]) -> Iterator[str]:
    total = max(MAX_REQUESTS, sum(len(facts.pool) for facts in analyses))
    body = [f'<p class="note">{escape(note)}</p>' for note in notes]
    body += [
        process(facts, max(1000, MAX_REQUESTS * len(facts.pool) // total), index == 0)
        for index, facts in enumerate(analyses)
    ]
    html, css, js = ((HERE / f"page.{end}").read_text("utf-8") for end in ("html", "css", "js"))
    yield Template(html).substitute(style=css, script=js, body="\n".join(body))

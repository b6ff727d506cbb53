"""终端里的摘要。"""
from typing import Iterator

from . import findings
from .analysis import Analysis
from .words import width

DETAILED, LISTED = 2, 8  # 进程多的时候，详细说几个，一句话带过几个


def table(facts: Analysis) -> Iterator[str]:
    rows = [
        ["单位：毫秒", "", *["排队"] * 3, *["执行"] * 3],
        ["种类", "个数", *["中位", "99%", "最长"] * 2],
        *findings.table(facts),
    ]
    widths = [max(map(width, column)) for column in zip(*rows)]
    for name, *numbers in rows:
        yield name + " " * (widths[0] - width(name)) + "".join(
            " " * (2 + room - width(number)) + number for number, room in zip(numbers, widths[1:])
        )


def in_detail(facts: Analysis) -> Iterator[str]:
    yield f"uvpool：{findings.headline(facts)}。"
    yield findings.evidence(facts)
    yield findings.identity(facts.pool)
    for title, lines in findings.sections(facts):
        yield from ["", title, *("  " + line for line in lines)]
    yield from ["", *table(facts), ""]


def summary(analyses: list[Analysis], notes: list[str]) -> str:
    lines = [line for facts in analyses[:DETAILED] for line in in_detail(facts)]
    for facts in analyses[DETAILED : DETAILED + LISTED]:
        lines += [
            findings.identity(facts.pool) + findings.headline(facts) + "。",
            *("  " + line for line in [findings.evidence(facts), *findings.gaps(facts)]),
        ]
    if (rest := len(analyses) - DETAILED - LISTED) > 0:
        lines.append(f"另外 {rest} 个进程见网页。")
    return "\n".join([*lines, *("uvpool：" + note for note in notes)])

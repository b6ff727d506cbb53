"""终端里的摘要。"""
from typing import Iterator

from .findings import Finding, Section, Table
from .words import width

DETAILED, LISTED = 2, 8  # 进程多的时候，详细说几个，一句话带过几个


def table_lines(table: Table) -> Iterator[str]:
    heads = [head.rpartition("\n") for head in table.heads]
    upper, lower = [head[0] for head in heads], [head[2] for head in heads]
    rows = [upper, lower, *table.rows] if any(upper) else [lower, *table.rows]
    widths = [max(map(width, column)) for column in zip(*rows)]
    for row in rows:
        cells = []
        for column, cell in enumerate(row):
            padding = " " * (widths[column] - width(cell))
            cells.append(cell + padding if column < table.text_columns else padding + cell)
        yield "  ".join(cells).rstrip()


def section_lines(section: Section) -> Iterator[str]:
    yield ""
    yield section.title
    for line in [*section.lines, *(table_lines(section.table) if section.table else ())]:
        yield "  " + line


def in_detail(finding: Finding) -> Iterator[str]:
    yield f"uvpool：{finding.headline}。"
    yield finding.lead
    yield finding.identity
    for section in *finding.sections, finding.kinds:
        yield from section_lines(section)
    yield ""


def in_brief(finding: Finding) -> Iterator[str]:
    yield f"{finding.identity}{finding.headline}。"
    for line in finding.lead, *finding.pool.gaps:
        yield "  " + line


def summary(findings: list[Finding], notes: list[str]) -> str:
    """有进程出了问题，没问题的就只用一句话带过。"""
    lines: list[str] = []
    for place, finding in enumerate(findings[: DETAILED + LISTED]):
        is_detailed = place < DETAILED and finding.is_trouble == findings[0].is_trouble
        lines += in_detail(finding) if is_detailed else in_brief(finding)
    if rest := findings[DETAILED + LISTED :]:
        troubled = sum(finding.is_trouble for finding in rest)
        lines.append(f"另外 {len(rest)} 个进程见网页，其中 {troubled} 个有问题。")
    return "\n".join([*lines, *("uvpool：" + note for note in notes)])

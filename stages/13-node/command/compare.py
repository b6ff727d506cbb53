"""report 改之前 改之后：把两次运行并排放着，变好的和变差的都说。"""
from typing import Iterator, Optional

from . import findings, terminal
from .advice import CAUSES
from .analysis import Analysis
from .causes import NOTICEABLE, knows_return, loop_starving
from .findings import PHASES, Section, Table
from .model import Doing, Pool, Spread, Totals
from .words import duration, percent

Pair = tuple[Optional[Analysis], Optional[Analysis]]
Changes = Iterator[tuple[bool, str]]  # 是不是变好了，怎么说

SHOWN = 3
NOTHING = Totals(0, 0, Spread(), Spread(), Spread(), Doing())


def likeness(one: Pool, other: Pool) -> tuple[bool, int, int]:
    shared_arguments = set(one.arguments) & set(other.arguments)
    shared_kinds = set(one.kinds) & set(other.kinds)
    return one.arguments == other.arguments, len(shared_arguments), len(shared_kinds)


def take_pair(before: list[Analysis], after: list[Analysis]) -> Pair:
    """取走问题最大的进程，和另一边最像它的那个。"""
    worst = max(before[:1] + after[:1], key=lambda facts: facts.severity)
    is_old = worst in before[:1]
    own, others = (before, after) if is_old else (after, before)
    own.remove(worst)
    twin = max(others, key=lambda facts: likeness(worst.pool, facts.pool), default=None)
    if twin is not None:
        others.remove(twin)
    return (worst, twin) if is_old else (twin, worst)


def totals_by_name(facts: Analysis) -> dict[str, Totals]:
    return {facts.pool.kinds[kind]: facts.pool.totals[kind] for kind in facts.kinds_by_weight()}


def times(pool: Pool, totals: Totals) -> dict[str, Spread]:
    back = totals.back if knows_return(pool) else Spread()
    return dict(zip(PHASES, (totals.wait, totals.run, back)))


def differs(old: float, new: float) -> bool:
    """同一个程序运行两遍，也会差上两三成，或者十来毫秒。"""
    return abs(old - new) >= NOTICEABLE and max(old, new) >= 1.5 * min(old, new)


def kind_changes(name: str, old: dict[str, Spread], new: dict[str, Spread]) -> Changes:
    for phase in PHASES:
        figures = [
            ("中位", old[phase].median, new[phase].median),
            ("99%", old[phase].p99, new[phase].p99),
        ]
        for figure, was, now in figures:
            if old[phase].number and new[phase].number and differs(was, now):
                yield now < was, f"{name} {phase}（{figure}）：{duration(was)} → {duration(now)}"
                break


def process_changes(old: Analysis, new: Analysis) -> Changes:
    for cause in old.causes:
        if cause not in new.causes:
            yield True, f"不再有：{CAUSES[cause].headline}"
    for cause in new.causes:
        if cause not in old.causes:
            yield False, f"新出现：{CAUSES[cause].headline}"
    was, now = loop_starving(old.pool.total_usage), loop_starving(new.pool.total_usage)
    if knows_return(old.pool) and knows_return(new.pool) and abs(was - now) >= 0.15:
        yield now < was, f"循环线程等 CPU 的时间：{percent(was, 1)} → {percent(now, 1)}"


def pace_change(old: Analysis, new: Analysis) -> Changes:
    """限制了并发，排队就挪到了记录之外；最重的那种请求慢没慢，只能看每秒做完几个。"""
    name = next(iter(totals_by_name(old)), "")
    was, now = (
        totals_by_name(facts).get(name, NOTHING).submitted * 1e9 / max(1, length(facts.pool))
        for facts in (old, new)
    )
    if min(was, now) > 0 and max(was, now) >= 1.3 * min(was, now):
        yield now > was, f"{name} 每秒的个数：{was:.1f} → {now:.1f}"


def length(pool: Pool) -> int:
    return pool.end - pool.began


def side_by_side(old: Analysis, new: Analysis) -> Iterator[Section]:
    changes = [*process_changes(old, new), *pace_change(old, new)]
    rows = []
    old_kinds, new_kinds = totals_by_name(old), totals_by_name(new)
    for name in {**old_kinds, **new_kinds}:
        both = []
        for side, facts, kinds in ("之前", old, old_kinds), ("之后", new, new_kinds):
            totals = kinds.get(name, NOTHING)
            both.append(times(facts.pool, totals))
            cells = [cell for each in both[-1].values() for cell in findings.figures(each)[:2]]
            rows.append([name if facts is old else "", side, str(totals.submitted), *cells])
        changes += kind_changes(name, *both)
    heads = [head for phase in PHASES for head in findings.three_heads(phase)[:2]]
    yield Section("变好的", [text for is_better, text in changes if is_better] or ["没有。"])
    yield Section("变差的", [text for is_better, text in changes if not is_better] or ["没有。"])
    yield Section("各种请求（毫秒）", [], Table(["种类", "", "个数", *heads], rows, 2))


def pair_lines(pair: Pair) -> Iterator[str]:
    for side, facts in zip(("之前", "之后"), pair):
        if facts is None:
            yield f"{side}：没有对应的进程。"
            continue
        pool = facts.pool
        yield (
            f"{side}：{findings.headline(facts)}。"
            f"{pool.nthreads} 个线程，运行了 {duration(length(pool))}。"
        )
        for line in findings.identity(pool), *findings.coverage(pool):
            yield "  " + line
    if pair[0] and pair[1]:
        for section in side_by_side(pair[0], pair[1]):
            yield from terminal.section_lines(section)
    yield ""


def summary(before: list[Analysis], after: list[Analysis], notes: list[str]) -> str:
    before, after = list(before), list(after)
    lines: list[str] = []
    for _ in range(min(SHOWN, max(len(before), len(after)))):
        lines += pair_lines(take_pair(before, after))
    if before or after:
        lines.append(f"另外 {len(before) + len(after)} 个进程的问题更小，没有列出。")
    notes = [*notes, "还没有提交、在程序里排着队的请求，不在这些数字里。"]
    return "\n".join([*lines, *("uvpool：" + note for note in notes)])

"""把一次失败的执行整理成出错的经过：讲哪几步，略去哪几步。怎样排版是 layout.py 的事。"""

import shlex
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from .ending import Line, conclusion, describe_state
from .recording import Recording, Step
from .symbols import Place

# 略去开头之后，最好不超过这么多步；连着讲最多这么多步，再多就连中间也略去。
USUAL_ROWS, MAX_ROWS = 32, 60
# 略去中间时：结尾留几步，最后几次抢占的前后各留几步。
LAST_ROWS, LAST_PREEMPTIONS, CONTEXT = 14, 4, 3
# 线程不超过这么多，没有出场的也占一列。
MAX_LANES = 5


@dataclass(frozen=True)
class Row:
    number: int
    thread: int  # Story.threads 的下标
    place: Place
    caption: str
    is_key: bool = False
    is_preemption: bool = False


@dataclass(frozen=True)
class Gap:
    """略去的几步。"""

    text: str


@dataclass(frozen=True)
class Story:
    introduction: list[str]
    threads: list[str]
    rows: list[Row | Gap]
    conclusion: list[Line]  # 第一行是结论


def without_repeats(steps: list[Step]) -> list[Step]:
    """空转的线程会把同样几步重复许多遍，留下两遍就够了。"""
    kept: list[Step] = []
    keys: list[object] = []
    for step in steps:
        kept.append(step)
        keys.append((step.thread, step.place, step.caption))
        for n in range(1, min(len(keys) // 3, 12) + 1):
            if keys[-n:] == keys[-2 * n : -n] == keys[-3 * n : -2 * n]:
                del kept[-n:], keys[-n:]
                break
    return kept


def steps_told(recording: Recording, in_full: bool) -> list[Step]:
    return without_repeats([step for step in recording.steps if in_full or not step.is_routine])


def numbers_shown(steps: list[Step], key_steps: Collection[int]) -> set[int]:
    """太长就略去开头，还太长就再略去中间。抢占和关键的几步总要留下。"""
    end = len(steps) + 1
    preemptions = [i for i, step in enumerate(steps, 1) if step.op == "preempted"]
    start = min([end - USUAL_ROWS, *(i - CONTEXT for i in [*preemptions, *key_steps])])
    if end - start <= MAX_ROWS:
        return set(range(start if start > CONTEXT + 1 else 1, end))
    shown = set(range(end - LAST_ROWS, end))
    for center in [*preemptions[-LAST_PREEMPTIONS:], *key_steps]:
        shown.update(range(center - CONTEXT, center + CONTEXT + 1))
    return shown | {i + 1 for i in shown if i + 2 in shown}


def row_of(number: int, step: Step, is_key: bool = False) -> Row:
    return Row(number, step.thread, step.place, step.caption, is_key, step.op == "preempted")


def rows_of(
    recording: Recording, steps: list[Step], shown: Collection[int], key_steps: Collection[int]
) -> Iterator[Row | Gap]:
    for is_shown, group in groupby(range(1, len(steps) + 1), lambda number: number in shown):
        numbers = list(group)
        if is_shown:
            yield from (row_of(n, steps[n - 1], n in key_steps) for n in numbers)
            continue
        which = "前" if numbers[0] == 1 else "中间"
        state = describe_state(steps[numbers[-1] - 1].state, recording)
        so_far = f"此时 {state}。" if state else ""
        yield Gap(f"（{which} {len(numbers)} 步从略，加 FULL=1 可以看到）{so_far}")


def introduction(recording: Recording) -> list[str]:
    scenario = recording.schedule.scenario
    if scenario.is_program:
        return [f"程序 {scenario.name} {shlex.join(scenario.arguments)}".rstrip()]
    pool = f"（{scenario.workers} 个工作线程）" if scenario.workers else ""
    opening = [f"开场时，{recording.prologue}"] if recording.prologue else []
    return [f"场景 {scenario.name}{pool}：{scenario.summary}。", *opening]


def tell(recording: Recording, in_full: bool = False, key_steps: Collection[int] = ()) -> Story:
    """key_steps 是要标出来的那几步的序号，从 1 数起。不给的话，标出直接导致失败的那几步。"""
    steps = steps_told(recording, in_full)
    if not key_steps and recording.schedule.scenario.is_program:
        key_steps = [
            number
            for number, step in enumerate(steps, 1)
            if any(map(recording.is_suspect, step.events))
        ]
    shown = range(len(steps) + 1) if in_full else numbers_shown(steps, key_steps)
    rows = list(rows_of(recording, steps, shown, key_steps))

    threads = recording.names.threads
    if len(threads) > MAX_LANES or recording.hides_pool and recording.schedule.scenario.workers:
        cast = sorted({row.thread for row in rows if isinstance(row, Row)})
        threads = [threads[thread] for thread in cast]
        rows = [replace(r, thread=cast.index(r.thread)) if isinstance(r, Row) else r for r in rows]
    return Story(introduction(recording), threads, rows, conclusion(recording, steps))

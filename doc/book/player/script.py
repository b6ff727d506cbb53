"""一次执行里，哪几步要放，每一步叫什么，配哪一行源码。"""

import os
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

from tests.tools.explore.report import story
from tests.tools.explore.report.names import PLUMBING, Names
from tests.tools.explore.report.recording import Recording, Step
from tests.tools.explore.report.snapshot import Snapshot
from tests.tools.explore.report.symbols import Place

# 调用这些函数，单独算一步。
CALLS = ("uv_queue_work", "uv_async_send")
# 它们只是把回调转交给使用者；要给读者看的是外面那一层的 w->work 和 w->done。
ADAPTERS = ("uv__queue_work", "uv__queue_done")


def items(state: Snapshot) -> dict[str, object]:
    return {**state.queues, **state.counters, **state.locks}


def changes(step: Step) -> set[str]:
    """这一步自己改动了哪些队列、计数器和锁。"""
    before = items(step.before)
    return {name for name, value in items(step.state).items() if value != before[name]}


def on_board(recording: Recording) -> set[str]:
    """从头到尾都是空的队列、都是 0 的计数器，不占地方；busy 的增减也不放。"""
    return {"wq", "eventfd", *recording.state.locks} | {
        name
        for step in recording.steps
        for name, value in items(step.state).items()
        if value and not name.endswith(".busy")
    }


def is_worth_showing(step: Step, shown: set[str], limited: Collection[str]) -> bool:
    """比终端里的故事多放几步：改动了画面的，拿计数器和上限比较的，以及各章正要讲的。"""
    return (
        not step.is_routine
        or bool(changes(step) & shown)
        or step.op in ("once", "once_done", "await")
        or any(words in step.caption for words in (".work ", *limited))
    )


def with_calls(steps: list[Step], names: Names) -> Iterator[Step]:
    """一步的调用链里新出现了 CALLS 里的函数，就在它前面补上这次调用。"""
    previous: dict[int, Step] = {}
    for step in steps:
        event, last = step.events[0], previous.get(step.thread)
        for depth, place in enumerate(names.stack(event), 1):
            callers = event.frames[depth:]
            is_old = last and (
                last.events[0].frames[-len(callers) :] == callers
                or last.caption.startswith(place.function)
            )
            if place.function in CALLS and not is_old:
                call = replace(event, frames=callers, op="call", text="")
                yield Step(
                    step.thread,
                    names.stack(call)[0],
                    "call",
                    f"调用 {place.function}",
                    True,
                    step.before,
                    step.before,
                    [call],
                )
        previous[step.thread] = step
        yield step


def of(recording: Recording, limited: Collection[str]) -> Iterator[tuple[str, Step]]:
    """要放的各步和它的序号。出错的执行沿用 make break 的序号，多出来的步骤记作 12.1、12.2。"""
    shown = on_board(recording)
    steps = story.without_repeats(
        [step for step in recording.steps if is_worth_showing(step, shown, limited)]
    )
    told = {id(step) for step in story.steps_told(recording, in_full=False)}
    number = extra = 0
    for step in with_calls(steps, recording.names):
        is_numbered = id(step) in told or not recording.failure
        number, extra = (number + 1, 0) if is_numbered else (number, extra + 1)
        yield f"{number}.{extra}" if extra else str(number), step


def call_chain(step: Step, names: Names) -> list[Place]:
    """库里的各层调用，从里到外。"""
    return [
        place
        for place in names.stack(step.events[0])
        if place.line
        and not names.is_scenario(place)
        and place.function not in ADAPTERS
        and os.path.basename(place.file) not in PLUMBING
    ]


def describe(label: str, step: Step, names: Names) -> dict[str, Any]:
    """任务和回调里讲的话，配上线程池调用它们的那一行，而不是场景里讲话的那一行。"""
    chain = call_chain(step, names)
    is_narration = (
        names.is_scenario(step.place)
        and not step.caption.startswith("uv_")
        and (step.op in ("say", "await") or step.events[0].text in ("announce", "await"))
    )
    place = chain[0] if chain and is_narration else step.place
    return {
        "label": label,
        "thread": step.thread,
        "file": place.file,
        "line": place.line,
        "caption": re.sub(r" → \[.*?\]", "", step.caption),  # 队列成了什么样，画面上有。
        "calls": [each.function for each in reversed(chain)],
    }

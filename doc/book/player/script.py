"""一次执行里，哪几步要放，每一步叫什么，配哪一行源码。"""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import Any

from tests.tools.explore.report import story
from tests.tools.explore.report.explorer import Event
from tests.tools.explore.report.names import PLUMBING, Names
from tests.tools.explore.report.recording import Recording, Step
from tests.tools.explore.report.snapshot import Snapshot
from tests.tools.explore.report.symbols import Place

# 调用这些函数，单独算一步。
CALLS = ("uv_queue_work", "uv_async_send")
# 它们只是把回调转交给使用者；要给读者看的是外面那一层的 w->work 和 w->done。
ADAPTERS = ("uv__queue_work", "uv__queue_done")
MARKER = "标记"


def items(state: Snapshot) -> dict[str, object]:
    return {**state.queues, **state.counters, **state.locks}


def has_marker(state: Snapshot) -> bool:
    return MARKER in state.queues.get("wq", [])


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
        or step.place.function == "is_queued"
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


def with_drops(steps: Iterable[Step], names: Names) -> Iterator[Step]:
    """线程取出了标记，既不放回去，也没换到慢任务，就做别的去了：补上“丢下”这一步。"""
    holders: dict[int, Step] = {}  # 手里有标记的线程，和它最近的一步
    for step in steps:
        last = holders.pop(step.thread, None)
        took_marker = has_marker(step.before) and not has_marker(step.state)
        is_checking = last is not None and step.op == "read" and not changes(step)
        if took_marker or is_checking:
            holders[step.thread] = step
        elif last and not has_marker(step.state) and "slow_io_pending_wq" not in changes(step):
            caller = replace(last.events[0], frames=last.events[0].frames[1:])
            words = "丢下标记：没有放回 wq，也没有换到慢任务"
            place, state = names.place(caller), last.state
            yield Step(step.thread, place, "drop", words, False, state, state, [caller])
        yield step


def of(recording: Recording, limited: Collection[str]) -> Iterator[tuple[str, Step]]:
    """要放的各步和它的序号。出错的执行沿用 make break 的序号，多出来的步骤记作 12.1、12.2。"""
    shown = on_board(recording)
    steps = story.without_repeats(
        [step for step in recording.steps if is_worth_showing(step, shown, limited)]
    )
    told = {id(step) for step in story.steps_told(recording, in_full=False)}
    number = extra = 0
    for step in with_drops(with_calls(steps, recording.names), recording.names):
        is_numbered = id(step) in told or not recording.failure
        number, extra = (number + 1, 0) if is_numbered else (number, extra + 1)
        yield f"{number}.{extra}" if extra else str(number), step


def locate(event: Event, place: Place, names: Names) -> dict[str, Any]:
    """在 place 发生的一件事配哪一行源码，以及库里的调用链。

    任务和回调里讲的话，配上线程池调用它们的那一行，而不是场景里讲话的那一行。
    """
    chain = [
        caller
        for caller in names.stack(event)
        if caller.line
        and not names.is_scenario(caller)
        and caller.function not in ADAPTERS
        and os.path.basename(caller.file) not in PLUMBING
    ]
    is_speech = event.op in ("say", "await") or event.text in ("announce", "await")
    if chain and is_speech and names.is_scenario(place) and not event.text.startswith("uv_"):
        place = chain[0]
    calls = [each.function for each in reversed(chain)]
    return {"file": place.file, "line": place.line, "calls": calls}


def caption(step: Step) -> str:
    return re.sub(r" → \[.*?\]", "", step.caption)  # 队列成了什么样，画面上有。


def describe(step: Step, names: Names) -> dict[str, Any]:
    where = locate(step.events[0], step.place, names)
    return {"thread": step.thread, "caption": caption(step)} | where

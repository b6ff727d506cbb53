"""把探索器的一次执行变成一帧一帧的画面。把它们画出来的是 doc/theme/player.js。"""

import re
from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import Any

from tests.tools.explore.report import captions
from tests.tools.explore.report.explorer import Event
from tests.tools.explore.report.recording import Recording, Step
from tests.tools.explore.report.snapshot import Machine, Snapshot
from . import script

Frame = dict[str, Any]
RING = ["wq", "A", "B", "C", "batch"]


def queued(state: Snapshot) -> list[str]:
    return [node for nodes in state.queues.values() for node in nodes]


def in_hand(held: list[str], before: Snapshot, step: Step) -> list[str]:
    """走完这一步，线程手里有哪些它从队列里取出、还没处理完的节点。"""
    taken = [node for node in queued(before) if node not in queued(step.state)]
    return [
        node
        for node in taken or held
        if node not in queued(step.state)
        and not step.caption.startswith((f"执行完 {node}", f"{node} 的回调"))
    ]


class Board:
    """跟着执行往前走，记着每个线程在做什么、手里有什么。"""

    def __init__(self, recording: Recording, shown: Collection[str]) -> None:
        self.shown = shown
        self.names, self.state = recording.names, recording.initial
        self.born = {0, *self.state.sleepers}
        self.hands: list[list[str]] = [[] for _ in self.names.threads]
        self.last: dict[int, Event] = {}  # 每个线程最近做的事；等到了要等的，就从这里删掉
        self.slept = set(self.state.sleepers)  # 睡下之后还没有再运行过的线程
        self.interrupted: int | None = None  # 正被信号处理函数打断的线程

    def take(self, step: Step) -> None:
        event = step.events[0]
        self.hands[step.thread] = in_hand(self.hands[step.thread], self.state, step)
        self.state = step.state
        self.slept = self.slept - {step.thread} | set(step.state.sleepers)
        self.last = {t: last for t, last in self.last.items() if not self.ends_wait(event, last)}
        self.last[step.thread] = event
        if event.op == "create":
            self.born.add(event.value)
        if "处理函数" in step.caption and event.op == "say":
            self.interrupted = event.value if "进入" in step.caption else None

    def ends_wait(self, event: Event, last: Event) -> bool:
        if last.op != "blocked":
            return False
        if event.op == "exit":
            return self.names.thread_at.get(last.target) == self.names.threads[event.thread]
        return event.op in ("say", "sem_post", "once_done") and event.target == last.target

    def status(self, thread: int, is_current: bool) -> tuple[str, str]:
        """一个线程的状态，以及对它的说法。"""
        last = self.last.get(thread)
        if thread not in self.born:
            return "absent", "还没有创建"
        if thread == self.interrupted and not is_current:
            return "waiting", "被信号打断"
        if thread in self.state.sleepers:
            return "asleep", "睡在条件变量上"
        if thread in self.slept:
            return "ready", "已被唤醒"
        if last and last.op in ("blocked", "at"):
            return self.waiting(last)
        if last and last.op == "because":
            return "failed", "在这里出了错"
        if last and last.op == "exit":
            return "absent", "已经结束"
        if last and last.op == "preempted":
            return "ready", "任务做到一半" if last.text == "announce" else "被抢占"
        return ("running", "正在运行") if is_current else ("ready", "可以运行")

    def waiting(self, event: Event) -> tuple[str, str]:
        text = captions.spaced(captions.waiting(event, self.names))
        if event.text == "epoll":
            return ("ready", "已被唤醒") if self.state.counters.get("eventfd") else ("asleep", text)
        if event.text == "lock" and self.state.locks[self.names.field(event.target)] is None:
            return "ready", "可以运行"
        return "waiting", text

    def picture(self, current: int | None = None) -> Frame:
        states = [self.status(thread, thread == current) for thread in range(len(self.hands))]
        return {
            "queues": {k: v for k, v in self.state.queues.items() if k in self.shown},
            "counters": {k: v for k, v in self.state.counters.items() if k in self.shown},
            "locks": self.state.locks,
            "threads": [
                {
                    "state": kind,
                    "text": text,
                    "hand": self.hands[i],
                    "buffer": [store for owner, store in self.state.buffers if owner == i],
                }
                for i, (kind, text) in enumerate(states)
            ],
        }


def pool_frames(recording: Recording, limited: Collection[str]) -> Iterator[Frame]:
    shown = script.on_board(recording)
    board = Board(recording, shown)
    yield {"caption": recording.prologue or "一切还没有开始。", **board.picture()}
    for label, step in script.of(recording, limited):
        board.take(step)
        yield (
            script.describe(label, step, recording.names)
            | board.picture(step.thread)
            | {"changes": sorted(script.changes(step) & shown)}
        )
    board.state = recording.state
    if recording.failure == "deadlock":
        board.last |= {event.thread: event for event in recording.positions()}
    elif recording.failure:
        board.last[recording.events[-1].thread] = recording.events[-1]
    else:
        board.last[0] = Event(0, "exit", 0, 0, (), "")
    yield board.picture()


def ring_frames(recording: Recording) -> Iterator[Frame]:
    """第 1 阶段没有线程，要看的是每个节点的两个指针。"""
    machine = Machine(recording.names, recording.events)
    address = {v.name: v.address for v in recording.names.symbols.variables}
    name_at = {address[node]: node for node in RING}

    def picture() -> Frame:
        return {
            "ring": {
                node: {
                    field: name_at.get(machine.read(address[f"{node}.{field}"]))
                    for field in ("next", "prev")
                }
                for node in RING
            }
        }

    yield {"caption": "两个表头和三个节点，都还没有初始化。", **picture()}
    says = enumerate((step for step in recording.steps if step.op == "say"), 1)
    for event in recording.actions():
        machine.apply(event)
        if event.op == "say":
            number, step = next(says)
            yield script.describe(str(number), step, recording.names) | picture()
    yield picture()


def misplaced_changes(frames: list[Frame]) -> Iterator[str]:
    """画面上的每处变化，都得是这一帧的那行代码造成的，而且字幕里提到了它。"""

    def board(frame: Frame) -> Frame:
        return {
            name: value
            for part in ("queues", "counters", "locks")
            for name, value in frame.get(part, {}).items()
        }

    for before, frame in pairwise(frames):
        caption = frame.get("caption", "结局")
        explained = set(frame.get("changes", [])) & set(re.findall(r"[\w.]+", caption, re.ASCII))
        for name, value in board(frame).items():
            if value != board(before)[name] and name not in explained:
                yield f"{name} 在“{caption}”这一帧变了，却不是这一步改的"


def of(recording: Recording, limited: Collection[str]) -> list[Frame]:
    """第一帧是开场，最后一帧是结局，中间一步一帧。limited 是有上限的计数器。"""
    is_ring = recording.schedule.scenario.name == "ring"
    return list(ring_frames(recording) if is_ring else pool_frames(recording, limited))

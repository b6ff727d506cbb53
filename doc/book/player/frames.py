"""把探索器的一次执行变成一帧一帧的画面。把它们画出来的是 doc/theme/player-2-board.js。"""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from tests.tools.explore.report import captions, ending, story
from tests.tools.explore.report.explorer import Event
from tests.tools.explore.report.recording import Recording, Step
from tests.tools.explore.report.snapshot import Machine, Snapshot
from . import script

Frame = dict[str, Any]
BEGINNING = "一切还没有开始。"
RING = ["wq", "A", "B", "C", "batch"]
# 它只是一个原子变量，探索器当它是计数器；画面上要画成锁，谁把它改成 1，就是谁拿着。
SPIN_LOCK = "signal_lock"


def queued(state: Snapshot) -> list[str]:
    return [node for nodes in state.queues.values() for node in nodes]


def in_hand(held: list[str], before: Snapshot, step: Step) -> list[str]:
    """走完这一步，线程手里有哪些它从队列里取出、还没处理完的节点。"""
    taken = [node for node in queued(before) if node not in queued(step.state)]
    if step.op == "drop":
        return []
    return [
        node
        for node in taken or held
        if node not in queued(step.state)
        and not step.caption.startswith((f"执行完 {node}", f"{node} 的回调"))
    ]


class Board:
    """跟着执行往前走，记着每个线程在做什么、手里有什么。"""

    def __init__(self, recording: Recording) -> None:
        self.names, self.state = recording.names, recording.initial
        self.born = {0, *self.state.sleepers}
        self.hands: list[list[str]] = [[] for _ in self.names.threads]
        self.last: dict[int, Event] = {}  # 每个线程最近做的事；等到了要等的，就从这里删掉
        self.slept = set(self.state.sleepers)  # 睡下之后还没有再运行过的线程
        self.interrupted: int | None = None  # 正被信号处理函数打断的线程
        self.spinner: int | None = None  # 拿着自旋锁的线程

    def take(self, step: Step) -> None:
        event = step.events[0]
        self.hands[step.thread] = in_hand(self.hands[step.thread], self.state, step)
        if SPIN_LOCK in script.changes(step):
            self.spinner = step.thread if step.state.counters[SPIN_LOCK] else None
        self.state = step.state
        self.slept = self.slept - {step.thread} | set(step.state.sleepers)
        self.last = {t: last for t, last in self.last.items() if not self.ends_wait(event, last)}
        self.last[step.thread] = event
        if event.op == "create":
            self.born.add(event.value)
        if "处理函数" in step.caption and event.op == "say":
            self.interrupted = event.value if "进入" in step.caption else None

    def finish(self, recording: Recording) -> None:
        """执行结束了：记下各个线程最后怎么样。"""
        self.state = recording.state
        if recording.failure == "deadlock":
            self.last |= {event.thread: event for event in recording.positions()}
        elif recording.failure:
            self.last[recording.events[-1].thread] = recording.events[-1]
        else:
            self.last[0] = Event(0, "exit", 0, 0, (), "")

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
        counters, locks = dict(self.state.counters), dict(self.state.locks)
        if SPIN_LOCK in counters:
            del counters[SPIN_LOCK]
            locks[SPIN_LOCK] = self.spinner
        return {
            "queues": self.state.queues,
            "counters": counters,
            "locks": locks,
            "threads": [
                {
                    "state": kind,
                    "text": text,
                    "hand": self.hands[i],
                    "aside": [f"写缓冲：{store}" for t, store in self.state.buffers if t == i],
                }
                for i, (kind, text) in enumerate(states)
            ],
        }


def trimmed(picture: Frame, shown: Collection[str]) -> Frame:
    """只留下 shown 里的队列和计数器。"""
    return picture | {
        part: {name: value for name, value in picture[part].items() if name in shown}
        for part in ("queues", "counters")
    }


def pool_frames(recording: Recording, limited: Collection[str]) -> Iterator[Frame]:
    shown = script.on_board(recording)
    board = Board(recording)
    yield {"caption": recording.prologue or BEGINNING} | trimmed(board.picture(), shown)
    for label, step in script.of(recording, limited):
        board.take(step)
        yield (
            {"label": label, "changes": sorted(script.changes(step) & shown)}
            | script.describe(step, recording.names)
            | trimmed(board.picture(step.thread), shown)
        )
    board.finish(recording)
    yield trimmed(board.picture(), shown)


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
            yield {"label": str(number)} | script.describe(step, recording.names) | picture()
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


def outcome(recording: Recording) -> list[str]:
    """结局，以及它的细节。"""
    if not recording.failure:
        return ["✓ 顺利走完，检查都通过了。"]
    verdict, *details = ending.conclusion(recording, story.steps_told(recording, False))
    return [f"✗ {verdict.text}", *(line.text for line in details)]


def sources(places: Iterable[Frame]) -> dict[str, list[str]]:
    """这些位置所在的各个文件，一行一项。"""
    files = sorted({place["file"] for place in places if place.get("file")})
    return {file: Path(file).read_text("utf-8").splitlines() for file in files}


def of(recording: Recording, limited: Collection[str]) -> list[Frame]:
    """第一帧是开场，最后一帧是结局，中间一步一帧。limited 是有上限的计数器。"""
    is_ring = recording.schedule.scenario.name == "ring"
    return list(ring_frames(recording) if is_ring else pool_frames(recording, limited))

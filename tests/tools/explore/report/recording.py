"""把一次执行整理成一步一步的记录。出错的经过、单步和书里的播放器用的都是它。"""

from dataclasses import dataclass
from itertools import groupby

from . import captions, explorer
from .explorer import Event, Schedule
from .names import Names
from .snapshot import ATOMIC, PLAIN, Machine, Snapshot
from .statements import Access, Statement
from .symbols import Place

# 调度器自己的记录，不是哪个线程做的事。
BOOKKEEPING = set("at about option choice forced early label intent entry locals".split())
# 略去也不妨碍理解的事。
ROUTINE = ("init", "destroy", "once", "once_done", "close", "await")


@dataclass
class Step:
    thread: int
    place: Place
    op: str
    caption: str
    is_routine: bool
    before: Snapshot
    state: Snapshot  # 走完这一步之后
    events: list[Event]


def is_touching(event: Event, address: int) -> bool:
    if event.op in (*PLAIN, *ATOMIC, "free"):
        return event.target <= address < event.target + event.value
    return event.target == address and event.op not in ("preempted", "blocked", "say", "allocate")


def overwriting(touches: list[Event]) -> list[Event]:
    """丢失更新的三步：一个线程读，别人写，它再写。"""
    last = max(i for i, event in enumerate(touches) if event.op == "write")
    thread = touches[last].thread
    read = max(i for i in range(last) if touches[i].thread == thread)
    lost = [event for event in touches[read:last] if event.op == "write"]
    return [touches[read], *lost[-1:], touches[last]]


class Recording:
    def __init__(self, schedule: Schedule, events: list[Event], until: int | None = None) -> None:
        """整理 events 的前 until 件事；后面的只用来起名字。"""
        self.schedule = schedule
        self.events = events[:until]
        self.names = Names(schedule.scenario, events)
        self.machine = Machine(self.names, events)
        self.failure = next((e.text for e in self.events if e.op == "fail"), None)
        self.suspects = self.find_suspects()
        self.hides_pool = self.is_pool_innocent()
        self.prologue = ""
        self.initial = self.state = self.machine.snapshot()
        self.steps: list[Step] = []
        for _, group in groupby(self.actions(), self.statement_of):
            self.add(list(group))

    def actions(self) -> list[Event]:
        """线程真正做的事。记在调度器名下的内存变化，归还给它前面的那件事。"""
        actions: list[Event] = []
        for event in self.events:
            if event.op in BOOKKEEPING:
                actions[-1].changes.update(event.changes)
            else:
                actions.append(event)
        return actions

    def find_suspects(self) -> list[Event]:
        """直接导致失败的访问：先是较早的那一次，再是最后的那一次。"""
        if self.failure not in ("race", "freed", "lost"):
            return []
        cause = self.events[-1]
        touches = [event for event in self.actions()[:-2] if is_touching(event, cause.target)]
        if self.failure == "lost":
            return overwriting(touches)
        if self.failure == "freed":
            earlier = [e for e in touches[:-1] if e.op in ("free", "destroy")]
        else:
            earlier = [
                e
                for e in touches
                if e.thread == cause.value
                and not (e.op in ("read", "load") and touches[-1].op in ("read", "load"))
            ]
        return earlier[-1:] + touches[-1:]

    def is_pool_innocent(self) -> bool:
        """程序的错误出在它自己的代码里，线程池里面的事就都是例行公事。"""
        if not self.schedule.scenario.is_program or self.failure in (None, "deadlock", "spin"):
            return False
        places = (self.names.place(event) for event in [*self.suspects, self.events[-1]])
        return all(map(self.names.is_own, places))

    def is_suspect(self, event: Event) -> bool:
        return any(event is suspect for suspect in self.suspects)

    def statement_of(self, event: Event) -> object:
        """同一行源码里连续的普通读写算一步，连续的打印也是；别的事各算一步。"""
        if event.op in PLAIN or event.op == "print":
            return event.op in PLAIN, event.thread, self.names.place(event)
        return id(event)

    def add(self, events: list[Event]) -> None:
        before, first = self.state, events[0]
        accesses = []
        for event in events:
            if event.op in PLAIN + ATOMIC:
                accesses.append(self.perform(event))
            else:
                self.machine.apply(event)
        if any(event.changes or event.op not in PLAIN for event in events):
            self.state = self.machine.snapshot()

        if first.op == "prologue":
            self.prologue, self.initial, self.steps = first.text, self.state, []
        if first.op in PLAIN:
            statement = Statement(accesses, before, self.state, self.machine, self.schedule.racy)
            caption, is_routine = statement.describe()
        elif first.op in ATOMIC:
            caption, is_routine = accesses[0].caption, self.is_routine_atomic(first, before)
        elif first.op == "print":
            caption, is_routine = captions.printed(events), False
        else:
            caption = captions.action(first, self.names, self.is_suspect(first))
            is_routine = self.is_routine_action(first)
        if caption:
            caption = caption if first.op == "print" else captions.spaced(caption)
            place = self.names.place(first)
            if self.hides_pool and place.line and not self.names.is_own(place):
                is_routine = True
            self.steps.append(
                Step(first.thread, place, first.op, caption, is_routine, before, self.state, events)
            )

    def perform(self, event: Event) -> Access:
        """让一次读写发生。"""
        name, before = self.names.field(event.target), self.machine.seen_by(event)
        self.machine.apply(event)
        after = self.machine.seen_by(event)
        is_suspect = self.is_suspect(event)
        is_unfinished = is_suspect and event is self.suspects[-1] and self.failure != "lost"
        variable = self.names.variable(event.target)
        if is_unfinished or event.value > (variable.size if variable else 8):
            deed = {"read": "读", "load": "读", "update": "访问"}.get(event.op, "写")
            caption = f"{deed} {self.names.spanning(event.target, event.value)}"
        elif event.op == "write" and before == after and self.is_own_race(event):
            caption = f"把 {name} 写成 {after}（它这时已经是 {before} 了）"
        else:
            caption = captions.access(event, before, after, self.machine)
        return Access(event, name, before, after, caption, is_suspect)

    def is_own_race(self, event: Event) -> bool:
        return event.target in self.schedule.racy and self.names.is_own(self.names.place(event))

    def is_routine_action(self, event: Event) -> bool:
        is_housekeeping = (
            event.op == "free" and self.names.scenario.is_program and not self.suspects
        )
        return (event.op in ROUTINE or is_housekeeping) and not self.is_suspect(event)

    def is_routine_atomic(self, event: Event, before: Snapshot) -> bool:
        """busy 的增减，以及看到 pending 是 0，几乎每次发送都有；和失败有关的才讲。"""
        name, place = self.names.field(event.target), self.names.place(event)
        if any(event.target == e.target for e in self.suspects + self.machine.buffered):
            return not self.machine.has_company and not self.is_suspect(event)
        if self.names.is_own(place) and not name.endswith(".pending"):
            return not self.machine.has_company
        if name.endswith(".busy"):
            return place.function == "uv_async_init" or not self.involves(event.target)
        return before.counters.get(name) == self.state.counters.get(name) == 0

    def involves(self, address: int) -> bool:
        """失败也许和这个变量有关：有人一直在转，它所在的对象出了事，或者有人正要碰它时被抢占。"""
        owners = {self.names.owner(suspect.target) for suspect in self.suspects}
        return bool(self.failure) and (
            self.failure in ("spin", "endless")
            or self.names.owner(address) in owners
            or any(event.op == "preempted" and event.target == address for event in self.events)
        )

    def positions(self) -> list[Event]:
        """最后一刻，每个没结束的线程停在哪里。"""
        tail = []
        for event in reversed(self.events):
            if event.op == "at":
                tail.append(event)
            elif tail:
                break
        return sorted(
            {event.thread: event for event in reversed(tail)}.values(),
            key=lambda event: event.thread,
        )


def record(schedule: Schedule, forks: range = explorer.ALL_FORKS) -> Recording:
    return Recording(schedule, explorer.replay(schedule, forks))

"""把一次执行整理成一步一步的记录。故事、单步和 JSON 用的都是它。"""

from dataclasses import dataclass
from itertools import groupby

from . import captions
from .explorer import Event, Schedule
from .names import Names
from .snapshot import Machine, Snapshot
from .symbols import Place

PLAIN = ("read", "write")
ATOMIC = ("load", "store", "update", "buffer", "land")
# 调度器自己的记录，不是哪个线程做的事。
BOOKKEEPING = ("at", "option", "choice", "label", "intent")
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


class Recording:
    def __init__(self, schedule: Schedule, events: list[Event], until: int | None = None) -> None:
        """整理 events 的前 until 件事；后面的只用来起名字。"""
        self.schedule = schedule
        self.events = events[:until]
        self.names = Names(schedule.scenario, events)
        self.machine = Machine(self.names, events)
        self.failure = next((e.text for e in self.events if e.op == "fail"), None)
        self.suspects = self.find_suspects()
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
        if self.failure not in ("race", "freed"):
            return []
        cause = self.events[-1]
        touches = [
            e
            for e in self.actions()[:-2]
            if e.op not in ("preempted", "blocked", "say")
            and (
                e.target == cause.target
                or e.op in (*PLAIN, "free")
                and e.target <= cause.target < e.target + e.value
            )
        ]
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

    def is_suspect(self, event: Event) -> bool:
        return any(event is suspect for suspect in self.suspects)

    def statement_of(self, event: Event) -> object:
        """同一行源码里连续的普通读写算一步，别的事各算一步。"""
        return (event.thread, self.names.place(event)) if event.op in PLAIN else id(event)

    def add(self, events: list[Event]) -> None:
        before, first = self.state, events[0]
        accesses = [self.perform(event) for event in events]
        if any(event.changes or event.op not in PLAIN for event in events):
            self.state = self.machine.snapshot()

        if first.op == "prologue":
            self.prologue, self.initial, self.steps = first.text, self.state, []
        if first.op in PLAIN:
            caption, is_routine = self.describe_statement(events, accesses, before)
        elif first.op in ATOMIC:
            caption, is_routine = accesses[0], self.is_routine_atomic(first, before)
        else:
            caption = captions.action(first, self.names)
            is_routine = first.op in ROUTINE and not self.is_suspect(first)
        if caption:
            self.steps.append(
                Step(
                    first.thread,
                    self.names.place(first),
                    first.op,
                    captions.spaced(caption),
                    is_routine,
                    before,
                    self.state,
                    events,
                )
            )

    def perform(self, event: Event) -> str:
        """让事情发生。如果它是一次读写，就返回对它的描述。"""
        if event.op not in PLAIN + ATOMIC:
            self.machine.apply(event)
            return ""
        before = self.machine.seen_by(event)
        self.machine.apply(event)
        if self.suspects and event is self.suspects[-1]:  # 它没来得及完成。
            deed = "读" if event.op in ("read", "load") else "写"
            return f"{deed} {self.names.field(event.target)}"
        after = self.machine.seen_by(event)
        if event.op == "update" and before == after and self.is_suspect(event):
            return f"原子地改写 {self.names.field(event.target)}，值仍是 {after}"
        return captions.access(event, before, after, self.machine)

    def is_routine_atomic(self, event: Event, before: Snapshot) -> bool:
        """busy 的增减，以及看到 pending 是 0，几乎每次发送都有。"""
        name = self.names.field(event.target)
        saw_zero = before.counters.get(name) == self.state.counters.get(name) == 0
        matters = any(event.target == suspect.target for suspect in self.suspects)
        is_buffered = any(event.target == store.target for store in self.machine.buffered)
        return not (matters or is_buffered) and (name.endswith(".busy") or saw_zero)

    def describe_statement(
        self, events: list[Event], accesses: list[str], before: Snapshot
    ) -> tuple[str, bool]:
        """一行源码做了什么，以及它是不是例行公事。"""

        def among(chosen: list[bool]) -> str:
            """同一个变量先读后写，只说写。"""
            latest = {e.target: a for e, a, yes in zip(events, accesses, chosen) if yes}
            return "，".join(latest.values())

        fields = [self.names.field(event.target) for event in events]
        changed = {name for name, _ in self.state.counters.items() - before.counters.items()}
        change = self.describe_second_insert(events, before) or captions.queue_change(
            before, self.state
        )
        if suspect := among([self.is_suspect(event) for event in events]):
            return suspect, False
        if change or (change := self.describe_queue_use(events, before)):
            return change, False
        if any(event.target in self.schedule.racy for event in events):
            return among(
                [
                    event.target in self.schedule.racy or name in changed
                    for event, name in zip(events, fields)
                ]
            ), self.is_routine_race(events)

        if events[-1].op == "write" and accesses[-1].endswith((".work 写成 NULL", "uv__cancelled")):
            return accesses[-1], True
        counted = [
            (access, name) for access, name in zip(accesses, fields) if name in self.state.counters
        ]
        if not counted:
            return "", True
        # 看到 idle_threads 是 0，就不会唤醒任何人：这解释了一件没有发生的事。
        access, name = counted[-1]
        is_check = all(event.op == "read" for event in events)
        if name == "idle_threads":
            return access, not (is_check and self.state.counters[name] == 0)
        return access, is_check or name != "slow_io_work_running"

    def is_routine_race(self, events: list[Event]) -> bool:
        """有竞争的变量也有许多平淡的访问：拿着锁读它，场景给它赋初值，或者只是取出函数指针。"""
        if any(event.op == "write" for event in events):
            return self.names.is_scenario(self.names.place(events[0]))
        is_call = self.machine.read(events[-1].target) in self.names.symbols.functions
        return is_call or events[0].thread in self.state.locks.values()

    def describe_second_insert(self, events: list[Event], before: Snapshot) -> str:
        """插入一个已经在排队的节点。被插入的，是两个指针都被改写的那个。"""
        written = {event.target for event in events if event.op == "write"}
        nodes = [self.names.pointee(at) for at in written if at + 8 in written]
        for name, queued in before.queues.items():
            for node in set(nodes) & set(queued):
                if "QUEUE_INSERT" in self.names.place(events[0]).source():
                    return (
                        f"{node} 还在 {name} 里，却又被插入一次"
                        f" → {captions.listing(self.state.queues[name])}"
                    )
        return ""

    def describe_queue_use(self, events: list[Event], before: Snapshot) -> str:
        """用了队列却没有改变它：看到它是空的，或者从空队列里取东西。"""
        heads = [
            head.name
            for head in self.machine.queues
            if not before.queues[head.name]
            and any(event.op == "read" and event.target == head.address for event in events)
        ]
        source = self.names.place(events[0]).source() if heads else ""
        if "queue_pop" in source:
            return f"从空的 {heads[0]} 里取任务，取到的是表头自己"
        return f"看到 {heads[0]} 是空的" if "QUEUE_EMPTY" in source and heads[0] == "wq" else ""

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

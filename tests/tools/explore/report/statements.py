"""一行源码里的几次读写，合起来说成一句话，再判断它是不是例行公事。"""

from dataclasses import dataclass

from . import captions
from .explorer import Event
from .snapshot import Machine, Snapshot

# 一句话里最多提几个变量。
MAX_MENTIONED = 3


@dataclass(frozen=True)
class Access:
    event: Event
    name: str
    before: str  # 它前后的值
    after: str
    caption: str
    is_suspect: bool  # 直接导致了失败


@dataclass(frozen=True)
class Statement:
    accesses: list[Access]
    before: Snapshot
    after: Snapshot
    machine: Machine
    racy: tuple[int, ...]

    def describe(self) -> tuple[str, bool]:
        """这一行做了什么，以及它是不是例行公事。不值一提的是空串。"""
        if suspects := [access for access in self.accesses if access.is_suspect]:
            return self.summarize(suspects), False
        change = captions.queue_change(self.before, self.after)
        if queueing := self.second_insert() or change or self.queue_use():
            return queueing, False
        if self.machine.names.is_own(self.machine.names.place(self.accesses[0].event)):
            return self.describe_own()
        if any(access.event.target in self.racy for access in self.accesses):
            changed = {
                name for name, _ in self.after.counters.items() - self.before.counters.items()
            }
            told = [a for a in self.accesses if a.event.target in self.racy or a.name in changed]
            return self.summarize(told), self.is_routine_race()
        return self.describe_pool()

    def summarize(self, accesses: list[Access]) -> str:
        """同一个变量先读后写，只说写；写了好几次，只说头尾。"""
        by_target: dict[int, list[Access]] = {}
        for access in accesses:
            by_target.setdefault(access.event.target, []).append(access)
        parts = []
        for same in by_target.values():
            writes = [access for access in same if access.event.op == "write"]
            if len(writes) > 1 and writes[0].before != writes[-1].after:
                parts.append(f"把 {same[0].name} 从 {writes[0].before} 改到 {writes[-1].after}")
            else:
                parts.append((writes or same)[-1].caption)
        more = "……" if len(parts) > MAX_MENTIONED else ""
        return "，".join(parts[:MAX_MENTIONED]) + more

    def describe_own(self) -> tuple[str, bool]:
        """读者自己的代码。还没有别的线程时做的准备，不必一步步讲。"""
        machine = self.machine
        is_loop = machine.names.place(self.accesses[0].event).has("for")
        told = [
            access
            for access in self.accesses
            if access.event.target in self.racy
            or access.event.target in machine.own
            and (not is_loop or access.event.target in machine.written)
        ]
        return self.summarize(told), not machine.has_company

    def describe_pool(self) -> tuple[str, bool]:
        """书里的线程池：只讲几个计数器，和任务的两种状态。"""
        last = self.accesses[-1]
        marks_task = last.caption.endswith((".work 写成 NULL", "uv__cancelled"))
        if marks_task and last.event.op == "write" or self.place_function() == "is_queued":
            return last.caption, True
        counted = [access for access in self.accesses if access.name in self.after.counters]
        if not counted:
            return "", True
        # 看到 idle_threads 是 0，就不会唤醒任何人：这解释了一件没有发生的事。
        last = counted[-1]
        is_check = all(access.event.op == "read" for access in self.accesses)
        if last.name == "idle_threads":
            return last.caption, not (is_check and self.after.counters[last.name] == 0)
        return last.caption, is_check or last.name != "slow_io_work_running"

    def place_function(self) -> str:
        return self.machine.names.place(self.accesses[0].event).function

    def source(self) -> str:
        return self.machine.names.place(self.accesses[0].event).source()

    def targets(self, op: str) -> set[int]:
        return {access.event.target for access in self.accesses if access.event.op == op}

    def is_routine_race(self) -> bool:
        """有竞争的变量也有许多平淡的访问：拿着锁读它，场景给它赋初值，或者只是取出函数指针。"""
        names, first = self.machine.names, self.accesses[0].event
        if self.targets("write"):
            return names.is_scenario(names.place(first))
        is_call = self.machine.read(self.accesses[-1].event.target) in names.symbols.functions
        return is_call or first.thread in self.after.locks.values()

    def second_insert(self) -> str:
        """插入一个已经在排队的节点。被插入的，是两个指针都被改写的那个。"""
        written = self.targets("write") if self.before.queues else set()
        nodes = {self.machine.names.pointee(at) for at in written if at + 8 in written}
        for name, queued in self.before.queues.items():
            again = sorted(nodes & set(queued))
            if again and "QUEUE_INSERT" in self.source():
                listing = captions.listing(self.after.queues[name])
                return f"{again[0]} 还在 {name} 里，却又被插入一次 → {listing}"
        return ""

    def queue_use(self) -> str:
        """用了队列却没有改变它：看到它是空的，或者从空队列里取东西。"""
        heads = [
            head.name
            for head in self.machine.queues
            if not self.before.queues[head.name] and head.address in self.targets("read")
        ]
        if heads and "queue_pop" in self.source():
            return f"从空的 {heads[0]} 里取任务，取到的是表头自己"
        if heads and heads[0] == "wq" and "QUEUE_EMPTY" in self.source():
            return "看到 wq 是空的"
        return ""

"""某一刻的状态：队列里有什么，锁在谁手里，计数器是多少。"""

from dataclasses import dataclass

from .explorer import Event
from .names import Names
from .symbols import Variable

# 值得给读者看的字段。被测的阶段里没有的，自然就不出现。
QUEUES = {"wq", "slow_io_pending_wq"}
COUNTERS = {"idle_threads", "scouts", "slow_io_work_running", "active_reqs",
            "pending", "busy", "progress"}

TAKES_LOCK = {"lock", "wake", "misfire", "expire"}
DROPS_LOCK = {"unlock", "sleep"}
BROKEN = "（环断了）"


@dataclass(frozen=True)
class Snapshot:
    queues: dict[str, list[str]]  # 从队首到队尾；走不回表头时，最后一项是 BROKEN
    locks: dict[str, int | None]  # 持有者的编号
    counters: dict[str, int]
    sleepers: list[int]  # 睡在条件变量上、还没被唤醒的线程


class Machine:
    """跟着一件件事往前走，随时可以拍一张快照。"""

    def __init__(self, names: Names, events: list[Event]) -> None:
        self.names = names
        self.memory: dict[int, int] = {}
        self.holders: dict[int, int | None] = {
            event.target: None for event in events if event.op in TAKES_LOCK}
        self.sleepers: set[int] = set()
        self.eventfds = {event.target: 0 for event in events
                         if event.op in ("fd_write", "fd_empty", "epoll")}

        targets = {event.target for event in events}
        in_use = {v.root for v in names.symbols.variables if v.address in targets}
        watched = [(v, v.name.split(".")[-1]) for v in names.symbols.variables if v.root in in_use]
        self.queues = [v for v, name in watched if v.kind == "queue" and name in QUEUES]
        self.counters = [v for v, name in watched if v.kind == "number" and name in COUNTERS]

    def apply(self, event: Event) -> None:
        self.memory.update(event.changes)
        if event.op in TAKES_LOCK:
            self.holders[event.target] = event.thread
            self.sleepers.discard(event.thread)
        elif event.op in DROPS_LOCK:
            self.holders[event.target] = None
        if event.op == "sleep":
            self.sleepers.add(event.thread)
        elif event.op == "signal":
            self.sleepers = {thread for thread in self.sleepers if not event.value >> thread & 1}
        elif event.op in ("fd_write", "fd_read"):
            self.eventfds[event.target] = event.value

    def read(self, address: int, size: int = 8) -> int:
        word = self.memory.get(address - address % 8, 0)
        return (word >> address % 8 * 8) & ((1 << size * 8) - 1)

    def walk(self, head: Variable) -> list[str]:
        nodes: list[int] = []
        node = self.read(head.address)
        while node not in (0, head.address, *nodes):
            nodes.append(node)
            node = self.read(node)
        is_ring = node == head.address or not nodes
        return [self.names.pointee(node) for node in nodes] + ([] if is_ring else [BROKEN])

    def snapshot(self) -> Snapshot:
        counters = {v.name: self.read(v.address, v.size) for v in self.counters}
        for i, (_, count) in enumerate(sorted(self.eventfds.items())):
            counters["eventfd" + (str(i + 1) if i else "")] = count
        return Snapshot(
            queues={head.name: self.walk(head) for head in self.queues},
            locks={self.names.field(lock): holder for lock, holder in self.holders.items()},
            counters=counters,
            sleepers=sorted(self.sleepers))

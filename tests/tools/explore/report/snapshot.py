"""某一刻的状态：队列里有什么，锁在谁手里，计数器是多少。"""

from ctypes import c_int, sizeof
from dataclasses import dataclass

from .explorer import Event
from .names import Names
from .symbols import Variable

# 值得给读者看的字段。被测的阶段里没有的，自然就不出现。
QUEUES = {"wq", "slow_io_pending_wq", "signal_queue"}
COUNTERS = {
    "idle_threads",
    "scouts",
    "slow_io_work_running",
    "active_reqs",
    "pending",
    "busy",
    "progress",
    "signal_lock",
    "caught",
}

TAKES_LOCK = {"lock", "wake", "misfire", "expire"}
DROPS_LOCK = {"unlock", "sleep"}
BROKEN = "（环断了）"


@dataclass(frozen=True)
class Snapshot:
    queues: dict[str, list[str]]  # 从队首到队尾；走不回表头时，最后一项是 BROKEN
    locks: dict[str, int | None]  # 持有者的编号
    counters: dict[str, int]
    buffers: list[tuple[int, str]]  # 还在写缓冲里的写：哪个线程的，“名字 = 值”
    sleepers: list[int]  # 睡在条件变量上、还没被唤醒的线程


class Machine:
    """跟着一件件事往前走，随时可以拍一张快照。"""

    def __init__(self, names: Names, events: list[Event]) -> None:
        self.names = names
        self.memory: dict[int, int] = {}
        self.holders: dict[int, int | None] = {
            event.target: None for event in events if event.op in TAKES_LOCK
        }
        self.sleepers: set[int] = set()
        self.buffered: list[Event] = []  # 还没落地的写，text 是写下的值
        self.eventfds = {
            event.target: 0 for event in events if event.op in ("fd_write", "fd_empty", "epoll")
        }

        targets = {event.target for event in events}
        in_use = {v.root for v in names.symbols.variables if v.address in targets}
        watched = [(v, v.name.split(".")[-1]) for v in names.symbols.variables if v.root in in_use]
        pools = {v.root for v, _ in watched if v.name == "uv__pool"}
        watched.sort(key=lambda pair: pair[0].root not in pools)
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
        elif event.op == "buffer":
            self.buffered.append(event)
        elif event.op == "land":
            self.buffered.remove(next(e for e in self.buffered if e.thread == event.thread))

    def seen_by(self, event: Event) -> str:
        """事件的线程此刻在那个地址上看到的值：先找自己的写缓冲，再找内存。"""
        own = [e for e in self.buffered if (e.thread, e.target) == (event.thread, event.target)]
        if own and event.op != "land":
            return self.spell(event, int(own[-1].text))
        return self.spell(event, self.read(event.target, min(event.value, 8)))

    def spell(self, event: Event, value: int) -> str:
        """按照事件访问的那个变量的类型，写出一个值。"""
        variable = self.names.variable(event.target)
        is_pointer = variable.kind == "pointer" if variable else event.value == 8 and value >> 16
        if is_pointer:
            return "节点自己" if value == event.target else self.names.pointee(value)
        return str(c_int(value).value if event.value == sizeof(c_int) else value)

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
            buffers=[
                (e.thread, f"{self.names.field(e.target)} = {self.spell(e, int(e.text))}")
                for e in self.buffered
            ],
            sleepers=sorted(self.sleepers),
        )

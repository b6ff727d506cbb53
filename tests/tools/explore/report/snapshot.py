"""某一刻的状态：队列里有什么，锁在谁手里，变量是多少。"""

import struct
from dataclasses import dataclass, field

from .explorer import Event
from .names import Names
from .symbols import Variable

# 线程池里值得给读者看的字段。被测的阶段里没有的，自然就不出现。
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
# 读者自己的变量，最多看最近用到的这么多个。
MAX_OWN = 16

PLAIN = ("read", "write")
ATOMIC = ("load", "store", "update", "buffer", "land")
WRITES = ("write", "store", "update", "buffer")
TAKES_LOCK = {"lock", "wake", "misfire", "expire"}
DROPS_LOCK = {"unlock", "sleep"}
SEMAPHORE = ("sem_post", "sem_wait", "sem_look", "timeout")
BROKEN = "（环断了）"


@dataclass(frozen=True)
class Snapshot:
    queues: dict[str, list[str]]  # 从队首到队尾；走不回表头时，最后一项是 BROKEN
    locks: dict[str, int | None]  # 持有者的编号
    counters: dict[str, int | str]  # 不是整数的，是它的写法
    buffers: list[tuple[int, str]]  # 还在写缓冲里的写：哪个线程的，“名字 = 值”
    sleepers: list[int]  # 睡在条件变量上、还没被唤醒的线程
    readers: list[tuple[int, str]] = field(default_factory=list)  # 哪个线程拿着哪把读锁

    def holdings(self) -> list[tuple[int, str]]:
        """哪个线程拿着什么锁。"""
        held = [(thread, name) for name, thread in self.locks.items() if thread is not None]
        return held + [(thread, f"{name} 的读锁") for thread, name in self.readers]


def own_variables(names: Names, events: list[Event]) -> dict[int, Variable]:
    """读者的代码碰过的变量里，和线程之间的配合有关的，最近用到的排在最后。

    events 从创建第一个线程算起。没被改过的指针和 for 循环的界限不算；
    不是全局变量的，还得不止一个线程碰过。
    """
    global_roots = {variable.address for variable in names.symbols.globals}
    last_access = next((event for event in reversed(events) if event.op in PLAIN), None)
    chosen: dict[int, Variable] = {}
    for event in events:
        if event.op not in PLAIN + ATOMIC or not names.is_own(names.place(event)):
            continue
        nest = names.objects.containing(event.target)
        if not nest or nest[-1].kind == "other" or any(v.kind == "queue" for v in nest):
            continue
        is_shared = nest[0].root in global_roots or len(names.objects.visitors[event.target]) > 1
        is_consulted = nest[-1].kind == "number" and not names.place(event).has("for")
        is_consulted = is_consulted or event is last_access
        if is_shared and (event.op in WRITES or is_consulted or event.target in chosen):
            chosen.pop(event.target, None)
            chosen[event.target] = nest[-1]
    return chosen


class Machine:
    """跟着一件件事往前走，随时可以拍一张快照。"""

    def __init__(self, names: Names, events: list[Event]) -> None:
        self.names = names
        self.memory: dict[int, int] = {}
        self.holders: dict[int, int | None] = {
            event.target: None for event in events if event.op in TAKES_LOCK
        }
        self.has_company = False  # 已经有了第二个线程
        self.readers: list[tuple[int, int]] = []
        self.sleepers: set[int] = set()
        self.buffered: list[Event] = []  # 还没落地的写，text 是写下的值
        self.eventfds = {
            event.target: 0 for event in events if event.op in ("fd_write", "fd_empty", "epoll")
        }
        self.semaphores = {
            event.target: 0
            for event in events
            if event.op in SEMAPHORE and names.is_own(names.place(event))
        }

        nests = (names.objects.containing(target) for target in names.objects.visitors)
        touched = {nest[0].address for nest in nests if nest}
        in_use = [root for root in names.symbols.globals if root.address in touched]
        in_use.sort(key=lambda root: root.name != "uv__pool")
        has_pool = not names.scenario.is_program or names.scenario.workers > 0
        fields = [v for root in in_use for v in root.with_fields()] if has_pool else []
        watched = [(v, v.name.split(".")[-1]) for v in fields]
        self.queues = [v for v, name in watched if v.kind == "queue" and name in QUEUES]
        first_thread = next((i for i, event in enumerate(events) if event.op == "create"), 0)
        self.own = own_variables(names, events[first_thread:])
        self.written = {event.target for event in events[first_thread:] if event.op in WRITES}
        self.counters = [v for v, name in watched if v.kind == "number" and name in COUNTERS]
        self.counters += sorted(list(self.own.values())[-MAX_OWN:], key=lambda v: v.name)

    def apply(self, event: Event) -> None:
        self.memory.update(event.changes)
        if event.op in TAKES_LOCK:
            self.holders[event.target] = event.thread
            self.sleepers.discard(event.thread)
        elif event.op in DROPS_LOCK:
            self.holders[event.target] = None
        if event.op == "sleep":
            self.sleepers.add(event.thread)
        elif event.op == "create":
            self.has_company = True
        elif event.op == "signal":
            self.sleepers -= set(event.woken)
        elif event.op == "rdlock":
            self.readers.append((event.thread, event.target))
        elif event.op == "rdunlock" and (event.thread, event.target) in self.readers:
            self.readers.remove((event.thread, event.target))
        elif event.op in ("init", *SEMAPHORE) and event.target in self.semaphores:
            self.semaphores[event.target] = event.value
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

    def spell(self, event: Event, bits: int) -> str:
        """按照事件访问的那个变量的类型，写出一个值。"""
        if variable := self.names.variable(event.target):
            return str(self.value_of(variable, bits))
        return self.names.pointee(bits) if event.value == 8 and bits >> 16 else str(bits)

    def value_of(self, variable: Variable, bits: int) -> int | str:
        if variable.kind == "pointer":
            is_node = bits == variable.address and variable.type.type().name() == "uv__queue"
            return "节点自己" if is_node else self.names.pointee(bits)
        size = min(variable.size, 8)
        data = (bits % 2 ** (8 * size)).to_bytes(size, "little")
        encoding = variable.type.attributes.get("encoding", "")
        if "float" in encoding:
            return f"{struct.unpack('f' if size == 4 else 'd', data)[0]:g}"
        number = int.from_bytes(data, "little", signed="(signed" in encoding)
        enumerators = variable.type.children if variable.type.tag == "enumeration_type" else []
        return next((e.name() for e in enumerators if e.number("const_value") == number), number)

    def current(self, variable: Variable) -> int | str:
        return self.value_of(variable, self.read(variable.address, min(variable.size, 8)))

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
        counters = {variable.name: self.current(variable) for variable in self.counters}
        counters |= {self.names.field(sem): count for sem, count in self.semaphores.items()}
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
            readers=[(thread, self.names.field(lock)) for thread, lock in self.readers],
        )

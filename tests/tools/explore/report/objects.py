"""一次执行里，每个地址上是什么：全局变量，某次调用的局部变量，还是堆上的对象。

malloc 不知道类型，所以堆上的对象要看谁指着它：struct node* 指着的就是 node。
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from .dwarf import Entry
from .explorer import Event, Frame
from .symbols import Symbols, Variable, variable_at

# 局部变量的位置：从哪个寄存器算起，偏移多少，那里是不是只放着它的地址（变长数组）。
LOCATION = re.compile(r"DW_OP_(fbreg|breg\d+)[^:]*: (-?\d+)(; DW_OP_deref)?")
# x86-64 和 aarch64 的帧指针。
FRAME_POINTERS = re.compile(r"reg(6|29)\b")
# 比任何线程数都大。
SYNC_WEIGHT = 1000


def base_of(register: str, frame: Frame) -> int:
    if "call_frame_cfa" in register:
        return frame.top
    return frame.pointer if FRAME_POINTERS.search(register) else frame.bottom


def as_array(element: Entry) -> Entry:
    return Entry("array_type", {}, [Entry("subrange_type")], element)


class Objects:
    def __init__(self, symbols: Symbols, events: list[Event]) -> None:
        self.symbols = symbols
        self.memory: dict[int, int] = {}
        self.fixed = list(symbols.globals)  # 整次执行里都在同一个地方的
        self.frames: list[Frame] = []  # 还在栈上的帧
        self.locals: dict[int, Variable] = {}  # 栈上用到过的地址，属于哪个变量
        self.weights: dict[int, int] = {}  # 见 follow
        self.visitors: dict[int, set[int]] = {}  # 每个地址被哪些线程碰过
        self.blocks = {event.target: event for event in events if event.op == "allocate"}
        self.pointers: list[tuple[int, int, Variable | None]] = []  # 哪里指过哪一块
        self.nests: dict[int, list[Variable]] = {}

        changes: dict[int, int] = {}
        for event in events:
            self.follow(event, changes)
            changes = event.changes
            self.memory.update(changes)
        self.name_blocks()

    def variables_in(self, frame: Frame) -> Iterator[Variable]:
        function = self.symbols.function_at(frame.code)
        for entry in function.descendants():
            found = LOCATION.search(entry.attributes.get("location", ""))
            if not found or not entry.name():
                continue
            register = function.attributes["frame_base"] if found[1] == "fbreg" else found[1]
            variable = variable_at(base_of(register, frame) + int(found[2]), entry)
            if not found[3]:
                yield variable
            elif start := self.memory.get(variable.address):
                yield replace(variable, address=start, root=start, size=frame.top - start)

    def local_at(self, address: int) -> Variable | None:
        """变长数组不知道到哪里为止，所以取起点最近的。"""
        above = [frame for frame in self.frames if 0 < frame.top - address < 8 << 20]
        if not above:
            return None
        variables = self.variables_in(min(above, key=lambda frame: frame.top))
        fitting = [variable for variable in variables if variable.contains(address)]
        return max(fitting, key=lambda variable: variable.address) if fitting else None

    def follow(self, event: Event, changes: dict[int, int]) -> None:
        """changes 是这件事之前刚报告的内存。"""
        slots = list(changes)
        for frame in event.calls:
            self.frames = [
                old for old in self.frames if old.top <= frame.bottom or old.bottom >= frame.top
            ] + [frame]
            slots += [variable.address for variable in self.variables_in(frame)]
        for slot in slots:
            if self.memory.get(slot) in self.blocks:
                self.pointers.append((slot, self.memory[slot], self.local_at(slot)))

        if event.op == "locals":
            offsets = self.symbols.thread_locals.items()
            self.fixed += [variable_at(event.target + offset, entry) for offset, entry in offsets]
        visitors = self.visitors.setdefault(event.target, set())
        visitors.add(event.thread)
        # 栈上的位置会被反复使用，而名字只有一个：给同步对象，或者第二个线程碰到的那个变量。
        weight = len(visitors) - 1 + (0 if event.op in ("read", "write") else SYNC_WEIGHT)
        if weight > self.weights.get(event.target, -1):
            self.weights[event.target] = weight
            if local := self.local_at(event.target):
                self.locals[event.target] = local

    def typed_pointers(self, untyped: set[int]) -> dict[int, list[Variable]]:
        """指过这些块的指针，不在栈上的在前。void* 不算。"""
        found: dict[int, list[Variable]] = {}
        for slot, block, local in sorted(self.pointers, key=lambda entry: entry[2] is not None):
            root = (local or self.root_of(slot)) if block in untyped else None
            pointer = root.down_to(slot)[-1] if root else None
            if pointer and pointer.kind == "pointer" and pointer.type.type().size():
                if pointer.type.type().size() <= self.blocks[block].value:
                    found.setdefault(block, []).append(pointer)
        return found

    def name_blocks(self) -> None:
        """认出一批，它们里面的指针就又带出下一批。"""
        untyped, typed = set(self.blocks), []
        while found := self.typed_pointers(untyped):
            untyped -= found.keys()
            typed += [self.block_variable(block, found[block]) for block in found]
            self.fixed += typed[-len(found) :]
        totals, seen = Counter(variable.name for variable in typed), Counter[str]()
        del self.fixed[len(self.fixed) - len(typed) :]
        for variable in sorted(typed, key=lambda variable: variable.address):
            seen[variable.name] += 1
            suffix = f"#{seen[variable.name]}" if totals[variable.name] > 1 else ""
            self.fixed.append(replace(variable, name=variable.name + suffix))

    def block_variable(self, block: int, pointers: list[Variable]) -> Variable:
        """结构体用类型的名字，别的用指针的。第一个字段的指针也指着开头，所以取最大的类型。"""
        structs = [p for p in pointers if p.type.type().tag == "structure_type"]
        pointer = max(structs, key=lambda p: p.type.type().size()) if structs else pointers[0]
        type_, size = pointer.type.type(), self.blocks[block].value
        is_struct = bool(structs)
        name = pointer.type.type_name() if is_struct else pointer.name
        has_tail = is_struct and any(not member.type().size() for member in type_.children)
        if size >= 2 * type_.size() and not has_tail:
            return Variable(name, block, as_array(type_), size, block)
        return Variable(name if is_struct else "*" + name, block, type_, size, block)

    def root_of(self, address: int) -> Variable | None:
        return next((variable for variable in self.fixed if variable.contains(address)), None)

    def containing(self, address: int) -> list[Variable]:
        """包含这个地址的变量和字段，从外到里。"""
        if address not in self.nests:
            root = self.locals.get(address) or self.root_of(address)
            self.nests[address] = root.down_to(address) if root else []
        return self.nests[address]

    def locals_of(self, event: Event) -> list[Variable]:
        """执行结束时，这件事所在的那个函数的局部变量。"""
        function = self.symbols.function_at(event.frames[0]) if event.frames else None
        frames = [f for f in self.frames if self.symbols.function_at(f.code) is function]
        return list(self.variables_in(frames[-1])) if frames else []

    def allocation_of(self, address: int) -> Event | None:
        """这个地址在堆上的话，它是哪一次分配的。"""
        start = max((start for start in self.blocks if start <= address), default=None)
        if start is None or address - start > self.blocks[start].value:
            return None
        return self.blocks[start]

"""从调试信息里查出：一个地址是哪个变量的哪个字段，或者源码的哪一行。"""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from .dwarf import Entry, output_of, read_entries

# 线程池里只是一层层包装的字段，名字里略去：A.req.work_req.task.node 就叫 A.node。
WRAPPER_TYPES = {"uv__task", "uv__work", "uv_work_s"}
FIXED_LOCATION = re.compile(r"DW_OP_addr: (\w+)\)")
KINDS = {
    "pointer_type": "pointer",
    "base_type": "number",
    "enumeration_type": "number",
}


@dataclass(frozen=True)
class Variable:
    """一个变量、堆上的一个对象，或者它们的一个字段。"""

    name: str
    address: int
    type: Entry
    size: int
    root: int  # 最外层的地址

    @property
    def kind(self) -> str:
        """queue、pointer、number 或 other。"""
        return "queue" if self.type.name() == "uv__queue" else KINDS.get(self.type.tag, "other")

    def part(self, suffix: str, offset: int, type_: Entry) -> "Variable":
        """不知道长度的数组，一直算到末尾。"""
        name = (self.name + suffix).removeprefix("uv__pool.")
        size = type_.size() or self.size - offset
        return Variable(name, self.address + offset, type_, size, self.root)

    def fields(self) -> Iterator["Variable"]:
        if self.type.tag != "structure_type":
            return
        for member in self.type.children:
            is_nameless = member.type().name() in WRAPPER_TYPES or not member.name()
            suffix = "" if is_nameless else "." + member.name()
            if member.tag == "member" and "bit_size" not in member.attributes:
                yield self.part(suffix, member.number("data_member_location"), member.type())

    def down_to(self, address: int) -> list["Variable"]:
        """它自己，和包含这个地址的各层字段、元素。"""
        if self.type.tag == "array_type" and self.type.element().size():
            element = self.type.element()
            index = (address - self.address) // element.size()
            return [
                self,
                *self.part(f"[{index}]", index * element.size(), element).down_to(address),
            ]
        inner = next((field for field in self.fields() if field.contains(address)), None)
        return [self, *inner.down_to(address)] if inner else [self]

    def contains(self, address: int) -> bool:
        return 0 <= address - self.address < self.size

    def with_fields(self) -> Iterator["Variable"]:
        yield self
        for field in self.fields():
            yield from field.with_fields()


def variable_at(address: int, entry: Entry) -> Variable:
    return Variable(entry.name(), address, entry.type(), entry.type().size(), address)


@cache
def lines_of(file: str) -> list[str]:
    """#line 可以指向不存在的文件。"""
    path = Path(file)
    return path.read_text("utf-8-sig", errors="replace").split("\n") if path.is_file() else []


@dataclass(frozen=True)
class Place:
    file: str  # 从仓库的根目录打得开
    line: int
    function: str

    def __str__(self) -> str:
        return f"{os.path.basename(self.file)}:{self.line}" if self.line else ""

    def source(self) -> str:
        return "".join(lines_of(self.file)[self.line - 1 : self.line]).strip()

    def has(self, *keywords: str) -> bool:
        return bool(re.search(rf"\b({'|'.join(keywords)})\b", self.source()))


def openable(path: str) -> str:
    """仓库里的文件用相对路径，外面的用绝对路径。"""
    relative = os.path.relpath(path)
    return os.path.abspath(path) if relative.startswith("../") else relative


class Symbols:
    def __init__(self, program: str) -> None:
        self.program = program
        self.entries = read_entries(program)
        self.places: dict[int, Place] = {}
        self.subprograms = {
            entry.number("low_pc"): entry
            for entry in self.entries
            if entry.tag == "subprogram" and "low_pc" in entry.attributes
        }
        self.functions = {address: entry.name() for address, entry in self.subprograms.items()}
        self.globals = [
            variable_at(int(found[1], 16), entry)
            for entry in self.entries
            if (found := FIXED_LOCATION.search(entry.attributes.get("location", "")))
            and entry.tag == "variable"
            and entry.name()
        ]

    @cached_property
    def variables(self) -> list[Variable]:
        """全局变量和它们的字段。"""
        return [field for variable in self.globals for field in variable.with_fields()]

    @cached_property
    def thread_locals(self) -> dict[int, Entry]:
        """线程局部变量的偏移。调试信息里不一定有，所以看符号表；那里的名字可能带着前后缀。"""
        table = output_of("readelf", "--syms", "--wide", self.program)
        return {
            int(offset, 16): entry
            for offset, name in re.findall(r": (\w+) +\w+ TLS .* (\S+)", table)
            for entry in self.entries
            if entry.tag == "variable"
            and entry.name() in name.split(".")
            and "reg" not in entry.attributes.get("location", "")
        }

    def function_at(self, address: int) -> Entry:
        start = max((start for start in self.subprograms if start <= address), default=0)
        return self.subprograms.get(start, Entry("subprogram"))

    def load_places(self, return_addresses: Iterable[int]) -> None:
        wanted = sorted(set(return_addresses) - self.places.keys())
        if not wanted:
            return
        lines = output_of(
            "addr2line", "-f", "-e", self.program, *(hex(max(address - 1, 0)) for address in wanted)
        ).splitlines()
        for address, function, where in zip(wanted, lines[::2], lines[1::2]):
            found = re.match(r"(.*):([1-9]\d*)", where)
            self.places[address] = (
                Place(openable(found[1]), int(found[2]), function)
                if found
                else Place("", 0, function)
            )


@cache
def load_symbols(program: str, version: int) -> Symbols:
    return Symbols(program)


def symbols_of(program: str) -> Symbols:
    """同一个路径上的探索器可能重新构建过。"""
    return load_symbols(program, os.stat(program).st_mtime_ns)

"""从调试信息里查出：一个地址是哪个变量的哪个字段，或者源码的哪一行。"""

import os
import re
import subprocess
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache

# 只是一层层包装的字段，名字里略去：A.req.work_req.task.node 就叫 A.node。
WRAPPERS = {"task", "req", "work_req"}


@dataclass(frozen=True)
class Variable:
    """一个全局变量，或者它的一个字段。"""

    name: str
    address: int
    size: int
    kind: str  # queue、mutex、pointer、number 或 other
    root: int  # 所在的全局变量的地址


@dataclass(frozen=True)
class Place:
    file: str
    line: int
    function: str

    def __str__(self) -> str:
        return f"{os.path.basename(self.file)}:{self.line}" if self.line else ""

    @cache
    def source(self) -> str:
        if not self.line:
            return ""
        with open(self.file, encoding="utf-8", errors="replace") as file:
            return "".join(file.readlines()[self.line - 1 : self.line]).strip()


@dataclass
class Entry:
    """DWARF 里的一项。"""

    tag: str
    attributes: dict[str, str] = field(default_factory=dict)
    children: list["Entry"] = field(default_factory=list)

    def name(self) -> str:
        return self.attributes.get("name", "").split(": ")[-1]

    def number(self, attribute: str) -> int:
        return int(self.attributes.get(attribute, "0").strip("<>").split()[0], 0)


def output_of(*command: str) -> str:
    return subprocess.run(
        command,
        check=True,
        stdout=subprocess.PIPE,
        errors="replace",
        encoding="utf-8",
        env={**os.environ, "LC_ALL": "C"},
    ).stdout


def read_entries(program: str) -> dict[int, Entry]:
    entries: dict[int, Entry] = {}
    parents: list[Entry] = []
    pattern = r"^ <(\d+)><(\w+)>.*\(DW_TAG_(\w+)\)|^ +<\w+> +DW_AT_(\w+) *: (.*)"
    dump = output_of("readelf", "--debug-dump=info", program)
    for depth, offset, tag, attribute, value in re.findall(pattern, dump, re.MULTILINE):
        if attribute:
            parents[-1].attributes[attribute] = value
            continue
        entry = entries[int(offset, 16)] = Entry(tag)
        parents[int(depth) :] = [entry]
        if len(parents) > 1:
            parents[-2].children.append(entry)
    return entries


class Symbols:
    def __init__(self, program: str) -> None:
        self.program = program
        self.entries = read_entries(program)
        self.places: dict[int, Place] = {}
        self.nests: dict[int, list[Variable]] = {}
        self.functions = {
            entry.number("low_pc"): entry.name()
            for entry in self.entries.values()
            if entry.tag == "subprogram" and "low_pc" in entry.attributes
        }
        self.variables = [
            variable for entry in self.entries.values() for variable in self.variables_of(entry)
        ]

    def variables_of(self, entry: Entry) -> Iterator[Variable]:
        location = re.search(r"DW_OP_addr: (\w+)\)", entry.attributes.get("location", ""))
        if entry.tag == "variable" and location:
            address = int(location[1], 16)
            declaration = self.entries.get(entry.number("specification"), entry)
            yield from self.flatten(declaration.name(), address, address, self.type_of(declaration))

    def type_of(self, entry: Entry) -> Entry:
        """去掉 typedef、const 之类的外衣。pthread 的类型保持原样，不往里看。"""
        inner = self.entries.get(entry.number("type"), Entry("void"))
        is_alias = inner.tag in ("typedef", "const_type", "volatile_type", "atomic_type")
        is_opaque = re.fullmatch(r"pthread_(mutex|cond)_t|sem_t", inner.name())
        return self.type_of(inner) if is_alias and not is_opaque else inner

    def size_of(self, type_: Entry) -> int:
        if type_.tag == "array_type":
            bounds = type_.children[0]
            length = bounds.number("count") or bounds.number("upper_bound") + 1
            return length * self.size_of(self.type_of(type_))
        if type_.tag == "typedef":
            return self.size_of(self.type_of(type_))
        return type_.number("byte_size") or 8

    def flatten(self, name: str, address: int, root: int, type_: Entry) -> Iterator[Variable]:
        """先是变量自己，再是它的各个字段。"""
        kinds = {
            "uv__queue": "queue",
            "pthread_mutex_t": "mutex",
            "pointer_type": "pointer",
            "base_type": "number",
        }
        kind = kinds.get(type_.name(), kinds.get(type_.tag, "other"))
        size = self.size_of(type_)
        yield Variable(name.removeprefix("uv__pool."), address, size, kind, root)
        if type_.tag == "structure_type":
            for member in (child for child in type_.children if child.tag == "member"):
                suffix = "" if member.name() in WRAPPERS else "." + member.name()
                offset = member.number("data_member_location")
                yield from self.flatten(name + suffix, address + offset, root, self.type_of(member))
        elif type_.tag == "array_type":
            element = self.type_of(type_)
            for i, offset in enumerate(range(0, size, self.size_of(element))[:8]):
                yield from self.flatten(f"{name}[{i}]", address + offset, root, element)

    def containing(self, address: int) -> list[Variable]:
        """包含这个地址的变量和字段，从外到里。"""
        if address not in self.nests:
            self.nests[address] = [v for v in self.variables if 0 <= address - v.address < v.size]
        return self.nests[address]

    def load_places(self, return_addresses: Iterable[int]) -> None:
        wanted = sorted(set(return_addresses) - self.places.keys())
        if not wanted:
            return
        lines = output_of(
            "addr2line", "-f", "-e", self.program, *(hex(max(address - 1, 0)) for address in wanted)
        ).splitlines()
        for address, function, where in zip(wanted, lines[::2], lines[1::2]):
            found = re.match(r"(.*\.[ch]):(\d+)", where)
            self.places[address] = (
                Place(os.path.relpath(found[1]), int(found[2]), function)
                if found
                else Place("", 0, function)
            )


@cache
def symbols_of(program: str) -> Symbols:
    return Symbols(program)

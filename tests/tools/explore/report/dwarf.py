"""调试信息里的各项：变量、函数和类型。"""

import os
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field

ALIASES = ("typedef", "const_type", "volatile_type", "atomic_type", "restrict_type")
# 这些类型保持原样，不往里看。
OPAQUE = re.compile(r"pthread_\w*t|sem_t|(mtx|cnd|thrd|tss)_t|once_flag|FILE")


@dataclass(eq=False)
class Entry:
    tag: str
    attributes: dict[str, str] = field(default_factory=dict)
    children: list["Entry"] = field(default_factory=list)
    declared_type: "Entry | None" = None

    def name(self) -> str:
        return self.attributes.get("name", "").split(": ")[-1]

    def number(self, attribute: str) -> int:
        """没有这个属性，或者它不是常数（比如变长数组的长度），就是 0。"""
        found = re.match(r"<?(0x\w+|\d+)>?(?! byte block|\d)", self.attributes.get(attribute, ""))
        return int(found[1], 0) if found else 0

    def descendants(self) -> Iterator["Entry"]:
        for child in self.children:
            yield child
            yield from child.descendants()

    def type(self) -> "Entry":
        """它的类型，去掉 typedef、const 之类的外衣。"""
        inner = self.declared_type or Entry("void")
        is_alias = inner.tag in ALIASES and not OPAQUE.fullmatch(inner.name())
        return inner.type() if is_alias else inner

    def type_name(self) -> str:
        """源码里怎么称呼它的类型。"""
        inner = self.declared_type or Entry("void")
        return inner.name() or (inner.type_name() if inner.tag in ALIASES else "")

    def element(self) -> "Entry":
        """数组的元素的类型。多维数组是一项带着几个长度。"""
        if len(self.children) > 1:
            return Entry("array_type", {}, self.children[1:], self.declared_type)
        return self.type()

    def size(self) -> int:
        """类型的大小。不知道长度的数组是 0。"""
        if self.tag == "array_type":
            bounds = self.children[0]
            is_fixed = bounds.attributes.get("upper_bound", "").strip().isdecimal()
            length = bounds.number("upper_bound") + 1 if is_fixed else bounds.number("count")
            is_variable = bounds.attributes.get("count", "").startswith("<")
            return 0 if is_variable else length * self.element().size()
        if self.tag == "typedef":
            return self.type().size()
        return 8 if self.tag == "pointer_type" else self.number("byte_size")


def output_of(*command: str) -> str:
    environment = {**os.environ, "LC_ALL": "C"}
    return subprocess.check_output(command, errors="replace", encoding="utf-8", env=environment)


def read_entries(program: str) -> list[Entry]:
    entries: dict[int, Entry] = {}
    parents: list[Entry] = []
    pattern = r"^ <(\d+)><(\w+)>.*\(DW_TAG_(\w+)\)|^ +<\w+> +DW_AT_(\w+) *: (.*)"
    dump = output_of("readelf", "--debug-dump=info,loc", program)
    for depth, offset, tag, attribute, value in re.findall(pattern, dump, re.MULTILINE):
        if attribute:
            parents[-1].attributes[attribute] = value
            continue
        entry = entries[int(offset, 16)] = Entry(tag)
        parents[int(depth) :] = [entry]
        if len(parents) > 1:
            parents[-2].children.append(entry)
    # clang 给变长数组的位置是一张表，一段代码一行；取第一行就够了。
    lists = {
        int(at, 16): first for at, first in re.findall(r"(?m)^    (\w{8}) .*?(\(DW_OP.*)", dump)
    }
    for entry in entries.values():
        if "location list" in entry.attributes.get("location", ""):
            entry.attributes["location"] = lists.get(entry.number("location"), "")
        if "specification" in entry.attributes:  # 先有 extern 声明，名字和类型记在那里。
            entry.attributes = entries[entry.number("specification")].attributes | entry.attributes
        if "type" in entry.attributes:
            entry.declared_type = entries[entry.number("type")]
    return list(entries.values())

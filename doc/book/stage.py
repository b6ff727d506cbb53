"""一个阶段：它由哪些文件叠成，Doxygen 在其中找到了哪些定义。"""
import re
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from operator import attrgetter
from os import cpu_count
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from tests.tools import overlay

from . import csource, doxygen, faults
from .manuscript import read_text


@dataclass(frozen=True)
class Symbol:
    name: str
    kind: str  # Doxygen 的分类：function、define、struct、variable……
    stage: str
    file: str
    line: int
    url: str
    owner: str = ""  # 字段所在的结构体，或枚举常量所在的枚举
    is_private: bool = False  # 只在自己的 .c 文件里可见
    is_program: bool = False  # 属于演示或自成一体的程序，不在库里
    type: str = ""
    brief: str = ""

    @property
    def is_demo(self) -> bool:
        return self.file.startswith("demo")

    @property
    def is_tag(self) -> bool:
        return self.kind in ("struct", "union", "enum")

    @property
    def is_field(self) -> bool:
        return self.kind == "variable" and bool(self.owner)


@dataclass
class File:
    path: Path
    text: str
    page: str = ""  # Doxygen 给它的页面起的名字，不含 .html
    brief: str = ""


def words(element: Element, path: str) -> str:
    return "".join(text for found in element.findall(path) for text in found.itertext()).strip()


def description(element: Element) -> str:
    return words(element, "briefdescription") or words(element, "detaileddescription")


def brief(element: Element) -> str:
    return doxygen.rejoin("".join(description(element).partition("。")[:2]))


def location(element: Element) -> dict[str, str]:
    """路径里有中文时，Doxygen 1.9.4 给出的是绝对路径，所以自己去掉前缀。"""
    return {
        key: value.rpartition("/src/")[2]
        for key, value in element.findall("location")[0].attrib.items()
    }


def companions(stage: str) -> dict[str, Path]:
    """阶段的子目录里自成一体的程序。它们不参与叠加，但这一章要讲。"""
    folder, layered = Path("stages", stage), overlay.files_of(stage).values()
    return {
        str(path.relative_to(folder)): path
        for path in folder.glob("*/*.[ch]")
        if path not in layered and path.stem != "demo"
    }


class Stage:
    def __init__(self, name: str, scratch: Path) -> None:
        self.name = name
        self.number = int(self.name[:2])
        self.folder = scratch / self.name
        self.companions = companions(name)
        paths = overlay.files_of(name) | self.companions
        self.files = {name: File(path, read_text(path)) for name, path in sorted(paths.items())}
        # 正文里提到一个文件，用的是它的名字，或者它在阶段的目录里的路径。
        self.spellings = {"/".join(path.parts[2:]): name for name, path in paths.items()}
        self.spellings.update((name, name) for name in paths)
        self.symbols: dict[str, list[Symbol]] = defaultdict(list)
        # 函数在头文件的页面上也有一条，所以几个地址可以是同一个定义。
        self.by_url: dict[str, Symbol] = {}
        # 叫这个名字的变量、字段和参数，用过哪些类型。
        self.types: dict[str, set[str]] = defaultdict(set)

        doxygen.run(self.folder, {n: f.text for n, f in self.files.items()}, paths)
        index = ElementTree.parse(self.folder / "xml/index.xml")
        for entry in index.findall("compound"):
            if entry.get("kind") in ("file", "struct", "union"):
                xml = self.folder / f"xml/{entry.get('refid')}.xml"
                self._read_compound(ElementTree.parse(xml).getroot()[0])
        self.by_url = {url: self._defining(symbol) for url, symbol in self.by_url.items()}

    def source_url(self, name: str) -> str:
        return f"/{self.name}/{self.files[name].page}_source.html"

    def code_of(self, symbol: Symbol) -> str:
        return csource.definition_at(self.files[symbol.file].text, symbol.line)

    def definitions(self) -> list[Symbol]:
        return [symbol for found in self.symbols.values() for symbol in found]

    def is_program(self, file: str) -> bool:
        return file.startswith("demo") or file in self.companions

    def named(self, name: str) -> list[Symbol]:
        return self.symbols.get(name, [])

    def structs(self) -> list[Symbol]:
        """自己有一页的定义。"""
        found = (s for s in self.definitions() if "#" not in s.url)
        return [s for s in found if (self.folder / "html" / Path(s.url).name).exists()]

    def _defining(self, declared: Symbol) -> Symbol:
        """头文件里的一条声明，对应的定义。"""
        key = attrgetter("kind", "file", "owner")
        return next((s for s in self.named(declared.name) if key(s) == key(declared)), declared)

    def _read_compound(self, compound: Element) -> None:
        owner = ""
        if compound.get("kind") == "file":
            file = self.files[location(compound)["file"]]
            file.page = compound.attrib["id"]
            file.brief = doxygen.rejoin(words(compound, "briefdescription"))
            if not file.brief:  # 这时 Doxygen 会悄悄跳过整个文件。
                faults.report(f"{file.path}:1", "缺少 @file 和 @brief 注释")
        else:
            owner = words(compound, "compoundname")
            self._add(compound, owner, "")
        for member in compound.iter("memberdef"):
            self._read_member(member, owner)

    def _read_member(self, member: Element, owner: str) -> None:
        name = words(member, "name")
        symbol = self._add(member, name, owner)
        for value in member.findall("enumvalue"):
            self._add_constant(value, symbol)
        self.types[name].update(re.findall(r"\w+", words(member, "type")))
        for parameter in member.findall("param"):
            name = words(parameter, "declname") or words(parameter, "defname")
            self.types[name].update(re.findall(r"\w+", words(parameter, "type")))

    def _url(self, element: Element) -> str:
        page = element.attrib["id"]
        if element.tag == "compounddef":
            return f"/{self.name}/{page}.html"
        return f"/{self.name}/" + ".html#".join(page.rsplit("_1", 1))

    def _add_constant(self, value: Element, enum: Symbol) -> None:
        name = words(value, "name")
        # 由宏展开得到的常量没处写注释，就用它的值来说明。
        constant = replace(
            enum,
            name=name,
            kind="enumvalue",
            owner=enum.name,
            url=self._url(value),
            brief=doxygen.rejoin(description(value))
            or re.sub(r"(?<=\() | (?=\))", "", words(value, "initializer")),
        )
        self.symbols[name].append(constant)
        self.by_url[constant.url] = constant
        if name in re.findall(r"\w+", self.code_of(enum)):
            self._require_comment(value, constant)

    def _require_comment(self, element: Element, symbol: Symbol) -> None:
        has_name = re.fullmatch(csource.NAME, symbol.name)
        if has_name and not description(element):
            where = f"{self.files[symbol.file].path}:{symbol.line}"
            faults.report(where, f"{symbol.name} 缺少文档注释")

    def _add(self, element: Element, name: str, owner: str) -> Symbol:
        where = location(element)
        file = where.get("bodyfile", where["file"])
        is_exported = element.get("kind") in ("function", "variable")
        is_exported = is_exported and element.get("static") != "yes"
        symbol = Symbol(
            name,
            element.attrib["kind"],
            self.name,
            file,
            int(where.get("bodystart", where["line"])),
            self._url(element),
            owner,
            is_private=file.endswith(".c") and not owner and not is_exported,
            is_program=self.is_program(file),
            type=words(element, "type"),
            brief=brief(element),
        )
        self.by_url[symbol.url] = symbol
        if file == where["file"]:
            self.symbols[name].append(symbol)
            self._require_comment(element, symbol)
        return symbol


def load(scratch: Path) -> dict[str, Stage]:
    with ThreadPoolExecutor(cpu_count()) as pool:
        stages = pool.map(lambda folder: Stage(folder.name, scratch), overlay.stage_folders())
        return {stage.name: stage for stage in stages}

"""C 代码里的一个名字指的是哪个定义。宁可不加链接，也不指错。"""
import re
from collections import defaultdict

from . import csource
from .csource import NAME
from .stage import Stage, Symbol

DECLARATION = re.compile(
    rf"\b(?!return|else|goto|struct|union|enum|const\b)({NAME})\** (?:const )?"
    rf"(?=({NAME})(?:[,;)\[]| =))"
)
# 一个名字前面的代码以它们结尾，这个名字就是字段，或者结构体之类的标签。
BEFORE_MEMBER = (".", "->")
BEFORE_TAG = ("struct ", "union ", "enum ")

Types = dict[str, set[str]]  # 变量的名字 → 它可能的类型


def with_aliases(stage: Stage, types: set[str]) -> set[str]:
    """这些类型，加上它们是谁的 typedef。"""
    typedefs = [s for name in types for s in stage.named(name) if s.kind == "typedef"]
    return types.union(*(re.findall(NAME, typedef.type) for typedef in typedefs))


def owner_types(stage: Stage, before: str, variables: Types) -> set[str]:
    """before 以 . 或 -> 结尾；顺着 a->b.c 里每一步的类型，看它左边的东西可能是什么。"""
    if cast := re.search(rf"({NAME})\*\)\w+\)->$", before):
        return {cast[1]}
    if declared := re.search(rf"struct ({NAME}) {NAME} = {{(?:[^{{}}]*, )?\.$", before):
        return {declared[1]}
    chain = re.search(rf"({NAME})(?:\[[^\]]*\])?(?:\.|->)$", before)
    if not chain:  # f(x)->name 或 {.name = …}：从附近的名字里找类型。
        near = re.findall(NAME, before) if before.endswith("->") else variables
        return {t for n in near for t in (n, *variables.get(n, ()), *stage.types.get(n, ()))}
    further = before[: chain.start()]
    if further.endswith(BEFORE_MEMBER):
        fields = members(stage, chain[1], further, variables)
        return {word for field in fields for word in re.findall(NAME, field.type)}
    if chain[1] in variables:
        return variables[chain[1]]
    return stage.types.get(chain[1], set())


def members(stage: Stage, name: str, before: str, variables: Types) -> list[Symbol]:
    """跟在 before 后面的 name 可能是哪些字段。"""
    types = with_aliases(stage, owner_types(stage, before, variables))
    return [s for s in stage.named(name) if s.is_field and s.owner in types]


def same_namespace(symbols: list[Symbol], before: str) -> list[Symbol]:
    """struct uv__pool 和变量 uv__pool 是两样东西。正文里常省去 struct，所以只在有得选时才挑。"""
    return [s for s in symbols if s.is_tag == before.endswith(BEFORE_TAG)] or symbols


def local_names(code: str) -> set[str]:
    """代码里声明的参数和局部变量。"""
    inner = "\n".join(re.findall(r"^ +.*|\(.*", csource.without_comments(code), re.M))
    return {name for _, name in DECLARATION.findall(inner)}


def linker(stage: Stage, file: str, code: str) -> csource.Linker:
    """给 file 里的一段代码加链接。"""
    variables: Types = defaultdict(set)
    for type_name, name in DECLARATION.findall(csource.without_comments(code)):
        variables[name].add(type_name)
    local = local_names(code)

    def is_visible(symbol: Symbol) -> bool:
        """库看不到程序里的定义，哪怕它顶替了 libc 的函数；一个程序也看不到别人的 main。"""
        if symbol.file == file:
            return True
        if symbol.is_program and (symbol.name == "main" or not stage.is_program(file)):
            return False
        return not symbol.is_private

    def link(name: str, before: str) -> str | None:
        if name not in stage.symbols:
            return None
        if before.endswith(BEFORE_MEMBER):
            found = members(stage, name, before, variables)
            found = [s for s in found if s.file == file or s.file.endswith(".h")]
            return found[0].url if len(found) == 1 else None
        if name in local and not before.endswith(BEFORE_TAG):
            return None
        found = [s for s in stage.named(name) if not s.is_field and is_visible(s)]
        found = same_namespace(found, before)
        found.sort(key=lambda s: (s.file != file, s.is_program))
        return found[0].url if found else None

    return link


def highlight(stage: Stage, file: str, code: str) -> str:
    return csource.highlight(code, linker(stage, file, code))

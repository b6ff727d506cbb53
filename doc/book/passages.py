"""在读者的那份 libuv 源码里找出每条注解讲的是哪几行。只读，不构建。

版本之间行号和写法都会变，所以只靠函数名和标识符来找。源码先按空行切成段，注解再这样认领：

    post                    整个函数；函数之外的部分叫 top
    worker uv_cond_wait     其中第一个用到这个标识符、还没有被认领的段
    worker first .. last    连续的几段；省略一头，就是到函数的那一头为止
    a|b                     没有 a 就找 b，用于改过名的东西
    a&b                     同时用到 a 和 b 的段
    +name                   不影响认领，但这几段里要是没有它，就告诉读者

一条注解可以认领几处，用分号隔开。
"""
import re
import sys
from dataclasses import dataclass, field
from os.path import expanduser, isfile
from pathlib import Path

from .csource import COMMENT, NAME, STRING

WHOLE_FILES = ("src/threadpool.c", "src/unix/async.c")  # 逐行讲解的文件；别的只是摘录
VERSION_FILE = "include/uv/version.h"
FORMER_NAMES = {"src/unix/linux.c": "src/unix/epoll.c"}  # 1.44 里的名字
FUNCTION_HEAD = re.compile(rf"^\w.*\b({NAME})\((?:.*\n )*.*\) {{$", re.M)


@dataclass(frozen=True)
class Paragraph:
    lines: range  # 行号从 1 数起
    function: str
    names: frozenset[str]


@dataclass
class Passage:
    paragraphs: list[Paragraph] = field(default_factory=list)
    lacks: list[str] = field(default_factory=list)  # 注解讲到、这个版本却没有的名字


def paragraphs_of(text: str) -> list[Paragraph]:
    # 注释和字符串涂成 @：里面的词不算标识符，里面的空行也不分段。
    code = re.sub(f"{COMMENT}|{STRING}", lambda m: re.sub(r"[^\n]+|$", "@", m[0], flags=re.M), text)
    found, function = [], "top"
    for block in re.finditer(r"^.*\S.*(?:\n.*\S.*)*", code, re.M):
        if head := FUNCTION_HEAD.search(block[0]):
            function = head[1]
        first = code.count("\n", 0, block.start()) + 1
        found.append(
            Paragraph(
                range(first, first + block[0].count("\n") + 1),
                function,
                frozenset(re.findall(NAME, block[0])),
            )
        )
        if re.search(r"^}", block[0], re.M):
            function = "top"
    return found


def index_of(key: str, paragraphs: list[Paragraph]) -> int | None:
    for names in key.split("|"):
        for index, paragraph in enumerate(paragraphs):
            if paragraph.names.issuperset(names.split("&")):
                return index
    return None


class Source:
    """一个源文件，以及其中还没有被认领的段。"""

    def __init__(self, name: str, text: str) -> None:
        self.name, self.text = name, text
        self.paragraphs = paragraphs_of(text)
        self.unclaimed = list(self.paragraphs)

    def claim(self, address: str) -> Passage:
        passage = Passage()
        for words in map(str.split, address.split(";")):
            function, *keys = (word for word in words if word[0] != "+")
            found = self._find(function, keys)
            self.unclaimed = [p for p in self.unclaimed if p not in found]
            passage.paragraphs += found
            passage.lacks += [
                word[1:] for word in words if word[0] == "+" and index_of(word[1:], found) is None
            ]
        return passage

    def _find(self, function: str, keys: list[str]) -> list[Paragraph]:
        rest = [p for p in self.unclaimed if p.function in function.split("|")]
        first, last = (keys[0], keys[-1]) if keys else ("..", "..")
        start = 0 if first == ".." else index_of(first, rest)
        if start is None:
            return []
        rest = rest[start:]
        end = len(rest) if last == ".." else index_of(last, rest)
        return [] if end is None else rest[: end + 1]


class Copy:
    """libuv 的源码目录。给的是 Node 的源码目录，就用其中的 deps/uv。"""

    def __init__(self, path: str) -> None:
        self.root = Path(expanduser(path))
        if isfile(self.root / "deps/uv" / VERSION_FILE):
            self.root /= "deps/uv"
        for name in (*WHOLE_FILES, VERSION_FILE, "LICENSE"):
            if not isfile(self.root / name):
                sys.exit(
                    f"LIBUV={path} 不是 libuv 的源码目录：找不到 {self.root / name}。\n"
                    "请给出 libuv（1.44 或更新）或 Node 源码的最上层目录；压缩包要先解开，"
                    "装好的库和头文件里没有源码。\n怎样取得一份，见 doc/libuv-threadpool.md。"
                )
        self.licence = self.read("LICENSE")
        self.version = ".".join(
            re.findall(r"#define UV_VERSION_(?:MAJOR|MINOR|PATCH) +(\d+)", self.read(VERSION_FILE))
        )

    def read(self, name: str) -> str:
        try:
            return (self.root / name).read_text("utf-8-sig", "replace")
        except OSError as error:
            sys.exit(f"读不了 {self.root / name}：{error.strerror}")

    def source(self, name: str) -> Source:
        """这个版本里没有的文件当作空文件。"""
        for candidate in (name, FORMER_NAMES.get(name, name)):
            if isfile(self.root / candidate):
                return Source(candidate, self.read(candidate))
        return Source(name, "")

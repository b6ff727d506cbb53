"""读题目，并据此把源码挖空。

给一个阶段出题，只需要写 statements/阶段名.ini。每个空是其中的一节：

    [worker.c take_task]        这个阶段的一个文件，和其中的一个函数或宏
    todo = …                    留给读者的要求，可以有几行
    reread =                    该重读哪一节；冒号后面是多半因此失败的测试和场景。
        一节的标题: 名字 名字    失败的名字不在其中时，用第一行
    stub = …                    只用于宏：光是 abort() 编译不过时，用它来占位
"""

import re
from configparser import ConfigParser
from dataclasses import dataclass
from pathlib import Path

STATEMENTS = Path("tests/tools/exercise/statements")
UNWRITTEN = "/* 还没写 */"


@dataclass(frozen=True)
class Blank:
    file: str
    name: str
    todo: list[str]
    reread: dict[str, list[str]]
    stub: str

    def find(self, source: str) -> re.Match[str] | None:
        """它在 source 里的定义。head 是宏名和参数表，或者函数体之前的部分。"""
        macro = rf"(?P<head>#[ \t]*define[ \t]+{self.name}\(.*?\))(?:.*\\\n)*.*"
        function = rf"(?P<head>(?:\w[\w \t*]*)?\b{self.name}\s*\([^;{{]*\{{)(?s:.*?)^\}}"
        return re.search("^" + macro, source, re.M) or re.search("^" + function, source, re.M)

    def cut_from(self, source: str) -> str:
        definition = self.find(source)
        if definition is None:
            raise SystemExit(f"题目和源码对不上：{self.file} 里没有 {self.name}。")
        head = definition["head"]
        if head.startswith("#"):
            blank = f"/* {' '.join(self.todo)} */\n{head} {self.stub} {UNWRITTEN}"
        else:
            todo = "\n   * ".join(self.todo)
            blank = f"{head}\n  /* {todo} */\n  abort(); {UNWRITTEN}\n}}"
        return source[:definition.start()] + blank + source[definition.end():]


@dataclass(frozen=True)
class Exercise:
    stage: str
    blanks: list[Blank]

    @property
    def number(self) -> int:
        return int(self.stage[:2])

    @property
    def has_threads(self) -> bool:
        return self.number > 1

    @property
    def files(self) -> list[str]:
        return list(dict.fromkeys(blank.file for blank in self.blanks))

    @property
    def reference(self) -> Path:
        return Path("stages", self.stage)

    @property
    def chapter(self) -> Path:
        return self.reference / "README.md"

    @property
    def work(self) -> Path:
        return Path("work", self.stage)

    @property
    def out(self) -> Path:
        return Path("build/grade", self.stage)

    def command(self, verb: str) -> str:
        return f"make stage-{self.number} {verb}"

    def starter(self, file: str) -> str:
        source = (self.reference / file).read_text()
        for blank in self.blanks:
            if blank.file == file:
                source = blank.cut_from(source)
        if "#include <stdlib.h>" in source:
            return source
        return source.replace("#include <", "#include <stdlib.h>\n#include <", 1)


def load(stage: str) -> Exercise:
    parser = ConfigParser(interpolation=None)
    if not parser.read(STATEMENTS / f"{stage}.ini"):
        raise SystemExit(f"{stage} 没有练习：找不到 {STATEMENTS}/{stage}.ini。")
    blanks = []
    for title in parser.sections():
        section = parser[title]
        file, name = title.split()
        rows = [row.partition(":") for row in section["reread"].strip().split("\n")]
        blanks.append(Blank(file, name, section["todo"].strip().split("\n"),
                            {heading: checks.split() for heading, _, checks in rows},
                            section.get("stub", "abort()")))
    return Exercise(stage, blanks)


def load_all() -> list[Exercise]:
    return [load(path.stem) for path in sorted(STATEMENTS.glob("*.ini"))]

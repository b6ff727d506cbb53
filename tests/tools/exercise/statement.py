"""读题目，并据此把源码挖空。

给一个阶段出题，只需要写 statements/阶段名.ini。每个空是其中的一节：

    [worker.c take_task]        这个阶段的一个文件，和其中的一个函数或宏
    todo = …                    留给读者的要求，可以有几行
    reread =                    该重读哪一节；冒号后面是多半因此失败的测试和场景。
        一节的标题: 名字 名字    失败的名字不在其中时，用第一行
    stub = …                    只用于宏：光是 abort() 编译不过时，用它来占位

题目后来添了函数和测试的话，再加一节 [about]：

    added = 函数: 测试 测试     答案里没有这个函数，就不考这几条测试；可以写几行

别的练习，题目叫“章号-种类-v版本.ini”，只有一节 [about]。work/ 里的目录和它同名，所以题目一旦
改得让旧答案用不了，就要另起一个版本。

    files = …                   读者要写或者要改的文件
    hints = …                   一行一条提示
    moral = …                   通过之后说的话
    intro = …                   找错：使用者的报告。错误本身是同名的 .diff，他的程序在 symptoms/ 里
    title = …                   从空文件写起的：它在 doc/exercises.md 里的标题
    steps = 名字: 标题          从空文件写起的：一行一步。线程池的测试和场景以这个名字开头；
                                应用题的一步是 problems/ 里的一个小程序
"""

import re
from configparser import ConfigParser
from dataclasses import dataclass
from pathlib import Path

from tests.tools import overlay
from tests.tools.bugs import bugs

HOME = Path("tests/tools/exercise")
STATEMENTS, SYMPTOMS, PROBLEMS = HOME / "statements", HOME / "symptoms", HOME / "problems"
# KIND 的取值和它的叫法，按建议的顺序。
KINDS = {"": "填空", "debug": "找错", "problem": "应用题", "pool": "线程池"}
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
        return source[: definition.start()] + blank + source[definition.end() :]


@dataclass(frozen=True)
class Exercise:
    name: str
    blanks: list[Blank]
    about: dict[str, str]

    @property
    def kind(self) -> str:
        versioned = re.fullmatch(r"\d+-(\w+)-v\d+", self.name)
        return versioned[1] if versioned else ""

    @property
    def number(self) -> int:
        return int(self.name[:2])

    @property
    def reference(self) -> Path:
        return next(Path("stages").glob(f"{self.name[:2]}-*"))

    @property
    def stage(self) -> str:
        return self.reference.name

    @property
    def files(self) -> list[str]:
        if self.blanks:
            return list(dict.fromkeys(blank.file for blank in self.blanks))
        return self.about["files"].split()

    @property
    def handouts(self) -> dict[str, Path]:
        """随题目一起交给读者、却不算答案的文件，和它们的来源。"""
        if self.kind == "debug":
            return {"demo.c": SYMPTOMS / f"{self.stage}.c", "watchdog.h": SYMPTOMS / "watchdog.h"}
        if self.kind == "problem":
            header = PROBLEMS / Path(self.files[0]).with_suffix(".h")
            return {header.name: header}
        return {}

    @property
    def directions(self) -> str:
        if not self.steps:
            return "要求写在注释里。"
        first = "uv__post" if self.kind == "pool" else f"{min(self.handouts)} 里的函数"
        return f"题目在 doc/exercises.md 的“{self.about['title']}”里，先定义 {first}。"

    @property
    def steps(self) -> dict[str, str]:
        return dict(row.split(": ") for row in self.lines("steps"))

    @property
    def chapter(self) -> Path:
        return self.reference / "README.md"

    @property
    def work(self) -> Path:
        return Path("work", self.name)

    @property
    def out(self) -> Path:
        return Path("build/grade", self.name)

    def lines(self, key: str) -> list[str]:
        return self.about.get(key, "").strip().splitlines()

    def step_of(self, check: str) -> str:
        """一条测试或者一个场景属于哪一步；看不出来就算第一步。没有分步的练习，结果是空的。"""
        prefix = check.partition("_")[0]
        return prefix if prefix in self.steps else next(iter(self.steps), "")

    def program(self, step: str) -> Path:
        """应用题的这一步用哪个小程序来检查。"""
        return PROBLEMS / Path(self.files[0]).stem / f"{step}.c"

    def command(self, verb: str) -> str:
        stage = "" if self.kind == "pool" else f"stage-{self.number} "
        return f"make {stage}{verb}" + (f" KIND={self.kind}" if self.kind else "")

    def original(self, file: str) -> str:
        """书里的这个文件。"""
        own = self.reference / file
        return (own if own.exists() else overlay.files_of(self.stage)[file]).read_text()

    def starter(self, file: str) -> str:
        if self.steps:
            return ""
        source = self.original(file)
        if self.kind == "debug":
            patch = (STATEMENTS / f"{self.name}.diff").read_text()
            return bugs.apply(patch, self.original).get(file, source)
        for blank in self.blanks:
            if blank.file == file:
                source = blank.cut_from(source)
        if "#include <stdlib.h>" in source:
            return source
        return source.replace("#include <", "#include <stdlib.h>\n#include <", 1)


def load(path: Path) -> Exercise:
    parser = ConfigParser(interpolation=None)
    parser.read(path)
    about = dict(parser["about"]) if parser.has_section("about") else {}
    parser.remove_section("about")
    blanks = []
    for title in parser.sections():
        section = parser[title]
        file, name = title.split()
        rows = [row.partition(":") for row in section["reread"].strip().split("\n")]
        blanks.append(
            Blank(
                file,
                name,
                section["todo"].strip().split("\n"),
                {heading: checks.split() for heading, _, checks in rows},
                section.get("stub", "abort()"),
            )
        )
    return Exercise(path.stem, blanks, about)


def load_all() -> list[Exercise]:
    """按建议的顺序。"""
    exercises = map(load, STATEMENTS.glob("*.ini"))
    return sorted(exercises, key=lambda e: (e.number, list(KINDS).index(e.kind)))

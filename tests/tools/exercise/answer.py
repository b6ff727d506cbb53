"""读者的答案。work/ 里只有普通的 C 文件；这里只会新建它们，从不改写或删除。"""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

from tests.tools import overlay
from .statement import HOME, UNWRITTEN, Blank, Exercise

# 读者自己的线程池取代了书里的这些文件。
DISPLACED = ["cleanup.c", "init.c", "post.c", "slow_io.c", "worker.c", "wq.c"]


@dataclass(frozen=True)
class Place:
    file: str
    line: int


@dataclass(frozen=True)
class Answer:
    """答案在某一刻的内容。评分期间接着编辑，不影响这一次的结果。"""

    exercise: Exercise
    sources: dict[str, str]

    @property
    def layer(self) -> Path:
        return self.exercise.out / "layer"

    @property
    def excused_tests(self) -> list[str]:
        """题目后来添了一个函数，随之添了测试。照着以前的题目写的答案里没有它，就不考这几条。"""
        excused = []
        for row in self.exercise.about.get("added", "").splitlines():
            function, _, tests = row.partition(":")
            if not self.mentions(function):
                excused += tests.split()
        return excused

    def mentions(self, name: str) -> bool:
        return any(name in source for source in self.sources.values())

    def fingerprint(self) -> str:
        return hashlib.sha256(repr(self.sources).encode()).hexdigest()

    def as_compiled(self, file: str) -> str:
        source = with_angle_includes(self.sources[file])
        # 有的测试核对标准错误。原文件不写它，答案里写的就只是调试信息。
        if self.exercise.steps or "stderr" not in self.exercise.original(file):
            source = re.sub(r"\bstderr\b", "stdout", source)
        return f'#line 1 "{self.exercise.work / file}"\n{source}\n'

    def lay_out(self) -> None:
        """写成叠在阶段上的一层。#line 让编译器、sanitizer 和 gdb 说的都是 work/ 里的文件。"""
        files = {file: self.as_compiled(file) for file in self.sources}
        if self.exercise.kind == "pool":
            files |= dict.fromkeys(DISPLACED, (HOME / "pool/stand_in.c").read_text())
        overlay.write_layer(self.layer, files)

    def lines_of(self, blank: Blank) -> range:
        """这个空现在占哪几行。读者把它删了或者改了名，就是空的。"""
        source = self.sources[blank.file]
        found = blank.find(source)
        if found is None:
            return range(0)
        first = source.count("\n", 0, found.start()) + 1
        return range(first, first + found[0].count("\n") + 1)

    def text_at(self, place: Place) -> str:
        return "".join(self.sources[place.file].split("\n")[place.line - 1 : place.line]).strip()

    def is_unwritten(self, blank: Blank) -> bool:
        found = blank.find(self.sources[blank.file])
        placeholder = rf"(?m)^(?:[ \t]*|#.*)abort\(\).*{re.escape(UNWRITTEN)}"
        return bool(found and re.search(placeholder, found[0]))

    def places_in(self, text: str) -> list[Place]:
        """一段报告里提到的、答案里的位置。"""
        names = "|".join(map(re.escape, self.sources))
        pattern = rf"(?:{self.exercise.work}/|(?<![\w/.-]))({names}):(\d+)"
        return [Place(file, int(line)) for file, line in re.findall(pattern, text, re.A)]


def with_angle_includes(source: str) -> str:
    """头文件一律改用尖括号，才会按层去找。行号不变。"""
    return re.sub(r'(?m)^([ \t]*#[ \t]*include[ \t]*)"(.*?)"', r"\1<\2>", source)


def create(path: Path, text: str) -> bool:
    """文件不存在才写，返回写了没有。"""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("x") as file:
            file.write(text)
    except FileExistsError:
        return False
    return True


def missing_files(exercise: Exercise) -> list[str]:
    return [file for file in exercise.files if not (exercise.work / file).exists()]


def extra_files(exercise: Exercise) -> list[str]:
    present = {path.name for path in exercise.work.glob("[!.]*.[cChH]")}
    return sorted(present - {*exercise.files, *exercise.handouts})


def read(exercise: Exercise) -> Answer:
    return Answer(
        exercise,
        {
            file: (exercise.work / file).read_text("utf-8-sig", errors="replace")
            for file in exercise.files
        },
    )

"""检查练习本身：空白的答案不通过，参考答案通过，落在练习文件里的每个错误都不通过。

像读者那样敲 make 命令，不过是在仓库的一份副本里，所以碰不到你的 work/。
"""

import os
import re
import shutil
import subprocess
import sys
import tarfile
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Iterator

from tests.tools.bugs import bugs

from . import statement
from .statement import Exercise

Verdict = tuple[str, bool, str]  # 检查的是什么，是否成立，不成立时要看的输出


def make(*goals: str) -> tuple[bool, str]:
    environment = {k: v for k, v in os.environ.items() if k not in ("MAKEFLAGS", "MFLAGS", "ONLY")}
    done = subprocess.run(["make", *goals], env=environment, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, encoding="utf-8", errors="replace")
    return done.returncode == 0, done.stdout


def expect(title: str, exercise: Exercise, passes: bool, *words: str) -> Verdict:
    start = time.monotonic()
    passed, output = make(f"stage-{exercise.number}", "grade")
    return (f"{title}（{time.monotonic() - start:.0f} 秒）",
            passed == passes and all(word in output for word in words), output)


def write_answer(exercise: Exercise, changed: dict[str, str], is_windows: bool = False) -> None:
    for file in exercise.files:
        text = changed.get(file) or (exercise.reference / file).read_text()
        (exercise.work / file).write_text(text, "utf-8-sig" if is_windows else "utf-8",
                                          newline="\r\n" if is_windows else "\n")


def pointers_are_live(exercise: Exercise) -> Verdict:
    headings = re.findall(r"^#+ (.*)", exercise.chapter.read_text(), re.M)
    sources = "".join(path.read_text() for path in Path("tests").rglob("*.c"))
    checks = re.findall(r"^(?:TEST\w*|SCENARIO\w*)\(\s*(\w+)", sources, re.M)
    dead = [word for blank in exercise.blanks for heading, names in blank.reread.items()
            for word in [heading, *names] if word not in headings + checks]
    return "题目提到的小节、测试和场景都存在", not dead, f"找不到：{'、'.join(dead)}"


def work_is_kept(exercise: Exercise) -> Verdict:
    before = {path: path.read_bytes() for path in exercise.work.iterdir()}
    output = make(f"stage-{exercise.number}", "exercise")[1] + make("clean")[1]
    after = {path: path.read_bytes() for path in exercise.work.iterdir()}
    return "exercise 和 clean 都不动已有的答案", before == after, output


def released_answers(exercise: Exercise) -> Iterator[Verdict]:
    """用第一版的题目写成的答案，写完的和写了一半的，必须一直能评分。"""
    with tarfile.open(statement.STATEMENTS.with_name("released.tar.xz")) as archive:
        for state, passes, word in ("half", False, "还没写"), ("finished", True, "通过了"):
            files = {Path(member.name).name: file.read().decode() for member in archive
                     if member.name.startswith(f"{state}/{exercise.stage}/")
                     and (file := archive.extractfile(member))}
            if files:
                exercise.work.mkdir(parents=True, exist_ok=True)
                write_answer(exercise, files)
                yield expect(f"发布过的题目：{state}", exercise, passes, "✓ 编译", word)


def check(exercise: Exercise) -> Iterator[Verdict]:
    if os.environ.get("ONLY"):
        yield from released_answers(exercise)
        return
    yield pointers_are_live(exercise)
    yield expect("没有领取练习时，说明该怎么做", exercise, False, exercise.command("exercise"))
    make(f"stage-{exercise.number}", "exercise")
    yield expect("空白的答案能编译，但不通过", exercise, False, "✓ 编译", "还没写", "重读")

    write_answer(exercise, {}, is_windows=True)
    yield expect("参考答案通过，用 Windows 的格式保存也一样", exercise, True, "通过了")
    for bug in bugs.all_bugs():
        changed = bugs.patched_files(bug) if bug.stage == exercise.stage else {}
        if changed and set(changed) <= set(exercise.files):
            write_answer(exercise, changed)
            yield expect(f"{bug.name} 不通过", exercise, False, "✓ 编译", f"{exercise.work}/", "重读")
    yield from released_answers(exercise)
    yield work_is_kept(exercise)


def main(*stages: str) -> int:
    stages = stages or tuple(path.name for path in sorted(Path("stages").glob("[0-9][0-9]-*")))
    results = []
    with TemporaryDirectory(suffix=" 练习") as copy:
        shutil.copy("Makefile", copy)
        for folder in "stages", "tests", "doc":
            shutil.copytree(folder, Path(copy, folder))
        os.chdir(copy)
        for stage in stages:
            print(stage)
            for title, holds, output in check(statement.load(stage)):
                print(f"  ✓ {title}" if holds else f"  ✗ {title}\n{output}")
                results.append(holds)
    print(f"\n{sum(results)} passed, {results.count(False)} failed")
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

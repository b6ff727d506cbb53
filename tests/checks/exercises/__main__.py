"""检查练习本身：对的答案通过，错的不通过，评语说到点子上。

在仓库的一份副本里进行，所以碰不到你的 work/。几个练习同时检查；同一个练习的各份答案共用
目标文件，每次只重编改过的那一个。
"""

import io
import os
import re
import shutil
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Callable, Iterator, Sequence
from unittest.mock import patch

from tests.tools.bugs import bugs
from tests.tools.terminal import tally
from tests.tools.exercise import answer as answers, checks, programs, report, statement
from tests.tools.exercise.answer import DISPLACED, Answer
from tests.tools.exercise.statement import Exercise
from .variants import HERE, Variant, variants_of

Sources = dict[str, str]
Check = tuple[str, Callable[[], str]]  # 标题，和一个函数：不成立时，它返回要看的输出
ONLY = os.environ.pop("ONLY", "")


def says(command: str, succeeds: bool, words: Sequence[str], banned: Sequence[str] = ()) -> str:
    """像读者那样敲一条命令。"""
    status, output = programs.run(command.split())
    faults = [
        *(f"没有说“{word}”" for word in words if word not in output),
        *(f"不该说“{word}”" for word in [*banned, "Traceback"] if word in output),
        *[f"退出码是 {status}"] * ((status == 0) != succeeds),
    ]
    return "\n".join([*faults, output]) if faults else ""


def save(exercise: Exercise, sources: Sources) -> None:
    for file, text in sources.items():
        (exercise.work / file).parent.mkdir(parents=True, exist_ok=True)
        (exercise.work / file).write_text(text)


def graded(
    exercise: Exercise,
    sources: Sources,
    passes: bool,
    words: Sequence[str],
    banned: Sequence[str] = (),
) -> str:
    save(exercise, sources)
    return says(exercise.command("grade"), passes, words, banned)


def passes_tests(exercise: Exercise, sources: Sources) -> str:
    save(exercise, sources)
    answer = answers.read(exercise)
    answer.lay_out()
    programs.build_tests(answer)
    return str(checks.run_tests(answer) or "")


def is_refused(exercise: Exercise, sources: Sources) -> str:
    """只要一个结论时走的近路：不等探索器补讲经过，卡住的测试也少等一会儿。"""
    answer = Answer(exercise, sources)
    with redirect_stdout(io.StringIO()) as output, patch.object(checks, "WATCHDOG", 2):
        failure = checks.first_failure(answer)[1]
    is_told = failure and failure.is_verdict and "重读" in report.explain(answer, failure)
    return "" if is_told else f"{output.getvalue()}{failure or '通过了'}"


def check_variant(exercise: Exercise, base: Sources, variant: Variant) -> str:
    sources, words = variant.apply(exercise, base), variant.words("+")
    if variant.verdict == "✗" and not words:
        return is_refused(exercise, sources)
    return graded(exercise, sources, variant.verdict == "✓", words, variant.words("-"))


def pointers_are_live(exercise: Exercise) -> str:
    headings = re.findall(r"^#+ (.*)", exercise.chapter.read_text(), re.M)
    sources = "".join(path.read_text() for path in Path("tests").rglob("*.c"))
    names = re.findall(r"^(?:TEST\w*|SCENARIO\w*)\(\s*(?:\d+,\s*)?(\w+)", sources, re.M)
    wanted = [
        word
        for blank in exercise.blanks
        for heading, checked in blank.reread.items()
        for word in [heading, *checked]
    ]
    wanted += re.findall(r"SCENARIO=(\w+)", exercise.about.get("hints", ""))
    return "、".join(word for word in wanted if word not in headings + names)


def stored(exercise: Exercise) -> Sources:
    """用第 1 版的题目写成的答案。读者手里有这样的文件，所以它们永远不改。"""
    return {path.stem: path.read_text() for path in HERE.glob(f"stored/{exercise.name}/*.v1")}


def blanks_checks(exercise: Exercise, right: Sources) -> Iterator[Check]:
    grade = partial(graded, exercise)
    yield "空白的答案能编译，但不通过", partial(grade, {}, False, ["✓ 编译", "还没写", "重读"])
    yield "空文件：说明怎样拿回题目", partial(
        grade, {exercise.files[0]: "\n"}, False, ["是空的", exercise.command("exercise")]
    )
    windows = {file: "\ufeff" + text.replace("\n", "\r\n") for file, text in right.items()}
    if old := stored(exercise):
        excuse = ["不考后来添的测试"] if exercise.lines("added") else []
        yield "第 1 版的答案通过", partial(grade, right | old, True, excuse)
        as_layer = f"make stage-{exercise.number} LAYER={exercise.work}"
        yield "第 1 版的答案也能直接当作 LAYER", partial(says, as_layer, True, [])
        yield "参考答案通过测试，用 Windows 的格式保存也一样", partial(passes_tests, exercise, windows)
    else:
        yield "参考答案通过，用 Windows 的格式保存也一样", partial(grade, windows, True, ["通过了"])
    for bug in bugs.all_bugs():
        changed = bugs.patched_files(bug) if bug.stage == exercise.stage else {}
        if changed and set(changed) <= set(exercise.files):
            yield f"✗ {bug.name}", partial(is_refused, exercise, right | changed)


def debug_checks(exercise: Exercise, right: Sources) -> Iterator[Check]:
    yield "原样不通过，也不说出错在哪个函数", partial(
        graded, exercise, {}, False, ["✓ 编译", "✗", "HINT=1"], ["先检查", "没有结论"]
    )
    first, second, _ = exercise.lines("hints")
    yield "提示一次只给一条", partial(
        says, f"{exercise.command('exercise')} HINT=1", True, [first, "HINT=2"], [second]
    )
    # 改回去就是书里的代码，其余几道关在填空的参考答案上检查过了。
    yield "改回去就能通过测试", partial(passes_tests, exercise, right)


def pool_checks(exercise: Exercise, right: Sources) -> Iterator[Check]:
    yield "空文件：指出从哪里写起", partial(graded, exercise, {}, False, ["是空的", "uv__post"])
    joined = "".join(map(exercise.original, ["pool.c", *DISPLACED]))
    yield "✓ 书里的设计", partial(graded, exercise, {"pool.c": joined}, True, ["make plug"])
    yield "✓ 没有标记的设计", partial(graded, exercise, right, True, ["make plug"])


def checks_of(exercise: Exercise) -> Iterator[Check]:
    right = {
        file: (HERE / "pools/admission.c").read_text()
        if exercise.kind == "pool"
        else exercise.original(file)
        for file in exercise.files
    }
    yield "题目提到的小节、测试和场景都存在", partial(pointers_are_live, exercise)
    yield "没有领取时，说明该怎么做", partial(graded, exercise, {}, False, ["先运行"])
    yield "领取", partial(says, exercise.command("exercise"), True, ["已创建"])
    by_kind = {"": blanks_checks, "debug": debug_checks, "pool": pool_checks}
    yield from by_kind[exercise.kind](exercise, right)
    for variant in variants_of(exercise):
        yield (
            f"{variant.verdict} {variant.target}：{variant.title}",
            partial(check_variant, exercise, right, variant),
        )


def run_check(title: str, check: Callable[[], str]) -> bool:
    start = time.monotonic()
    try:
        fault = check()
    except (LookupError, programs.Unbuildable) as error:
        fault = str(error)
    mark = "失败" if fault else "成立"
    print(f"  {mark}  {title}（{time.monotonic() - start:.0f} 秒）\n{fault}".rstrip())
    return not fault


def check_exercise(exercise: Exercise) -> tuple[list[bool], str]:
    with redirect_stdout(io.StringIO()) as output:
        results = [
            run_check(*check)
            for check in checks_of(exercise)
            if ONLY in check[0] or check[0] == "领取"
        ]
    return results, output.getvalue()


def work_is_kept() -> str:
    before = {path: path.read_bytes() for path in Path("work").rglob("*.[ch]")}
    faults = [says(f"make exercise KIND={kind}", True, []) for kind in statement.KINDS]
    faults += [says("make grade", True, ["✓ 通过"]), says("make clean", True, [])]
    return "".join(faults + [str(path) for path in before if path.read_bytes() != before[path]])


def main(*stages: str) -> int:
    # 靠后的阶段费时，先开始。
    exercises = [e for e in statement.load_all()[::-1] if e.stage in stages or not stages]
    results = []
    with TemporaryDirectory(suffix=" 练习") as copy:
        shutil.copy("Makefile", copy)
        for folder in "stages", "tests", "doc":
            shutil.copytree(folder, Path(copy, folder))
        os.chdir(copy)
        # 卡住的测试多半不占 CPU，所以多开一个。
        with ProcessPoolExecutor(len(os.sched_getaffinity(0)) + 1) as pool:
            for exercise, (holds, output) in zip(exercises, pool.map(check_exercise, exercises)):
                print(f"{exercise.name}\n{output}", end="")
                results += holds
        if not ONLY:
            results.append(run_check("进度记下了；exercise 和 clean 都不动答案", work_is_kept))
    return tally(results)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

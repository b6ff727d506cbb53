"""检查练习本身：对的答案通过，错的不通过，评语说到点子上。

在仓库的一份副本里进行，所以碰不到你的 work/。几个练习同时检查；同一个练习的各份答案共用
目标文件，每次只重编改过的那一个。

ALL=1 试遍所有的变异，每份参考答案也都过完所有的关，要半个小时左右。改了评分的关卡之后做一次。
"""

import io
import os
import shutil
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.tools.exercise import programs, statement
from tests.tools.exercise.statement import Exercise
from tests.tools.terminal import tally
from .expectations import checks_of
from .reader import says

ONLY = os.environ.pop("ONLY", "")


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
            run_check(title, check)
            for title, check in checks_of(exercise)
            if ONLY in title or title == "领取"
        ]
    return results, output.getvalue()


def work_is_kept() -> str:
    faults = [says("make stage-1 exercise", True, [])]
    shutil.copy("stages/01-queue/queue.h", "work/01-queue")
    faults.append(says("make stage-1 grade", True, ["diff -uw"]))
    before = {path: path.read_bytes() for path in Path("work").rglob("*.[ch]")}
    faults += [says(f"make exercise KIND={kind}", True, []) for kind in statement.KINDS]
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

"""检查探索器自己：litmus.c 和 memory.c 的每个场景都得出正确的结论，各条命令也说该说的话。

    selftest.py 探索器
"""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from tests.tools.explore.report import explorer, finding, layout
from tests.tools.terminal import tally


def make(arguments: str, typed: str = "") -> tuple[bool, str]:
    done = subprocess.run(
        [os.environ["MAKE"], *arguments.split()],
        input=typed,
        close_fds=False,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    return done.returncode == 0, done.stdout


# 这些场景的故事里应当有的话。
TOLD = {
    "sb_relaxed": "是 0（新值还在别人的写缓冲里）",
    "negative": "从 -1 改成 -2",
    "abandoned": "lock_and_leave 结束时还拿着 mutex",
    "inserted_twice": "node 还在 wq 里，却又被插入一次",
    "print_forever": "死循环：主线程在 scenario_print_forever 里",
    "unknown_call": "调用了 getppid",
}


def check_litmus(program: str) -> Iterator[tuple[bool, str]]:
    for scenario in explorer.scenarios(program):
        found = finding.examine(scenario, explorer.Limits(preemptions=4))
        result, story = found.result, layout.finding(found)
        is_told = ("✗" in story) == result.is_bug and TOLD.get(scenario.name, "") in story
        yield is_told and scenario.summary.startswith(result.verdict + "："), scenario.summary


def check_own_scenario() -> Iterator[tuple[bool, str]]:
    """doc/explorer.md 里的例子，照着那里说的办法运行。"""
    [example] = re.findall(r"```c\n(.*?)```", Path("doc/explorer.md").read_text("utf-8"), re.DOTALL)
    path = Path("build/explore/check/my-own.c")
    path.write_text(example, "utf-8")
    yield "1 passed" in make(f"stage-4 explore SCENARIO={path}")[1], "读者自己的场景能运行"
    output = make(f"stage-4 explore SCENARIO={path} BUG=signal-if-empty")[1]
    yield "卡死了" in output and "my-own.c:" in output, "读者自己的场景能抓住错误"
    yield "chain" not in make("stage-4 explore SCENARIO=nothing")[1], "不点名时，它就不在场景之列"


def check_refusals() -> Iterator[tuple[bool, str]]:
    for arguments, words in [
        ("stage-3 explore BUDGET=100", "没有结论"),
        ("stage-3 explore PREEMPTIONS=many", "PREEMPTIONS 应当是"),
        ("stage-3 explore SCENARIO=nothing", "two_tasks"),
        ("stage-3 explore SCENARIO=work/nothing.c", "找不到场景文件"),
        ("stage-3 break BUG=nothing", "while-to-if"),
        ("stage-3 break BUG=no-cap", "stage-5"),
        ("stage-1 step", "还没有线程"),
    ]:
        succeeded, output = make(arguments)
        yield not succeeded and words in output, f"make {arguments} 失败，并提到“{words}”"


def check_step() -> Iterator[tuple[bool, str]]:
    step = "stage-3 step BUG=unlock-before-wait"
    [hint] = re.findall(r"依次选 ([\d ]+)", make(step, "h\n")[1])
    yield "卡死了" in make(step, hint)[1], "照着提示走，就走到错误"
    yield "卡死了" in make(step, f"２ x 1 u u {hint}")[1], "走错了可以撤销，输错了不要紧"
    step = "stage-6 step BUG=relaxed-check"
    [hint] = re.findall(r"依次选 ([\d ]+)", make(step, "h\n")[1])
    output = make(step, hint)[1]
    yield "store_and_send：progress = 1" in output and "卡死了" in output, "单步时能把值留在写缓冲里"
    yield "顺利走完" in make("stage-3 step", "\n" * 30)[1], "正确的代码一路回车就能走完"


def main(program: str) -> int:
    results = []
    for checks in check_litmus(program), check_own_scenario(), check_refusals(), check_step():
        for passed, promise in checks:
            print(f"  {'✓' if passed else '✗'} {promise}", flush=True)
            results.append(passed)
    return tally(results)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))

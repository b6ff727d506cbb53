"""检查探索器自己：litmus.c 的每个场景都得出正确的结论，各条命令也说该说的话。

    selftest.py 探索器
"""

import os
import re
import subprocess
import sys
from collections.abc import Iterator

from tests.tools.explore.report import commands, explorer


def make(arguments: str, typed: str = "") -> tuple[bool, str]:
    done = subprocess.run([os.environ["MAKE"], *arguments.split()], input=typed, close_fds=False,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8")
    return done.returncode == 0, done.stdout


def check_litmus(program: str) -> Iterator[tuple[bool, str]]:
    for scenario in explorer.scenarios(program):
        result = commands.search(scenario)
        is_told = result.verdict == "ok" or "✗" in commands.describe_failure(result)
        yield is_told and scenario.summary.startswith(result.verdict + "："), scenario.summary


def check_story(program: str) -> Iterator[tuple[bool, str]]:
    [scenario] = [each for each in explorer.scenarios(program) if each.name == "negative"]
    story = commands.describe_failure(commands.search(scenario))
    yield "从 -1 改成 -2" in story, "讲经过时，负数就写成负数"


def check_refusals() -> Iterator[tuple[bool, str]]:
    for arguments, words in [("stage-3 explore BUDGET=100", "没有结论"),
                             ("stage-3 explore PREEMPTIONS=many", "PREEMPTIONS 应当是"),
                             ("stage-3 explore SCENARIO=nothing", "two_tasks"),
                             ("stage-3 break BUG=nothing", "while-to-if"),
                             ("stage-3 break BUG=no-cap", "stage-5"),
                             ("stage-1 step", "还没有线程")]:
        succeeded, output = make(arguments)
        yield not succeeded and words in output, f"make {arguments} 失败，并提到“{words}”"


def check_step() -> Iterator[tuple[bool, str]]:
    step = "stage-3 step BUG=unlock-before-wait"
    [hint] = re.findall(r"依次选 ([\d ]+)", make(step, "h\n")[1])
    yield "卡死了" in make(step, hint)[1], "照着提示走，就走到错误"
    yield "卡死了" in make(step, f"２ x 1 u u {hint}")[1], "走错了可以撤销，输错了不要紧"
    yield "顺利走完" in make("stage-3 step", "\n" * 30)[1], "正确的代码一路回车就能走完"


def main(program: str) -> int:
    results = []
    for checks in check_litmus(program), check_story(program), check_refusals(), check_step():
        for passed, promise in checks:
            print(f"  {'✓' if passed else '✗'} {promise}", flush=True)
            results.append(passed)
    print(f"\n{results.count(True)} passed, {results.count(False)} failed")
    return int(False in results)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))

"""答案已知的场景和程序，探索器都得出正确的结论，也说了该说的话。"""

import os
import shlex
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tests.tools.explore.report import explorer, finding, hunt, layout, program
from tests.tools.explore.report.explorer import Limits, Scenario

Checks = Iterator[tuple[bool, str]]
PROGRAMS = Path("tests/checks/explorer/programs")
OUT = Path("build/explore/check")
# 用次数而不用时间来限制，结论才不取决于机器忙不忙。
LIMITS = Limits(runs=3000, seconds=600)
NO_VERDICT_LIMITS = replace(LIMITS, runs=10)

# 这些场景的经过里应当有的话。
TOLD = {
    "sb_relaxed": "是 0（新值还在别人的写缓冲里）",
    "negative": "从 -1 改成 -2",
    "abandoned": "lock_and_leave 结束时还拿着 mutex",
    "inserted_twice": "node 还在 wq 里，却又被插入一次",
    "print_forever": "死循环：主线程在 scenario_print_forever 里",
    "unknown_call": "调用了 getppid",
    "load_store": "这是竞态条件",
    "busy_flag": "把 handle.busy 从 1 改成 0",
}

# 七个经典的程序：错的写法怎样失败，最多用几个线程来试。
CLASSICS = {
    "account": ("assert", 50),
    "circular_buffer": ("deadlock", 10),
    "philosophers": ("deadlock", 7),
    "two_stage": ("assert", 130),
    "reordered_writes": ("assert", 20),
    "wrong_lock": ("assert", 8),
    "token_ring": ("assert", 20),
}


def check(scenario: Scenario, limits: Limits, verdict: str, words: str, title: str) -> Checks:
    found = finding.explain(hunt.search(scenario, limits, is_thorough=False))
    text = layout.finding(found)
    is_told = "".join(words.split()) in "".join(text.split())
    passed = found.result.verdict == verdict and is_told and ("✗" in text) == found.result.is_bug
    yield passed, title if passed else f"{title}\n{text}"


def check_litmus(litmus: str) -> Checks:
    for scenario in explorer.scenarios(litmus):
        verdict, words = scenario.summary.split("：")[0], TOLD.get(scenario.name, "")
        yield from check(scenario, Limits(preemptions=4), verdict, words, scenario.summary)


def build(name: str) -> Scenario:
    return program.build([PROGRAMS / f"{name}.c"], OUT / name, ["-D_GNU_SOURCE"])


def check_classics() -> Checks:
    for name, (failure, most) in CLASSICS.items():
        built = build(name)
        for arguments, limits, verdict in [
            (("3",), replace(LIMITS, runs=50_000), "ok"),
            (("3", "broken"), LIMITS, failure),
            ((str(most),), replace(LIMITS, runs=200), "budget"),
            ((str(most), "broken"), LIMITS, failure),
        ]:
            title = f"{verdict}：{name} {' '.join(arguments)}"
            yield from check(replace(built, arguments=arguments), limits, verdict, "", title)


def check_cases(name: str) -> Checks:
    """说是对的，就再真的运行一遍。"""
    native, scratch = OUT / f"{name}.native", OUT / "scratch.txt"
    compiler = shlex.split(os.environ["CC"])
    subprocess.run([*compiler, "-pthread", PROGRAMS / f"{name}.c", "-o", native], check=True)
    os.environ["SCRATCH"] = str(scratch)
    built = build(name)
    for line in subprocess.check_output([native], encoding="utf-8").splitlines():
        case, verdict, words = line.split("\t")
        limits = NO_VERDICT_LIMITS if verdict in ("budget", "long") else LIMITS
        scratch.write_text("1")
        yield from check(
            replace(built, arguments=(case,)), limits, verdict, words, f"{verdict}：{case}"
        )
        if case == "files":
            yield scratch.read_text() == "1", "探索不改写文件"
        if verdict in ("ok", "budget"):
            real = subprocess.run([native, case], stdout=subprocess.DEVNULL, timeout=60)
            yield real.returncode == 0, f"{case} 真的运行也不出错"


def check_all(litmus: str) -> Checks:
    yield from check_litmus(litmus)
    yield from check_classics()
    for name in "models", "loops", "process":
        yield from check_cases(name)

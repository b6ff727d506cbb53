"""真的运行答案：测试，以及带着 sanitizer 的测试。"""

import os
import re
from dataclasses import replace
from pathlib import Path

from tests.tools import runner
from tests.tools.runner import Result
from . import programs
from .answer import Answer, Place
from .failure import Evidence, Failure
from .logs import digest, innermost_place

# 一条测试最多几秒：不带 sanitizer 的，和带着的。
WATCHDOG, SANITIZED_WATCHDOG = 5, 20
# 有的测试会截走标准错误，所以让 sanitizer 改用标准输出。
# 两把锁的顺序不一致，未必真能死锁；能的话，探索器会找到。
SANITIZER_OPTIONS = {
    "ASAN_OPTIONS": "log_path=stdout",
    "UBSAN_OPTIONS": "log_path=stdout",
    "TSAN_OPTIONS": "log_path=stdout detect_deadlocks=0",
}
# 各种 sanitizer 的报告怎样开头。没有这些话却中途退出，就是它自己出了事。
SANITIZER_FINDINGS = {
    "ERROR: AddressSanitizer: ": "ASan 发现了内存错误",
    "ERROR: LeakSanitizer: ": "分配的内存都要释放",
    ": runtime error: ": "UBSan 发现了未定义行为",
    "WARNING: ThreadSanitizer: ": "TSan 发现了问题",
}


def without_aslr() -> list[str]:
    """较旧的 sanitizer 受不了新内核的地址随机化，能关就关。"""
    status, _ = programs.run(["setarch", "-R", "true"])
    return ["setarch", "-R"] if status == 0 else []


def stacks_file(program: Path) -> Path:
    return program.with_name("stacks")


def first_failed(answer: Answer, sanitizer: str, options: list[str]) -> Result | None:
    program = programs.test_program(answer, sanitizer)
    command = [str(program), "--fail-fast", *options]
    command += [f"--skip={name}" for name in answer.excused_tests]
    stacks_file(program).write_text("")
    results = runner.run(
        [*without_aslr(), *command] if sanitizer else command,
        os.environ.get("TEST_TIMEOUT") or (SANITIZED_WATCHDOG if sanitizer else WATCHDOG),
        STACKS=str(stacks_file(program)),
        **SANITIZER_OPTIONS,
    )
    return next((result for result in results if result.has_failed), None)


def threads_in_answer(answer: Answer, result: Result, state: str) -> list[Place]:
    """runtime/stacks.c 报出的、处于这种状态的线程，各停在答案的哪一行。"""
    program = programs.test_program(answer, "")
    places = []
    for row in stacks_file(program).read_text().splitlines():
        test, its_state, *frames = row.split()
        if (test, its_state) == (result.name, state):
            places += innermost_place(answer, program, frames)
    return places


def describe(answer: Answer, result: Result, sanitizer: str, places: list[Place]) -> Failure:
    details = digest(result.log)
    findings = [words for mark, words in SANITIZER_FINDINGS.items() if mark in result.log]
    during = f"当时正在运行的测试是“{result.promise}”。"
    if findings:
        evidence, headline, note = Evidence.SANITIZER, findings[0], during
    elif result.is_unmet:
        evidence, headline, note = Evidence.CHECK, result.promise, ""
    elif result.ending == "hung":
        evidence, headline, note = Evidence.HANG, result.promise, "卡住了，看门狗结束了这条测试。"
    elif sanitizer and result.ending != "aborted":
        evidence, headline, note = Evidence.NONE, "sanitizer 自己出了故障", during
    else:
        evidence, headline, note = Evidence.CRASH, "程序崩溃了，或者中途退出了", during
    command = f"gdb --args {programs.test_program(answer, sanitizer)} {result.name} {result.n}"
    return Failure(evidence, headline, f"{note}\n{details}".strip(), result.name, places, command)


def run_tests(answer: Answer, only: str = "") -> Failure | None:
    """测试程序要先构建好。"""
    try:
        result = first_failed(answer, "", [f"--only={only}"] if only else [])
    except runner.DidNotRun as error:
        return Failure(Evidence.NONE, "测试程序没能运行到底", digest(str(error)))
    if result is None:
        return None
    spinning = threads_in_answer(answer, result, "running")
    failure = describe(answer, result, "", spinning or threads_in_answer(answer, result, "stopped"))
    if spinning:
        note = "像是死循环：有线程一直在下面的位置运行，没有睡下。"
        return replace(failure, details=f"{failure.details}\n{note}")
    return failure


def sanitize(answer: Answer, sanitizer: str) -> Failure | None:
    """不带 sanitizer 时已经能编译、能运行了，所以这里编译不过或者启动不了，都不怪答案。"""
    try:
        programs.build_tests(answer, sanitizer)
        result = first_failed(answer, sanitizer, [])
    except (programs.Unbuildable, runner.DidNotRun) as error:
        return Failure(Evidence.NONE, "sanitizer 在这台机器上用不了", digest(str(error)))
    if result is None:
        return None
    stacks = re.split("#0 ", result.log)
    places = [place for stack in stacks for place in answer.places_in(stack)[:1]]
    return describe(answer, result, sanitizer, places)

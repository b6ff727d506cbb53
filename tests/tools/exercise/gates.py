"""评分的几道关：测试、探索器、两种 sanitizer。每一道给出它发现的失败，或者 None。"""

from collections.abc import Iterator
from dataclasses import replace

from . import programs
from .answer import Answer
from .exploring import BRIEF, explore
from .failure import Evidence, Failure
from .testing import run_tests, sanitize

# 通过之后要说的话，和发现的失败。
Gate = tuple[str, Failure | None]
# 失败的测试再运行这么多遍，看它是不是碰巧。
RERUNS = 5


def pool_steps(answer: Answer) -> Iterator[Failure | None]:
    failed_test = run_tests(answer)
    for step in answer.exercise.steps:
        is_failing = failed_test and answer.exercise.step_of(failed_test.name) == step
        yield failed_test if is_failing else explore(answer, step)


def problem_steps(answer: Answer) -> Iterator[Failure | None]:
    for step in answer.exercise.steps:
        failure = explore(answer, step)
        if failure is None or not failure.is_verdict:
            failure = run_tests(answer, only=step) or failure
        yield failure


def gates(answer: Answer) -> Iterator[Gate]:
    exercise = answer.exercise
    if exercise.steps:
        failures = pool_steps(answer) if exercise.kind == "pool" else problem_steps(answer)
        for number, (title, failure) in enumerate(zip(exercise.steps.values(), failures), 1):
            yield f"第 {number} 步：{title}", failure
    else:
        yield "测试", run_tests(answer)
        if programs.scenario_files(exercise):
            yield "探索器没有找到出错的交错", explore(answer)
    yield "没有发现内存错误和未定义行为（ASan、UBSan）", sanitize(answer, "address")
    if answer.mentions("atomic_thread_fence"):
        print("  TSan 不认识 atomic_thread_fence，会误报，所以没有运行它。")
    else:
        yield "没有发现数据竞争（TSan）", sanitize(answer, "thread")


def first_failure(answer: Answer) -> tuple[list[str], Failure | None]:
    """通过的各道关，和第一个失败。没有结论的那一关不挡路：后面的也许能找到确实的错误。"""
    answer.lay_out()
    if warnings := programs.build_tests(answer):
        print(warnings)
    print("✓ 编译")
    passed: list[str] = []
    doubt = None
    for title, failure in gates(answer):
        if failure is None:
            print(f"✓ {title}")
            passed.append(title)
        elif failure.is_verdict:
            return passed, failure
        doubt = doubt or failure
    return passed, doubt


def is_vague(answer: Answer, failure: Failure) -> bool:
    """只知道崩溃了或者卡住了；或者一项检查时而成立，时而不成立。"""
    if failure.evidence == Evidence.CHECK:
        return not all(run_tests(answer, only=failure.name) for _ in range(RERUNS))
    return failure.evidence in (Evidence.CRASH, Evidence.HANG)


def nearest_cause(answer: Answer, failure: Failure) -> Failure:
    """并发的错误撞上哪条测试，全凭运气。探索器要是也能找到错误，它讲的离起因更近。"""
    if not (programs.scenario_files(answer.exercise) and is_vague(answer, failure)):
        return failure
    found = explore(answer, answer.exercise.step_of(failure.name), BRIEF)
    if found is None or not found.is_verdict:
        return failure
    return replace(found, command=f"{found.command}\n真的运行时也出了错：{failure.command}")

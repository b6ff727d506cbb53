"""评分的几道关：测试、探索器、两种 sanitizer。每一道给出它发现的失败，或者 None。"""

import os
import re
import sys
from dataclasses import dataclass, field
from typing import Iterator

from tests.tools import runner
from tests.tools.explore.report.commands import FOUND_BUG

from . import programs
from .answer import Answer, Place
from .logs import digest, innermost_places
from .programs import run

# 单位都是秒：一条测试，带着 sanitizer 的一条测试，探索器这一关，替测试补讲经过。
WATCHDOG, SANITIZED_WATCHDOG, EXPLORING, STORYTELLING = 5, 20, 120, 10


@dataclass
class Failure:
    promise: str
    details: str
    name: str = ""  # 失败的测试或场景
    places: list[Place] = field(default_factory=list)  # 出事时，线程在答案的哪一行
    debug: str = ""  # 单独重现它的命令
    wants_story: bool = False  # 只知道出了错，不知道经过
    is_verdict: bool = True  # False：没能检查完，不说明答案有错


def run_tests(answer: Answer, sanitizer: str = "") -> Failure | None:
    program = programs.test_program(answer, sanitizer)
    # 较旧的 sanitizer 受不了新内核的地址随机化，能关就关。
    no_aslr = ["setarch", "-R"] if sanitizer and run(["setarch", "-R", "true"])[0] == 0 else []
    watchdog = os.environ.get("TEST_TIMEOUT") or (SANITIZED_WATCHDOG if sanitizer else WATCHDOG)
    # 有的测试会截走标准错误，所以让 sanitizer 改用标准输出。
    options = {f"{name}_OPTIONS": "log_path=stdout" for name in ("ASAN", "UBSAN", "TSAN")}
    skips = [f"--skip={name}" for name in answer.excused_tests]
    stacks = program.with_name("stacks")
    stacks.write_text("")
    try:
        command = [*no_aslr, str(program), "--fail-fast", *skips]
        results = runner.run(command, watchdog, STACKS=str(stacks), **options)
    except runner.DidNotRun as error:
        return Failure("测试程序没能运行到底", digest(str(error)), is_verdict=False)
    result = next((result for result in results if result.has_failed), None)
    if result is None:
        return None

    rows = [row.split() for row in stacks.read_text().splitlines()]
    stopped, spinning = (
        innermost_places(answer, program, [row[2:] for row in rows if row[:2] == [result.name, tag]])
        for tag in ("stopped", "running")
    )
    for stack in re.split(r"#0 ", result.log) if sanitizer else []:
        stopped += answer.places_in(stack)[:1]
    details = digest(result.log)
    if spinning:
        details += "\n像是死循环：有线程一直在下面的位置运行，没有睡下。"
    return Failure(
        "分配的内存都要释放" if "LeakSanitizer" in result.log else result.promise,
        details,
        result.name,
        spinning or stopped,
        f"gdb --args {program} {result.name} {result.n}",
        wants_story=not sanitizer and result.ending != "unmet",
    )


def sanitize(answer: Answer, sanitizer: str) -> Failure | None:
    programs.build_tests(answer, sanitizer)
    return run_tests(answer, sanitizer)


def search(answer: Answer, scenario: str, seconds: int) -> Failure | None:
    """scenario 是空的，就搜索所有场景。"""
    exercise = answer.exercise
    status, output = run(
        [
            sys.executable,
            "-B",
            "-m",
            "tests.tools.explore.report.commands",
            "explore",
            f"{exercise.stage}={programs.build_explorer(answer)}",
        ],
        seconds,
        SCENARIO=scenario,
    )
    if status == 0:
        return None
    failed = re.search(r"^  [✗?] (\w+).*\n\n((?s:.*))\n\n\d+ passed", output, re.M)
    if status != FOUND_BUG or failed is None:
        reason = failed[2].removeprefix("? 没有结论：") if failed else digest(output)
        return Failure("探索器没能检查完", reason, is_verdict=False)
    name, story = failed.groups()
    step = f"make stage-{exercise.number} step SCENARIO={name} LAYER={answer.layer}"
    if exercise.kind == "pool":
        step += " " + programs.assignment("SCENARIOS", programs.scenario_files(exercise))
    return Failure(
        f"探索器在场景 {name} 里找到了问题", story, name, answer.places_in(story.rpartition("✗")[2]), step
    )


def explore(answer: Answer, step: str = "", seconds: int = EXPLORING) -> Failure | None:
    """给了 step，就只搜索这一步的场景。"""
    source = "".join(path.read_text() for path in programs.scenario_files(answer.exercise))
    names = re.findall(rf"SCENARIO\(\s*({step}_\w+)", source) if step else [""]
    return next(filter(None, (search(answer, name, seconds) for name in names)), None)


def step_of(answer: Answer, failure: Failure) -> str:
    prefix = failure.name.partition("_")[0]
    return prefix if prefix in answer.exercise.steps else next(iter(answer.exercise.steps), "")


def story_behind(answer: Answer, failure: Failure) -> Failure | None:
    """探索器要是很快也能撞上错误，就有经过可讲。"""
    if not (failure.wants_story and programs.scenario_files(answer.exercise)):
        return None
    found = explore(answer, step_of(answer, failure), STORYTELLING)
    return found if found and found.is_verdict else None


def gates(answer: Answer) -> Iterator[tuple[str, Failure | None]]:
    """一道一道地过：通过之后要说的话，和发现的失败。测试程序要先构建好。"""
    failure = run_tests(answer)
    for number, (step, title) in enumerate(answer.exercise.steps.items(), 1):
        is_failing = failure and step_of(answer, failure) == step
        yield f"第 {number} 步：{title}", failure if is_failing else explore(answer, step)
    if not answer.exercise.steps:
        yield "测试", failure
        if programs.scenario_files(answer.exercise):
            yield "探索器没有找到出错的交错", explore(answer)
    yield "没有发现内存错误和未定义行为（ASan、UBSan）", sanitize(answer, "address")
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

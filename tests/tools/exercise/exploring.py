"""把答案交给探索器。"""

import os
import shlex
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from tests.tools.explore.report import explorer, finding, hunt, layout, program, settings
from tests.tools.explore.report.explorer import Limits, Scenario
from tests.tools.explore.report.story import Story
from . import programs
from .answer import Answer, Place
from .failure import Evidence, Failure
from .statement import PROBLEMS

# 书里的场景要搜完。设计随读者的练习搜不搜得完，和对错无关，所以每个场景只给这么多遍。
THOROUGH = Limits(preemptions=2, runs=5_000_000, seconds=120)
FREE_DESIGN = {
    "pool": Limits(preemptions=2, runs=2_000, seconds=120),
    "problem": Limits(preemptions=2, runs=20_000, seconds=120),
}
# 测试已经失败了，只是想知道经过。
BRIEF = Limits(preemptions=2, runs=30_000, seconds=5)
PROBLEM_FLAGS = [f"-I{PROBLEMS}", "-D_GNU_SOURCE"]


def scenarios_of(answer: Answer, step: str) -> list[Scenario]:
    """没有分步的练习，step 是空的。"""
    exercise = answer.exercise
    if exercise.kind == "problem":
        out = exercise.out / "explore" / step
        sources = [exercise.program(step), *(answer.layer / file for file in answer.sources)]
        built = program.build(sources, out, [*PROBLEM_FLAGS, "-w"], stage=exercise.stage)
        return [replace(built, name=built.file)]
    everything = explorer.scenarios(str(programs.build_explorer(answer)))
    return [scenario for scenario in everything if scenario.name.startswith(step)]


def step_command(answer: Answer, name: str) -> str:
    exercise = answer.exercise
    if exercise.kind == "problem":
        files = [exercise.program(name), *(exercise.work / file for file in exercise.files)]
        variables = {"FILE": programs.words(files), "CPPFLAGS": " ".join(PROBLEM_FLAGS)}
    else:
        variables = {"SCENARIO": name, "LAYER": str(answer.layer)}
    if exercise.kind == "pool":
        variables["SCENARIOS"] = programs.words(programs.scenario_files(exercise))
    assignments = [f"{key}={shlex.quote(value)}" for key, value in variables.items()]
    return " ".join([f"make stage-{exercise.number} step", *assignments])


def stops_in_answer(answer: Answer, story: Story) -> list[Place]:
    stops = [line.place for line in story.conclusion if line.place is not None]
    return [
        Place(str(Path(stop.file).relative_to(answer.exercise.work)), stop.line)
        for stop in stops
        if Path(stop.file).is_relative_to(answer.exercise.work)
    ]


def examine(answer: Answer, scenario: Scenario, limits: Limits) -> Failure | None:
    result = hunt.search(scenario, limits, is_thorough=not scenario.is_program)
    if result.verdict == "ok" or (result.verdict == "budget" and limits != THOROUGH):
        return None
    found = finding.explain(result, settings.wants_every_step())
    if found.story is None or not result.is_bug:
        return Failure(Evidence.NONE, "探索器没能检查完", layout.finding(found))

    if scenario.is_program:
        name, where = Path(scenario.file).stem, f"小程序 {scenario.file}"
    else:
        name, where = scenario.name, f"场景 {scenario.name}"
    return Failure(
        Evidence.STEPS,
        f"探索器在{where} 里找到了问题",
        layout.text(found.story),
        name,
        stops_in_answer(answer, found.story),
        step_command(answer, name),
    )


def explore(answer: Answer, step: str = "", limits: Limits = THOROUGH) -> Failure | None:
    """按顺序的第一个失败。答案已经编译通过了，所以探索器构建不出来或者异常退出，都不算结论。"""
    limits = FREE_DESIGN.get(answer.exercise.kind, limits)
    pool = ThreadPoolExecutor(len(os.sched_getaffinity(0)))
    try:
        searches = [
            pool.submit(examine, answer, scenario, limits)
            for scenario in scenarios_of(answer, step)
        ]
        return next(filter(None, (search.result() for search in searches)), None)
    except (programs.Unbuildable, program.CompileError, explorer.Derailed) as error:
        return Failure(Evidence.NONE, "探索器没能运行", str(error))
    finally:
        pool.shutdown(cancel_futures=True)

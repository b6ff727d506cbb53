"""make explore 和 make step 的入口。

    commands.py explore|step 阶段=探索器…   阶段的场景
    commands.py explore|step [阶段]         环境变量 FILE 给的程序

其余的设置也来自环境变量，见 settings.py。
"""

import os
import sys
import time
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.tools.terminal import run_main, setting, tally
from . import explorer, finding, hunt, layout, program, settings, step
from .explorer import Scenario, Schedule
from .hunt import Result

# 退出码。探索器自己没能运行时是 1。
FOUND_BUG, NO_VERDICT = 2, 3
# 搜索程序时，每隔几秒报告一次进展。
PROGRESS_SECONDS = 5


def exit_status(result: Result) -> int:
    if result.verdict == "ok":
        return 0
    return FOUND_BUG if result.is_bug else NO_VERDICT


def show(result: Result, stage: str) -> None:
    found = finding.explain(result, settings.wants_every_step())
    settings.save_result(found.story, stage)
    print(layout.finding(found) + "\n", end="")  # 一次写完，接给 head 也不会半路断掉。


def chosen_scenarios(path: str) -> list[Scenario]:
    everything = explorer.scenarios(path)
    name = setting("SCENARIO")
    chosen = [
        scenario
        for scenario in everything
        if name.replace("-", "_") in ("", scenario.name) or Path(name) == Path(scenario.file)
    ]
    if not chosen and name.endswith(".c"):
        advice = "写法见 doc/explorer.md。有 main 的程序请用 FILE=。"
        raise SystemExit(f"{name} 里没有用 SCENARIO 定义的场景；{advice}")
    if not chosen:
        menu = "".join(f"\n  {scenario.name:<18}{scenario.summary}" for scenario in everything)
        raise SystemExit(f"这个阶段没有名叫“{name}”的场景。可选的有：{menu}")
    return chosen


def without_repeats(programs: list[list[str]]) -> dict[str, list[Scenario]]:
    """各个阶段要搜的场景。用到的代码和前面某个阶段逐字节相同的，不再搜一遍。"""
    plan = {stage: chosen_scenarios(path) for stage, path in programs}
    if len(programs) == 1:
        return plan
    seen: set[str] = set()
    for stage, path in programs:
        digests = set(Path(path).with_name("digests").read_text("utf-8").splitlines())
        repeated = {line.split(" ", 1)[1] for line in digests & seen}
        plan[stage] = [scenario for scenario in plan[stage] if scenario.file not in repeated]
        seen |= digests
    return plan


def report(result: Result, stage: str) -> None:
    scenario = result.schedule.scenario
    print(
        f"  {layout.mark_of(result)} {scenario.name:<16}{result.runs:>8} 种交错"
        f"  抢占 ≤ {result.preemptions}  {scenario.summary}"
    )
    if result.verdict != "ok":
        print()
        show(result, stage)


def search_until_failure(programs: list[list[str]], pool: Executor) -> Iterator[Result]:
    plan = {
        stage: [pool.submit(hunt.search, scenario, settings.limits()) for scenario in scenarios]
        for stage, scenarios in without_repeats(programs).items()
    }
    for stage, path in programs:
        print(stage)
        if skipped := len(chosen_scenarios(path)) - len(plan[stage]):
            print(f"  = {skipped} 个场景用到的代码和前面的阶段逐字节相同，已经搜过了")
        for result in (future.result() for future in plan[stage]):
            report(result, stage)
            yield result
            if result.verdict != "ok":
                return


def search_stages(programs: list[list[str]]) -> int:
    pool = ThreadPoolExecutor(len(os.sched_getaffinity(0)))
    try:
        results = list(search_until_failure(programs, pool))
    finally:
        pool.shutdown(cancel_futures=True)
    passed = [result.verdict == "ok" for result in results]
    if all(passed):
        runs = sum(result.runs for result in results)
        print(f"\n一共试了 {runs} 种交错，没有发现问题。抢占更多的交错和别的场景不在其中。")
    tally(passed)
    return exit_status(results[-1])


def step_through(scenario: Scenario) -> None:
    """先很快地搜一遍：找到了错误，就有提示可给，也知道哪些读写该是调度点。"""
    limits = settings.limits(scenario.is_program)
    result = hunt.search(scenario, limits, is_thorough=not scenario.is_program)
    if result.is_bug:
        step.play(replace(result.schedule, choices=(), max_steps=0), result.schedule.choices)
    else:
        step.play(Schedule(scenario), None)


def search_program(scenario: Scenario, stage: str) -> int:
    limits, started, last_shown = settings.limits(is_program=True), time.monotonic(), 0

    def show_progress(so_far: Result) -> None:
        nonlocal last_shown
        seconds = int(time.monotonic() - started)
        if seconds >= last_shown + PROGRESS_SECONDS:
            last_shown = seconds
            tried = f"系统地试了 {so_far.runs} 种交错，随机地试了 {so_far.random_runs} 种"
            print(f"  {seconds}/{limits.seconds} 秒：{tried}……", file=sys.stderr)

    result = hunt.search(scenario, limits, show_progress)
    show(result, stage)
    return exit_status(result)


def examine_file(command: str, stage: str, layer: str) -> int:
    """编译的结果放在临时目录里，同时探索几个程序也互不妨碍。"""
    sources, inputs = settings.files("FILE"), settings.files("INPUT")
    Path("build/explore").mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir="build/explore") as folder:
        flags, arguments = settings.words("CPPFLAGS"), settings.words("ARGS")
        scenario = program.build(
            sources, Path(os.path.relpath(folder)), flags, arguments, stage, layer
        )
        scenario = replace(scenario, input=str(inputs[0]) if inputs else "")
        if command == "explore":
            return search_program(scenario, stage)
        step_through(scenario)
        return 0


def examine_stages(command: str, programs: list[list[str]]) -> int:
    if command == "explore":
        return search_stages(programs)
    # 点了名的场景，或者最新的那个阶段的第一个场景。
    chosen = chosen_scenarios(programs[0][1])
    step_through(next(scenario for scenario in chosen if scenario.file == chosen[-1].file))
    return 0


def main(command: str, *targets: str) -> int:
    if setting("FILE"):
        return examine_file(command, "".join(targets), os.environ.get("LAYER", ""))
    return examine_stages(command, [target.split("=", 1) for target in targets])


if __name__ == "__main__":
    run_main(main)

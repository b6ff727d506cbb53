"""make explore 和 make step 的入口。

    commands.py explore 阶段=探索器…   搜索各个阶段
    commands.py step 阶段=探索器       让读者来调度

其余的设置来自环境变量，见 doc/explorer.md。
"""

import os
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path

from tests.tools.terminal import number_setting, run_main, setting, tally
from . import explorer, step, story
from .explorer import Result, Scenario, Schedule
from .recording import Recording

# 退出码。探索器自己没能运行时是 1。
FOUND_BUG, NO_VERDICT = 2, 3


def wants_full_story() -> bool:
    return setting("FULL") not in ("", "0")


def search(scenario: Scenario) -> Result:
    return explorer.search(
        scenario,
        number_setting("PREEMPTIONS", 2, 20),
        number_setting("BUDGET", 5_000_000, 10**12),
    )


def chosen_scenarios(program: str) -> list[Scenario]:
    everything = explorer.scenarios(program)
    name = setting("SCENARIO")
    chosen = [
        scenario
        for scenario in everything
        if name.replace("-", "_") in ("", scenario.name) or Path(name) == Path(scenario.file)
    ]
    if not chosen and name.endswith(".c"):
        raise SystemExit(f"{name} 里没有用 SCENARIO 定义的场景；写法见 doc/explorer.md。")
    if not chosen:
        raise SystemExit(
            "\n".join(
                [f"这个阶段没有名叫“{name}”的场景。可选的有：", *(f"  {s.name:<18}{s.summary}" for s in everything)]
            )
        )
    return chosen


def record(schedule: Schedule) -> Recording:
    return Recording(schedule, explorer.replay(schedule))


def describe_failure(result: Result) -> str:
    if result.verdict == "budget":
        return (
            f"? 没有结论：场景 {result.schedule.scenario.name} 试了 {result.runs} 种交错，"
            f"还没有搜完抢占 {result.preemptions} 次的。请调大 BUDGET，或者调小 PREEMPTIONS。"
        )
    recording = record(result.schedule)
    return story.tell(recording, wants_full_story()) if result.is_bug else story.excuse(recording)


def without_repeats(programs: list[list[str]]) -> dict[str, list[Scenario]]:
    """各个阶段要搜的场景。用到的代码和前面某个阶段逐字节相同的，不再搜一遍。"""
    plan = {stage: chosen_scenarios(program) for stage, program in programs}
    seen: set[str] = set()
    for stage, program in programs if len(programs) > 1 else []:
        digests = set(Path(program).with_name("digests").read_text("utf-8").splitlines())
        repeated = {line.split(" ", 1)[1] for line in digests & seen}
        plan[stage] = [scenario for scenario in plan[stage] if scenario.file not in repeated]
        seen |= digests
    return plan


def report(result: Result) -> None:
    scenario = result.schedule.scenario
    mark = "✓" if result.verdict == "ok" else "✗" if result.is_bug else "?"
    print(
        f"  {mark} {scenario.name:<16}{result.runs:>8} 种交错"
        f"  抢占 ≤ {result.preemptions}  {scenario.summary}",
        flush=True,
    )
    if result.verdict != "ok":
        print("\n" + describe_failure(result))


def search_until_failure(programs: list[list[str]], pool: Executor) -> Iterator[Result]:
    plan = {
        stage: [pool.submit(search, scenario) for scenario in scenarios]
        for stage, scenarios in without_repeats(programs).items()
    }
    for stage, program in programs:
        print(stage)
        if skipped := len(chosen_scenarios(program)) - len(plan[stage]):
            print(f"  = {skipped} 个场景用到的代码和前面的阶段逐字节相同，已经搜过了")
        for result in (future.result() for future in plan[stage]):
            report(result)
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
        print(f"\n一共试了 {sum(result.runs for result in results)} 种交错，没有发现问题。" "抢占更多的交错和别的场景不在其中。")
    return tally(passed) and (FOUND_BUG if results[-1].is_bug else NO_VERDICT)


def one_scenario(program: str) -> tuple[Schedule, str | None]:
    """点了名的场景，或者最新的那个阶段的第一个场景；以及让它出错的选择，如果有的话。"""
    chosen = chosen_scenarios(program)
    newest = next(s for s in chosen if s.file == chosen[-1].file)
    result = search(newest)
    if not result.is_bug:
        return Schedule(newest), None
    return Schedule(newest, "", result.schedule.racy), result.schedule.choices


def main(command: str, *targets: str) -> int:
    programs = [target.split("=", 1) for target in targets]
    if command == "explore":
        return search_stages(programs)
    step.play(*one_scenario(programs[0][1]))
    return 0


if __name__ == "__main__":
    run_main(main)

"""调用 C 写的探索器，把它的输出读成对象。"""

import subprocess
from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class Scenario:
    program: str
    index: int
    file: str
    name: str
    workers: int
    summary: str


@dataclass(frozen=True)
class Schedule:
    """一种交错。有了它，就能把那次执行原样重放。"""

    scenario: Scenario
    choices: str = ""
    racy: tuple[int, ...] = ()  # 已知有竞争的地址：对它们的每次读写都是调度点


@dataclass(frozen=True)
class Result:
    verdict: str  # ok、budget，或者失败的种类
    runs: int
    preemptions: int
    schedule: Schedule

    @property
    def is_inconclusive(self) -> bool:
        """预算用完了，调用了没有替身的函数，或者超出了模型的范围。这不是代码的错。"""
        return self.verdict in ("budget", "unknown", "unsupported")

    @property
    def is_bug(self) -> bool:
        return self.verdict != "ok" and not self.is_inconclusive


@dataclass
class Event:
    """core/trace.c 写下的一行。"""

    thread: int
    op: str
    target: int
    value: int
    frames: tuple[int, ...]  # 返回地址，里层的在前
    text: str
    changes: dict[int, int] = field(default_factory=dict)  # 这件事改动了哪些字


# 追查数据竞争的后果时，最多容忍几个地址，每次最多执行几遍。
MAX_RACY = 24
CONSEQUENCE_BUDGET = 30_000


def call(program: str, *arguments: object) -> list[list[str]]:
    done = subprocess.run([program, *map(str, arguments)], stdout=subprocess.PIPE)
    if done.returncode != 0:
        raise SystemExit("探索器自己异常退出了，多半是被测代码写坏了它的内存。" "make test SANITIZE=address 也许能指出是哪一行。")
    return [line.split("\t", 5) for line in done.stdout.decode(errors="replace").split("\n")[:-1]]


def scenarios(program: str) -> list[Scenario]:
    return [
        Scenario(program, index, file, name, int(workers), summary)
        for index, (file, name, workers, summary) in enumerate(call(program))
    ]


def scenario_named(name: str, program: str) -> Scenario:
    for scenario in scenarios(program):
        if scenario.name == name:
            return scenario
    raise SystemExit(f"{program} 里没有场景 {name}。")


def replay(schedule: Schedule) -> list[Event]:
    scenario = schedule.scenario
    events = [Event(0, "begin", 0, 0, (), "")]
    for thread, op, target, value, frames, text in call(
        scenario.program, "replay", scenario.index, schedule.choices, *schedule.racy
    ):
        if op == "memory":
            events[-1].changes[int(target)] = int(value) % 2**64
        else:
            events.append(
                Event(
                    int(thread), op, int(target), int(value), tuple(map(int, frames.split())), text
                )
            )
    return events


def search_once(scenario: Scenario, bound: int, budget: int, racy: tuple[int, ...]) -> Result:
    [[verdict, runs, preemptions, choices]] = call(
        scenario.program, "search", scenario.index, bound, budget, *racy
    )
    return Result(verdict, int(runs), int(preemptions), Schedule(scenario, choices, racy))


def search(scenario: Scenario, bound: int, budget: int) -> Result:
    """搜索一个场景。遇到数据竞争就接着找它的后果；找不到，才报告竞争本身。"""
    first = result = search_once(scenario, bound, budget, ())
    runs = first.runs
    while result.verdict == "race" and len(result.schedule.racy) < MAX_RACY:
        racy = (*result.schedule.racy, replay(result.schedule)[-1].target)
        result = search_once(scenario, bound, CONSEQUENCE_BUDGET, racy)
        runs += result.runs
    has_consequence = result.is_bug and result.verdict != "race"
    return replace(result, runs=runs) if has_consequence else first

"""调用 C 写的探索器，把它的输出读成对象。"""

import json
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

# 一次执行最多走几步。场景都很短，走不完就是错；程序可以很长。
SCENARIO_STEPS, PROGRAM_STEPS = 2000, 100_000
ALL_FORKS, NO_FORKS = range(10**9), range(0)
UNLIMITED = 10**15


@dataclass(frozen=True)
class Scenario:
    """要探索的东西：一个场景，或者一个有 main 的程序。"""

    program: str  # 探索器的可执行文件
    index: int | None  # 第几个场景；程序是 None
    file: str
    name: str
    workers: int  # 线程池的大小；用不到线程池就是 0
    summary: str = ""
    arguments: tuple[str, ...] = ()
    input: str = ""  # 当作标准输入的文件

    @property
    def is_program(self) -> bool:
        return self.index is None


@dataclass(frozen=True)
class Schedule:
    """一种交错。有了它，就能把那次执行原样重放。"""

    scenario: Scenario
    choices: tuple[int, ...] = ()  # 每个岔口上选第几条路；用完之后总选第 0 条
    racy: tuple[int, ...] = ()  # 已知有竞争的地址：对它们的每次读写都是调度点
    seeks_overwrites: bool = False  # 丢失更新也算失败
    max_steps: int = 0  # 0 表示用上面的上限


@dataclass(frozen=True)
class Limits:
    preemptions: int = 2
    runs: int = 5_000_000  # 每一轮搜索最多执行几次
    seconds: int = 30
    effort: int = UNLIMITED  # 工作量。和时间不同，它每次都一样


@dataclass(frozen=True)
class Attempt:
    """一轮搜索的收获，见 core/hunt.c。"""

    verdict: str
    address: int
    preemptions: int
    runs: int
    endings: int
    long_runs: int
    threads: int
    is_cut_short: bool
    is_exhausted: bool
    stack: list[int]
    choices: list[int]


@dataclass(frozen=True)
class Frame:
    """一次函数调用在栈上的位置。"""

    code: int  # 函数里的某条指令
    top: int
    pointer: int
    bottom: int


@dataclass
class Event:
    """core/trace.c 写下的一件事。"""

    thread: int
    op: str
    target: int
    value: int
    frames: tuple[int, ...]  # 返回地址，里层的在前
    text: str
    changes: dict[int, int] = field(default_factory=dict)  # 这件事改动了哪些字
    calls: list[Frame] = field(default_factory=list)  # 到这件事为止，新报告的栈帧
    woken: list[int] = field(default_factory=list)  # 它唤醒了哪些线程


class Derailed(SystemExit):
    """探索器自己异常退出了。没有人接住它，就带着这句话结束。"""

    def __init__(self) -> None:
        advice = "用 -fsanitize=address 编译运行，也许能指出是哪一行。"
        super().__init__(f"探索器没能走下去，多半是被测代码写越界，弄坏了它的内存；{advice}")


def call(
    command: str, schedule: Schedule, limits: Limits, seed: int, forks: range
) -> Iterator[str]:
    """探索器输出的各行。设置的次序见 core/main.c。"""
    scenario = schedule.scenario
    if scenario.is_program:
        subject = ["main", scenario.input, Path(scenario.file).stem, *scenario.arguments]
    else:
        subject = [str(scenario.index)]
    max_steps = schedule.max_steps or (PROGRAM_STEPS if scenario.is_program else SCENARIO_STEPS)
    settings = [limits.preemptions, seed, limits.runs, limits.effort, limits.seconds, max_steps]
    settings += [int(schedule.seeks_overwrites), forks.start, forks.stop - 1]
    settings += [len(schedule.racy), *schedule.racy, len(schedule.choices), *schedule.choices]
    with subprocess.Popen(
        [scenario.program, command, *subject],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
    ) as process:
        assert process.stdin and process.stdout
        with process.stdin:
            process.stdin.write(" ".join(map(str, settings)))
        yield from process.stdout
    if process.returncode != 0:
        raise Derailed


def attempts(command: str, schedule: Schedule, limits: Limits, seed: int) -> Iterator[Attempt]:
    """做一轮 search 或 random。每秒给出一次进展，最后一个是结果。"""
    for line in call(command, schedule, limits, seed, NO_FORKS):
        yield Attempt(**json.loads(line))


def replay(schedule: Schedule, forks: range = ALL_FORKS) -> list[Event]:
    """forks 里的那些岔口，连同各个选项和此刻的状态一起记下。"""
    events = [Event(0, "begin", 0, 0, (), "")]
    calls: list[Frame] = []
    for line in call("replay", schedule, Limits(seconds=UNLIMITED), 0, forks):
        thread, op, target, value, frames, text = line.removesuffix("\n").split("\t", 5)
        if op == "memory":
            events[-1].changes[int(target)] = int(value) % 2**64
        elif op == "frame":
            calls.append(Frame(int(frames), int(target), int(value), int(text)))
        elif op == "rouse":
            events[-1].woken.append(int(value))
        else:
            stack = tuple(map(int, frames.split()))
            events.append(Event(int(thread), op, int(target), int(value), stack, text, {}, calls))
            calls = []
    return events


def scenarios(program: str) -> list[Scenario]:
    listing = subprocess.check_output([program], encoding="utf-8", errors="replace")
    rows = (line.split("\t", 3) for line in listing.splitlines())
    return [
        Scenario(program, index, file, name, int(workers), summary)
        for index, (file, name, workers, summary) in enumerate(rows)
    ]


def scenario_named(name: str, program: str) -> Scenario:
    for scenario in scenarios(program):
        if scenario.name == name:
            return scenario
    raise SystemExit(f"{program} 里没有场景 {name}。")

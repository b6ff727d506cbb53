"""运行负载程序，算出一个程序比另一个快几倍。"""
import os
import subprocess
import sys
from dataclasses import dataclass
from statistics import median

from .chart import Ratio

TIMEOUT_SECONDS = 120


@dataclass(frozen=True)
class Case:
    workload: str
    threads: int
    one_core: bool = False

    def __str__(self) -> str:
        name = f"{self.workload} · {self.threads}"
        return f"{name} 单核" if self.one_core else name


@dataclass(frozen=True)
class Run:
    cost: float  # 成绩，单位是微秒：有延迟就是延迟，否则是平均每个任务的用时
    cpu: float  # 每个任务的 CPU 微秒数


Runs = dict[str, list[Run]]  # 每个程序在各轮的成绩


def numbers_from(command: list[str], threads: int) -> list[int]:
    shown = f"UV_THREADPOOL_SIZE={threads} {' '.join(command)}"
    try:
        done = subprocess.run(
            command,
            env={**os.environ, "UV_THREADPOOL_SIZE": str(threads)},
            stdout=subprocess.PIPE,
            timeout=TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        sys.exit(f"\n{shown} 卡住了，{TIMEOUT_SECONDS} 秒还没结束。")
    if done.returncode != 0:
        sys.exit(f"\n{shown} 失败了，退出状态是 {done.returncode}。")
    return [int(word) for word in done.stdout.split()]


def run(program: str, case: Case, scale: int) -> Run:
    pin = ["taskset", "-c", str(min(os.sched_getaffinity(0)))] if case.one_core else []
    tasks, elapsed, cpu, latency = numbers_from(
        [*pin, program, case.workload, str(scale)], case.threads
    )
    # sparse 的用时由定时器决定，所以改比 CPU 时间。
    cost = latency or (cpu if case.workload == "sparse" else elapsed) / tasks
    return Run(cost / 1e3, cpu / tasks / 1e3)


def measure(plan: dict[Case, dict[str, str]], rounds: int, scale: int) -> dict[Case, Runs]:
    """plan 列出每种情形要比的程序。它们紧挨着运行，轮流打头，机器忽快忽慢就不会偏向谁。"""
    results: dict[Case, Runs] = {case: {name: [] for name in plan[case]} for case in plan}
    for turn in range(rounds):
        print(f"第 {turn + 1}/{rounds} 轮 ", end="", file=sys.stderr, flush=True)
        for case, programs in plan.items():
            names, first = list(programs), turn % len(programs)
            for name in names[first:] + names[:first]:
                results[case][name].append(run(programs[name], case, scale))
            print(".", end="", file=sys.stderr, flush=True)
        print(file=sys.stderr)
    return results


def speedup(runs: Runs, name: str, against: str = "") -> Ratio:
    """每一轮各自和 against 相比；不给出，就是排在最前面的程序。"""
    baseline = runs[against or next(iter(runs))]
    values = [theirs.cost / ours.cost for ours, theirs in zip(runs[name], baseline)]
    return Ratio(median(values), min(values), max(values))

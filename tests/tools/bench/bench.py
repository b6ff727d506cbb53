"""轮流运行各个库的负载程序，打印它们比 libuv 快几倍，再画成图。表格是 Markdown 的。

    bench.py libuv的版本 阶段=程序…

选项来自环境变量，见 doc/benchmarks.md。
"""
import os
import re
import subprocess
import sys
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from statistics import median

from tests.tools.terminal import number, number_setting, pad, run_main, setting, width
from . import chart, variants
from .measure import Case, Runs, measure, run, speedup

WORKLOADS = (
    "burst window multiloop pingpong file1 file64 small cpu blocking behind cancel sparse "
    "socket echo"
).split()
# 这两种要观察套接字，有了 uv_poll 才能运行。
FIRST_STAGE = {"socket": 12, "echo": 12}
POOL_SIZES = [4, 128]
DEFAULT_ROUNDS = 5
CHART = Path("build/bench/chart.svg")
ON_LIBUV = "build/bench/workloads-libuv"
ON_TBB = "build/bench/workloads-tbb"
TBB_CASES = [Case("window", 4), Case("small", 4)]
LIMIT = Case("limit", 4)


def can_run(stage: int, workload: str) -> bool:
    return stage >= FIRST_STAGE.get(workload, 0)


def print_table(title: str, head: list[str], rows: list[list[str]]) -> None:
    widths = [max(map(width, column)) for column in zip(head, *rows)]
    print(f"\n{title}\n")
    for row in [head, ["-" * room for room in widths], *rows]:
        print("|", *(f"{pad(cell, room)} |" for cell, room in zip(row, widths)))


def microseconds(runs: Runs, name: str) -> float:
    return median(run.cost for run in runs[name])


def report_speeds(results: dict[Case, Runs], stages: list[str], rounds: int) -> None:
    rows = []
    for case, runs in results.items():
        ratios = [str(speedup(runs, name)) if name in runs else "" for name in stages]
        rows.append([str(case), chart.rounded(microseconds(runs, "libuv")), *ratios])
    title = f"速度是 libuv 的几倍：{rounds} 轮的中位数（最小～最大），都是越大越好。"
    print_table(title, ["负载 · 线程", "libuv 微秒", *stages], rows)


def report_cpu(results: dict[Case, Runs], stages: list[str]) -> None:
    def cell(runs: Runs, name: str) -> str:
        return chart.rounded(median(run.cpu for run in runs[name])) if name in runs else ""

    names = ["libuv", *stages]
    rows = [[str(case), *(cell(runs, name) for name in names)] for case, runs in results.items()]
    print_table("每个任务用掉的 CPU 时间，微秒：", ["负载 · 线程", *names], rows)


def report_peers(results: dict[Case, Runs], ours: str, rounds: int) -> None:
    """和 oneTBB 比，也和不用线程池、只做计算的极限比。"""
    print()
    for case, runs in results.items():
        if "oneTBB" in runs:
            print(f"{case}：{ours}的速度是 oneTBB 的 {speedup(runs, ours, 'oneTBB')} 倍。")
    small = results.get(Case("small", 4))
    if small:
        limit = median(run(ON_LIBUV, LIMIT, 100).cost for _ in range(rounds))
        shares = "，".join(f"{name} {limit / microseconds(small, name):.0%}" for name in small)
        print(f"small · 4 的极限是每个任务 {limit:.2f} 微秒；各自达到：{shares}。")


def report_floors(rounds: int) -> None:
    futex, eventfd = (
        median(run(ON_LIBUV, Case(floor, 4), 100).cost for _ in range(rounds))
        for floor in ("futex", "eventfd")
    )
    print(f"两个线程互相唤醒一个来回：futex {futex:.1f} 微秒，eventfd {eventfd:.1f} 微秒。")


def draw(results: dict[Case, Runs], stages: list[str], version: str) -> None:
    rows = {
        str(case): {name: speedup(runs, name) for name in stages if name in runs}
        for case, runs in results.items()
    }
    CHART.write_text(chart.draw(f"速度是 libuv {version} 的几倍", stages, rows))
    print(f"图在 {CHART}。")


def compare_with_libuv(
    programs: dict[int, str], workloads: list[str], rounds: int, version: str
) -> None:
    """rounds 是 0，就只是很快地核对一遍。"""
    names = {stage: f"第 {stage} 阶段" for stage in programs}
    sizes = [number("THREADS", word, 1, 1024) for word in words("THREADS")] or POOL_SIZES
    plan: dict[Case, dict[str, str]] = {}
    for workload, threads in product(workloads, sizes):
        case = Case(workload, threads)
        plan[case] = {"libuv": ON_LIBUV}
        plan[case] |= {names[n]: path for n, path in programs.items() if can_run(n, workload)}
        if case in TBB_CASES and Path(ON_TBB).exists():
            plan[case]["oneTBB"] = ON_TBB
    results = measure(plan, rounds or 1, 100 if rounds else 5)
    print("每个请求都恰好回调了一次。")
    if rounds:
        stages = list(names.values())
        report_speeds(results, stages, rounds)
        report_cpu(results, stages)
        report_peers(results, stages[-1], rounds)
        report_floors(rounds)
        draw(results, stages, version)


def compare_variants(original: str, workloads: list[str], rounds: int) -> None:
    cases = [case for case in variants.CASES if case.workload in workloads]
    if not cases:
        sys.exit(f"VARIANTS=1 只测这几种：{'、'.join(map(str, variants.CASES))}。")
    results = measure(
        dict.fromkeys(cases, variants.programs(original)), rounds or 1, 50 if rounds else 5
    )
    if rounds:
        rows = [
            [name, *(chart.rounded(speedup(runs, name).middle) for runs in results.values())]
            for name in [variants.UNCHANGED, *variants.CHANGES]
        ]
        title = f"改动之后，速度是原来的几倍：{rounds} 轮的中位数。"
        print_table(title, ["改动", *map(str, cases)], rows)


def words(option: str) -> list[str]:
    return re.findall(r"[^\s,、]+", setting(option).lower())


def chosen_workloads(stage: int) -> list[str]:
    able = [name for name in WORKLOADS if can_run(stage, name)]
    for name in words("ONLY"):
        if name not in able:
            sys.exit(f"第 {stage} 阶段没有 {name} 这种负载；可选的有 {'、'.join(able)}。")
    return [name for name in able if name in (words("ONLY") or able)]


def start_busy_process(stack: ExitStack) -> None:
    """它一直空转，直到被我们结束；万一我们先没了，它也会自己停下。"""
    spin = f"import os\nwhile os.getppid() == {os.getpid()}: sum(range(10 ** 6))"
    stack.callback(stack.enter_context(subprocess.Popen([sys.executable, "-c", spin])).kill)


def main(version: str, *ours: str) -> None:
    programs = {int(stage): path for stage, path in (pair.split("=") for pair in ours)}
    workloads, busy = chosen_workloads(max(programs)), number_setting("BUSY", 0, 64)
    is_quick = number_setting("QUICK", 0, 1)
    rounds = 0 if is_quick else number_setting("ROUNDS", 0, 1000) or DEFAULT_ROUNDS
    if is_quick:
        for name in variants.CHANGES:
            variants.write_layer(name)  # 顺便核对：这些改动还对得上源码。

    cores = len(os.sched_getaffinity(0))
    print(f"libuv {version}，{cores} 个核，{busy} 个陪跑的忙进程", flush=True)
    with ExitStack() as stack:
        for _ in range(busy):
            start_busy_process(stack)
        if not number_setting("VARIANTS", 0, 1):
            compare_with_libuv(programs, workloads, rounds, version)
        elif 11 in programs:
            compare_variants(programs[11], workloads, rounds)
        else:
            sys.exit("VARIANTS=1 改的是第 11 阶段：make stage-11 bench VARIANTS=1。")


if __name__ == "__main__":
    run_main(main)

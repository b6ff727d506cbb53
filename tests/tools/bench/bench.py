"""轮流运行各个库的负载程序，打印它们和 libuv 的比值，再画成图。

    bench.py libuv的版本 阶段=程序…

选项来自环境变量：ONLY 挑选负载，ROUNDS 是轮数，BUSY 是陪跑的忙进程数，QUICK 只核对回调、不报成绩。
"""
import os
import re
import subprocess
import sys
import unicodedata
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from . import chart

WORKLOADS = ["burst", "window", "multiloop", "pingpong", "cpu", "blocking", "cancel", "sparse"]
POOL_SIZES = [4, 128]
DEFAULT_ROUNDS = 5
TIMEOUT_SECONDS = 120
OUT = Path("build/bench")


@dataclass
class Run:
    rate: float  # 每秒的任务数
    cpu: float  # 每个任务的 CPU 微秒数


Case = tuple[str, int]  # 负载和线程数
Runs = dict[str, list[Run]]  # 每个库在各轮的成绩


def numbers_from(command: list[str], threads: int = 4) -> list[int]:
    shown = f"UV_THREADPOOL_SIZE={threads} {' '.join(command)}"
    try:
        done = subprocess.run(command, env={**os.environ, "UV_THREADPOOL_SIZE": str(threads)},
                              stdout=subprocess.PIPE, timeout=TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        sys.exit(f"\n{shown} 卡住了，{TIMEOUT_SECONDS} 秒还没结束。")
    if done.returncode != 0:
        sys.exit(f"\n{shown} 失败了，退出状态是 {done.returncode}。")
    return [int(word) for word in done.stdout.split()]


def measure(programs: dict[str, str], cases: list[Case], rounds: int,
            scale: int) -> dict[Case, Runs]:
    """要比较的几次运行紧挨着，而且轮流打头，机器忽快忽慢就不会偏向谁。"""
    names = list(programs)
    results: dict[Case, Runs] = {case: {name: [] for name in names} for case in cases}
    for turn in range(rounds):
        print(f"第 {turn + 1}/{rounds} 轮 ", end="", file=sys.stderr, flush=True)
        first = turn % len(names)
        for workload, threads in cases:
            for name in names[first:] + names[:first]:
                tasks, elapsed, cpu = numbers_from([programs[name], workload, str(scale)], threads)
                results[workload, threads][name].append(
                    Run(tasks / elapsed * 1e9, cpu / tasks / 1e3))
            print(".", end="", file=sys.stderr, flush=True)
        print(file=sys.stderr)
    return results


def ratio(workload: str, runs: Runs, name: str) -> chart.Ratio:
    """同一轮里和 libuv 相比。sparse 的吞吐量由定时器决定，所以改比 CPU 时间。"""
    values = [ours.cpu / theirs.cpu if workload == "sparse" else ours.rate / theirs.rate
              for ours, theirs in zip(runs[name], runs["libuv"])]
    return chart.Ratio(median(values), min(values), max(values))


def print_table(rows: list[list[str]]) -> None:
    def width(text: str) -> int:
        return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text)

    widths = [max(map(width, column)) for column in zip(*rows)]
    for row in rows:
        print("  ".join(cell + " " * (room - width(cell))
                        for cell, room in zip(row, widths)).rstrip())


def report(results: dict[Case, Runs], stages: list[str], rounds: int) -> None:
    print(f"\n吞吐量是 libuv 的几倍：{rounds} 轮的中位数（最小～最大）。sparse 比的是 CPU 时间，越小越好。")
    print_table([["负载", "线程", "libuv 任务/秒", *stages]] + [
        [workload, str(threads), f"{median(run.rate for run in runs['libuv']):,.0f}",
         *(str(ratio(workload, runs, name)) for name in stages)]
        for (workload, threads), runs in results.items()])

    print("\n每个任务用掉的 CPU 时间，微秒：")
    print_table([["负载", "线程", "libuv", *stages]] + [
        [workload, str(threads),
         *(chart.rounded(median(run.cpu for run in own)) for own in runs.values())]
        for (workload, threads), runs in results.items()])

    floors = [numbers_from([str(OUT / "floors")]) for _ in range(rounds)]
    futex, eventfd = (median(column) / 1e3 for column in zip(*floors))
    print(f"\n两个线程互相唤醒一个来回：futex {futex:.1f} 微秒，eventfd {eventfd:.1f} 微秒。")


def draw(results: dict[Case, Runs], stages: list[str], version: str) -> None:
    rows = {f"{workload} · {threads}": [ratio(workload, runs, name) for name in stages]
            for (workload, threads), runs in results.items()}
    svg = chart.draw(f"libuv {version} 的几倍（sparse 是 CPU 时间，其余是吞吐量）", stages, rows)
    (OUT / "chart.svg").write_text(svg)
    print(f"图在 {OUT / 'chart.svg'}。")


def chosen_workloads() -> list[str]:
    chosen = re.findall(r"[^\s,，、]+", os.environ.get("ONLY", "").lower())
    for name in chosen:
        if name not in WORKLOADS:
            sys.exit(f"没有 {name} 这种负载；可选的有 {'、'.join(WORKLOADS)}。")
    return [name for name in WORKLOADS if name in chosen or not chosen]


def number_option(name: str, most: int) -> int:
    text = os.environ.get(name, "").strip() or "0"
    if not text.isdecimal() or int(text) > most:
        sys.exit(f"{name} 应当是 0 到 {most} 的整数，而不是“{text}”。")
    return int(text)


def start_busy_process(stack: ExitStack) -> None:
    """它一直空转，直到被我们结束；万一我们先没了，它也会自己停下。"""
    spin = f"import os\nwhile os.getppid() == {os.getpid()}: sum(range(10 ** 6))"
    stack.callback(stack.enter_context(subprocess.Popen([sys.executable, "-c", spin])).kill)


def main(version: str, *ours: str) -> None:
    stages = {f"第 {number} 阶段": path for number, path in (pair.split("=") for pair in ours)}
    programs = {"libuv": str(OUT / "workloads-libuv"), **stages}
    cases = [(workload, threads) for workload in chosen_workloads() for threads in POOL_SIZES]
    busy, quick = number_option("BUSY", 64), number_option("QUICK", 1)
    rounds = number_option("ROUNDS", 1000) or DEFAULT_ROUNDS

    print(f"libuv {version}，{len(os.sched_getaffinity(0))} 个核，{busy} 个陪跑的忙进程", flush=True)
    with ExitStack() as stack:
        for _ in range(busy):
            start_busy_process(stack)
        results = measure(programs, cases, *((1, 5) if quick else (rounds, 100)))
        print("每个请求都恰好回调了一次。")
        if not quick:
            report(results, list(stages), rounds)
            draw(results, list(stages), version)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit("\n已中断。")

"""测量跟踪让程序慢了多少，报告要多久，记录有多大。参数：uvpool、node，以及只测哪几项。"""
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import quantiles
from tempfile import TemporaryDirectory

UVPOOL, NODE = os.path.abspath(sys.argv[1]), sys.argv[2]
SCENES = str(Path(__file__).resolve().with_name("scenes.js"))
# 不经过 uvpool trace，就不必每一遍都等它写报告。
RECORDING = ["env", "LD_PRELOAD=./tracer.so", "UVPOOL_TRACE_FOLDER=t"]
# 每种跟踪的命令，和要量几遍。只慢一成的，要多量几遍才看得清。
WAYS = {
    "uvpool trace": ([*RECORDING, NODE], 301),
    "uvpool trace --js": ([*RECORDING, "UVPOOL_TRACE_JS=1", NODE], 5),
    "Node 自己的跟踪": ([NODE, "--trace-event-categories=node.fs.async"], 5),
}


def storm(prefix: list[str], count: int) -> float:
    """程序自己量出的秒数。"""
    shutil.rmtree("t", ignore_errors=True)
    return float(subprocess.check_output([*prefix, SCENES, "storm", str(count)]))


def megabytes(pattern: str) -> str:
    return f"{sum(path.stat().st_size for path in Path('t').glob(pattern)) / 1e6:.1f} MB"


def time_report(title: str) -> None:
    began = time.monotonic()
    process = subprocess.Popen([UVPOOL, "report", "t"], stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{title}：报告没有写成。")
    print(
        f"{title}：报告 {time.monotonic() - began:.1f} 秒，内存 {usage.ru_maxrss >> 10} MiB；"
        f"记录 {megabytes('*/*.trace')}，网页 {megabytes('*.html')}，"
        f"trace.json {megabytes('*.json')}"
    )


def overhead() -> None:
    print("10 万次 fs.stat，64 个在途；和不跟踪的轮流运行，用时是它的几倍：")
    for way, (prefix, rounds) in WAYS.items():
        ratios = [storm(prefix, 100_000) / storm([NODE], 100_000) for _ in range(rounds)]
        low, middle, high = quantiles(ratios)
        print(f"  {middle:4.2f}（{rounds} 遍的中位数；中间的一半在 {low:.2f}～{high:.2f}）  {way}")


def report() -> None:
    for count in 1_000_000, 10_000_000:
        storm([*RECORDING, NODE], count)
        time_report(f"{count // 10000} 万个请求")


def processes() -> None:
    shutil.rmtree("t", ignore_errors=True)
    for _ in range(2000):
        subprocess.run([*RECORDING, NODE, SCENES, "burst", "3"], check=True)
    time_report("2000 个进程，各有三个请求")


with TemporaryDirectory() as scratch:
    os.chdir(scratch)
    os.symlink(Path(UVPOOL).parents[1] / "lib/uvpool/uvpool-trace.so", "tracer.so")
    for measure in overhead, report, processes:
        if measure.__name__ in sys.argv[3:] or not sys.argv[3:]:
            measure()

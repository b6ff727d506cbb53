"""测量跟踪让程序慢了多少，以及一百万个请求的报告要多久。参数：uvpool、node。"""
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

UVPOOL, NODE = os.path.abspath(sys.argv[1]), sys.argv[2]
STORM = [str(Path(__file__).resolve().with_name("scenes.js")), "storm"]
TRACE = [UVPOOL, "trace", "-o", "t", "--"]
WAYS = {
    "不跟踪": [NODE],
    "uvpool trace": [*TRACE, NODE],
    "Node 自己的跟踪": [NODE, "--trace-event-categories=node.fs.async"],
}
ROUNDS = 11


def storm(prefix: list[str], count: int) -> float:
    """程序自己量出的秒数，不含事后的报告。"""
    return float(subprocess.check_output([*prefix, *STORM, str(count)], stderr=subprocess.DEVNULL))


def overhead() -> None:
    print(f"30 万次 fs.stat，64 个在途；轮流运行 {ROUNDS} 遍，取中位数：")
    rounds = [[storm(prefix, 300_000) for prefix in WAYS.values()] for _ in range(ROUNDS)]
    for way, times in zip(WAYS, zip(*rounds)):
        ratio = median(time / each[0] for time, each in zip(times, rounds))
        print(f"  {median(times):5.2f} 秒  {ratio:4.2f} 倍  {way}")


def report() -> None:
    storm([*TRACE, NODE], 1_000_000)
    began = time.monotonic()
    usage = os.wait4(subprocess.Popen([UVPOOL, "report", "t"], stderr=subprocess.DEVNULL).pid, 0)[2]
    print(
        f"100 万个请求的报告：{time.monotonic() - began:.1f} 秒，"
        f"内存 {usage.ru_maxrss >> 10} MiB，网页 {Path('t/index.html').stat().st_size >> 20} MiB"
    )


with TemporaryDirectory() as scratch:
    os.chdir(scratch)
    overhead()
    report()

"""读入的记录。时刻是被跟踪的进程里 CLOCK_MONOTONIC 的纳秒数，时长也是纳秒。"""
from array import array
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterable, NamedTuple, Optional

DONE, CANCELLED, RUNNING, WAITING = range(4)


class Unreadable(Exception):
    """记录读不了。参数是给人看的原因。"""


class Spread(NamedTuple):
    """一组时长。"""

    number: int = 0
    total: int = 0
    median: int = 0
    p99: int = 0
    longest: int = 0


def rank(number: int, percent: int) -> int:
    """百分位取最近的名次，从 1 数起。"""
    return (number * percent + 99) // 100


def spread(durations: Iterable[int]) -> Spread:
    ordered = sorted(durations)
    if not ordered:
        return Spread()
    median, p99 = (ordered[rank(len(ordered), percent) - 1] for percent in (50, 99))
    return Spread(len(ordered), sum(ordered), median, p99, ordered[-1])


class Doing(NamedTuple):
    """采样时，见到工作线程在做这几件事各多少次。"""

    computing: int = 0  # 在运行，或者在等 CPU
    io: int = 0  # 睡在内核里，但不是在 futex 上
    other_thread: int = 0  # 睡在 futex 上：等一把锁，或者等别的线程替它干活
    asleep: int = 0  # 睡着，不知道在等什么；第 1 版的记录分不出上面两种


class Totals(NamedTuple):
    """一个种类从头到尾的合计。还没结束的阶段算到 end 为止。

    细节齐全时都是准确的；否则 median 和 p99 来自直方图，误差在 5% 以内。
    """

    submitted: int
    cancelled: int
    wait: Spread  # 排队
    run: Spread  # 执行
    back: Spread  # 做完之后等循环线程
    doing: Doing


class Span(NamedTuple):
    begin: int
    end: int


class Usage(NamedTuple):
    """从 begin 到 end，进程用了多少 CPU。"""

    begin: int = 0
    end: int = 0
    process_cpu: int = 0  # 所有的线程
    workers_cpu: int = 0
    workers_starved: int = 0  # 工作线程能运行，却在等 CPU
    loop_cpu: int = 0
    loop_starved: int = 0
    loop_samples: int = 0  # 查看了循环线程几次
    loop_busy: int = 0  # 其中几次它不在 epoll 里：在计算，或者卡在同步的调用里


def column(typecode: str) -> "array[int]":
    return field(default_factory=lambda: array(typecode))


@dataclass(eq=False)
class Pool:
    """一个进程的线程池。请求按提交的顺序、按列存放；还没发生的事，记作发生在 end。"""

    path: Path  # 记录文件
    version: int
    pid: int
    arguments: list[bytes]  # 完整的命令行
    nthreads: int
    cores: float  # 进程可以用几个核，算上了配额
    began: int  # 线程池启动的时刻
    end: int  # 最后一次见到进程活着的时刻
    is_alive: bool
    wall_offset: Optional[int] = None  # 时刻加上它，就是 Unix 时间的纳秒数；第 1 版没有
    loop_thread: int = 0  # usage 里的循环线程：主线程，它没提交过请求就是第一个提交的线程

    kinds: list[str] = field(default_factory=list)
    totals: list[Totals] = field(default_factory=list)  # 下标同 kinds
    total_usage: Usage = Usage()

    # 这些时间段里执行过的请求，一个不缺；从早到晚，互不重叠。之外也有零星的请求：
    # 没结束的，和每个种类里排队、执行、等循环最久的。
    spans: list[Span] = field(default_factory=list)
    usage: list[Usage] = field(default_factory=list)  # 忙的时候每 0.1 秒一段，只涵盖 spans
    gaps: list[str] = field(default_factory=list)  # 记录遇到的意外，是给人看的句子

    queued: "array[int]" = column("q")
    started: "array[int]" = column("q")  # 被取消的，等于 ended
    ended: "array[int]" = column("q")
    collected: "array[int]" = column("q")  # 循环线程开始调用它的回调；第 1 版等于 ended
    kind: "array[int]" = column("H")
    worker: "array[int]" = column("H")  # 从 1 数起；没有执行过就是 0
    thread: "array[int]" = column("I")  # 提交它的线程在内核里的编号；主线程的等于 pid
    parent: "array[int]" = column("i")  # 它是在哪个请求的回调里提交的；不是，或者没有细节，就是 -1
    caller: "array[int]" = column("I")  # callers 的下标
    state: "array[int]" = column("B")
    texts: list[bytes] = field(default_factory=list)  # 路径、主机名，或者“fd 17 /路径”
    callers: list[bytes] = field(default_factory=lambda: [b""])  # --js 记下的出处
    doing: dict[int, Doing] = field(default_factory=dict)  # 被采到过的请求
    unfinished: list[int] = field(default_factory=list)  # 在排队或者执行的请求
    uncollected: list[int] = field(default_factory=list)  # 做完了，还没轮到回调的请求

    def __len__(self) -> int:
        """有细节的请求数。"""
        return len(self.queued)

    @property
    def submitted(self) -> int:
        return sum(totals.submitted for totals in self.totals)

    @property
    def is_complete(self) -> bool:
        return len(self) == self.submitted


class Recording(NamedTuple):
    """一个目录里的全部记录。"""

    raw: Path  # 记录文件所在的目录
    pools: list[Pool]
    untraced: list[str]  # 没能跟踪的进程，连同原因和办法；是给人看的句子
    damaged: list[str]  # 读不了的文件，连同原因

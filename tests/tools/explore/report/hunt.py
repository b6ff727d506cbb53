"""搜索的策略：先短后长，先系统后随机；遇到数据竞争，再追查它的后果。"""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from . import explorer
from .explorer import PROGRAM_STEPS, Attempt, Limits, Scenario, Schedule

# 这些结论不说明代码有错：预算用完了；执行太长；退出状态不是 0；要读标准输入；
# 调用了没有替身的函数；超出了模型的范围；探索器自己异常退出了。
INCONCLUSIVE = ("budget", "long", "status", "input", "unknown", "unsupported", "derailed")
# 其中的这些，不妨碍接着找。
UNFINISHED = ("budget", "long", "status")

# 程序先只看每次执行的前这么多步，各花一点工夫。短的执行试得多，讲起来也短。
HORIZONS = (100, 2000, PROGRAM_STEPS)
QUICK_EFFORT = 50_000_000
# 系统地搜完之后，再随机地试这么多次，碰一碰抢占更多的交错。
EXTRA_RUNS = 5000
# 追查数据竞争的后果时，场景每一轮最多执行几遍，最多超时几秒。
CONSEQUENCE_SECONDS = 10
CONSEQUENCE_RUNS = 30_000


@dataclass(frozen=True)
class Result:
    verdict: str  # ok、INCONCLUSIVE 里的一个，或者失败的种类
    schedule: Schedule  # 得出这个结论的交错
    runs: int = 0  # 系统地搜索时执行了几次
    random_runs: int = 0
    preemptions: int = 0  # 系统的搜索进行到了抢占几次
    threads: int = 0
    has_good_run: bool = False  # 有的交错顺利走完了
    is_cut_short: bool = False  # 有的交错里，进程结束时还有线程能走
    address: int = 0  # 失败和哪个地址有关
    stack: tuple[int, ...] = ()  # 没走完的执行停在哪里

    @property
    def is_inconclusive(self) -> bool:
        return self.verdict in INCONCLUSIVE

    @property
    def is_bug(self) -> bool:
        return self.verdict != "ok" and not self.is_inconclusive


Progress = Callable[[Result], None]


class Hunt:
    """同一批规矩下的一轮又一轮搜索。result 是至今的收获。"""

    def __init__(self, start: Schedule, limits: Limits, deadline: float, show: Progress) -> None:
        self.start, self.limits, self.deadline, self.show = start, limits, deadline, show
        self.result = Result("budget", start)

    def attempt(self, command: str, max_steps: int, limits: Limits, share: float = 1) -> Attempt:
        """做一轮，最多用掉剩余时间的 share。"""
        seconds = max(1, math.ceil((self.deadline - time.monotonic()) * share))
        schedule, before = replace(self.start, max_steps=max_steps), self.result
        for attempt in explorer.attempts(
            command, schedule, replace(limits, seconds=seconds), seed=before.random_runs
        ):
            self.result = merge(before, command, attempt, schedule)
            self.show(self.result)
        return attempt

    def is_over(self) -> bool:
        return self.result.verdict not in UNFINISHED or time.monotonic() >= self.deadline

    def sample(self) -> None:
        """已经有了结论，再随机地试一阵：通过的也许还藏着错，出错的也许换一种交错就好了。"""
        before = self.result
        limits = replace(self.limits, runs=min(self.limits.runs, EXTRA_RUNS), effort=QUICK_EFFORT)
        self.attempt("random", PROGRAM_STEPS, limits)
        if before.is_bug:
            self.result = replace(before, has_good_run=self.result.has_good_run)
        elif not self.result.is_bug:
            self.result = replace(before, random_runs=self.result.random_runs)

    def skim(self) -> bool:
        """每种长度都花一点工夫。返回是否还有可搜的。"""
        quick = replace(self.limits, effort=QUICK_EFFORT)
        for max_steps in HORIZONS:
            systematic = self.attempt("search", max_steps, quick)
            if self.is_over() or systematic.is_exhausted and not systematic.long_runs:
                return False
            randomly = self.attempt("random", max_steps, quick)
            if self.is_over():
                return False
            if not systematic.long_runs and not randomly.long_runs:
                break
        return True

    def dig(self) -> None:
        """把剩下的时间用完，系统的和随机的各一半。从不结束的程序，只看开头。"""
        ends = self.result.has_good_run or self.result.verdict != "long"
        max_steps = PROGRAM_STEPS if ends else HORIZONS[1]
        systematic = self.attempt("search", max_steps, self.limits, share=0.5)
        if not self.is_over() and (systematic.long_runs or not systematic.is_exhausted):
            self.attempt("random", max_steps, self.limits)

    def run(self, is_thorough: bool) -> Result:
        if not self.start.scenario.is_program:
            runs = self.limits.runs if is_thorough else CONSEQUENCE_RUNS
            self.attempt("search", 0, replace(self.limits, runs=runs))
        elif self.skim() and is_thorough:
            self.dig()
        elif self.result.verdict == "long" and self.result.schedule.max_steps < PROGRAM_STEPS:
            self.result = replace(self.result, verdict="budget", preemptions=0)  # 没来得及往后看。
        return self.result


def merge(before: Result, command: str, attempt: Attempt, schedule: Schedule) -> Result:
    """把新的一轮并入先前的收获。系统的搜索每一轮都从头来，所以只算最后一轮的。"""
    result = replace(
        before,
        threads=max(before.threads, attempt.threads),
        has_good_run=before.has_good_run or attempt.endings > 0,
        is_cut_short=before.is_cut_short or bool(attempt.is_cut_short),
    )
    if command == "search":
        result = replace(result, runs=attempt.runs, preemptions=attempt.preemptions)
    else:
        result = replace(result, random_runs=before.random_runs + attempt.runs)
        if attempt.verdict == "budget":
            return result
    return replace(
        result,
        verdict=attempt.verdict,
        schedule=replace(schedule, choices=tuple(attempt.choices)),
        address=attempt.address,
        stack=tuple(attempt.stack),
    )


def consequence(race: Result, hunt: Callable[[Schedule], Result]) -> Result:
    """把有竞争的读写当成调度点再搜，看它会造成什么。什么也没造成，就还是报告竞争本身。

    每一轮多容忍一个地址；容忍得够多之后，核心就不再报告竞争，见 core/race.c。
    """
    scenario, result, runs = race.schedule.scenario, race, race.runs
    racy: tuple[int, ...] = ()
    while result.verdict == "race":
        racy += (result.address,)
        result = hunt(Schedule(scenario, racy=racy))
        runs += result.runs
    if not result.is_bug and scenario.is_program:
        result = hunt(Schedule(scenario, racy=racy, seeks_overwrites=True))
    return replace(result, runs=runs) if result.is_bug and result.verdict != "race" else race


def search(
    scenario: Scenario,
    limits: Limits = Limits(),
    show: Progress = lambda result: None,
    is_thorough: bool = True,
) -> Result:
    """show 大约每秒得到一次进展。is_thorough 是假的话，大的程序只试几秒。"""
    deadline = time.monotonic() + limits.seconds

    def skim(start: Schedule) -> Result:
        more = Hunt(start, limits, deadline + CONSEQUENCE_SECONDS, show)
        return more.result if more.is_over() else more.run(is_thorough=False)

    hunt = Hunt(Schedule(scenario), limits, deadline, show)
    try:
        result = hunt.run(is_thorough)
        may_hide_bugs = result.verdict == "ok" and limits.preemptions >= Limits().preemptions
        may_be_lucky = result.is_bug and not result.has_good_run and result.verdict != "race"
        if scenario.is_program and result.threads > 1 and (may_hide_bugs or may_be_lucky):
            hunt.sample()
        return consequence(hunt.result, skim) if hunt.result.verdict == "race" else hunt.result
    except explorer.Derailed:
        return hunt.result if hunt.result.is_bug else Result("derailed", Schedule(scenario))

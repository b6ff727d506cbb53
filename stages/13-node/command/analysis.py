"""一个进程的分析。终端、网页和导出的数据都出自这里。时间都是纳秒。"""
from collections import Counter
from typing import NamedTuple, Optional, Sequence

from . import causes, sites, sizing
from .causes import MS, SECOND, STALL, Delay
from .model import DONE, Pool, Usage

QUEUEING = {"pool", "lookups"}
CHRONIC = 50 * MS
SMALL_BATCH = 64
IDLE = 0.25  # 整个进程用不到这么多个核，就是在等外面的什么东西。


class Line(NamedTuple):
    """程序里的一行提交的一种请求。"""

    kind: int
    route: Optional[str]
    site: Optional[str]


class Analysis:
    """
    delays     原因 → 它造成的耽误，不论轻重
    causes     其中值得一说的，最重的在前
    limit      建议同时放几个挡路的请求进线程池
    culprits   原因 → 请求 → 它有多大的份；对于排队，就是别人等着的时候它占了线程多久
    """

    def __init__(self, pool: Pool, sizes: Sequence[int] = ()) -> None:
        self.pool, self.asked_sizes = pool, sizes
        self.span = sum(span.end - span.begin for span in pool.spans)
        self.executed = causes.executed(pool)
        self.full = causes.busy_periods(pool, self.executed, pool.nthreads)
        self.delays = self._delays()
        serious = [cause for cause, delay in self.delays.items() if self._is_serious(delay)]
        self.causes = sorted(serious, key=lambda c: (c != "stuck", -self.delays[c].total))
        self.culprits = {cause: self._culprits(cause) for cause in self.causes}
        self.slowest = self._slowest()
        self.sites = sites.of_requests(pool)
        self.sizing = self._size()
        self.limit = self._limit()

    def _delays(self) -> dict[str, Delay]:
        loop = causes.behind_loop(self.pool)
        for_thread, for_cap = causes.in_queue(self.pool, self.full, loop)
        return {
            "stuck": causes.stuck(self.pool),
            "pool": for_thread,
            "lookups": for_cap,
            "loop": loop,
            "cpu": causes.short_of_cpu(self.pool, loop),
        }

    def _is_serious(self, delay: Delay) -> bool:
        """一次长的停顿，不论跟踪了多久都要说；短的耽误，要经常发生才说。"""
        return delay.longest >= STALL or delay.periods.total >= max(CHRONIC, self.span / 10)

    def _size(self) -> sizing.Sizing:
        waiters: Counter[int] = Counter()
        holders: Counter[int] = Counter()
        for cause in QUEUEING.intersection(self.causes):
            waiters.update(self.delays[cause].lost)
            holders |= self.culprits[cause]
        return sizing.study(self.pool, waiters, holders, self.asked_sizes)

    def _culprits(self, cause: str) -> Counter[int]:
        pool, delay = self.pool, self.delays[cause]
        if cause == "loop":  # 循环线程在忙什么，记录里没有。
            return Counter()
        if cause not in QUEUEING:
            return Counter(delay.lost)
        held: Counter[int] = Counter()
        for index in self.executed:
            time = delay.periods.overlap(pool.started[index], pool.ended[index])
            if time and (cause == "pool" or causes.is_lookup(pool, index)):
                held[index] = time
        return held

    def _limit(self) -> Optional[int]:
        """加线程不是办法的话，同时该放几个进线程池。留出一个线程，别的请求才不用排队。"""
        pool = self.pool
        count = pool.cores
        if "pool" in self.causes and not self.sizing.suggested:
            if self.is_flooded:
                return SMALL_BATCH
            if self.holders_doing == "other_thread" and self.cores_used("pool") >= IDLE:
                count = self.cores_used("pool")
            elif self.holders_doing != "computing":
                count = pool.nthreads
        elif "cpu" in self.causes:
            usage = self.usage("cpu")
            if usage.workers_cpu + usage.workers_starved <= pool.cores * usage.end:
                return None  # 要的并不多，是被别人抢走了。
        else:
            return None
        return max(1, min(round(count), pool.nthreads - 1))

    @property
    def holders_doing(self) -> str:
        held = self.culprits["pool"]
        doubt = sizing.doubt_about(self.pool, held)
        return doubt or sizing.activities(self.pool, held).most_common(1)[0][0]

    @property
    def is_flooded(self) -> bool:
        """占着线程的请求平均不到一毫秒，队伍长只是因为来得多。"""
        held = self.culprits["pool"]
        return sum(map(self.run_time, held)) < len(held) * MS

    def usage(self, cause: str) -> Usage:
        return causes.usage_during(self.pool, self.delays[cause].periods)

    def cores_used(self, cause: str) -> float:
        usage = self.usage(cause)
        return usage.process_cpu / max(1, usage.end)

    def run_time(self, index: int) -> int:
        return self.pool.ended[index] - self.pool.started[index]

    def _slowest(self) -> list[int]:
        """做完了，但是执行得很久的请求。有路径或主机名的才值得点名。"""
        pool = self.pool
        slow = [i for i in self.executed if pool.texts[i] and self.run_time(i) >= STALL]
        return sorted((i for i in slow if pool.state[i] == DONE), key=self.run_time, reverse=True)

    @property
    def is_trouble(self) -> bool:
        return bool(self.causes) or any(self.run_time(i) >= SECOND for i in self.slowest[:1])

    @property
    def severity(self) -> tuple[bool, bool, int, int]:
        lost = sum(self.delays[cause].total for cause in self.causes)
        return "stuck" in self.causes, self.is_trouble, lost, self.pool.submitted

    def by_kind(self, amounts: dict[int, int]) -> Counter[int]:
        sums: Counter[int] = Counter()
        for index, amount in amounts.items():
            sums[self.pool.kind[index]] += amount
        return sums

    def _by_line(self, amounts: dict[int, int]) -> Counter[Line]:
        """对不上调用处的请求不在其中。"""
        sums: Counter[Line] = Counter()
        for index, amount in amounts.items():
            if self.sites and (site := self.sites[index]):
                sums[Line(self.pool.kind[index], *site)] += amount
        return sums

    def line_counts(self) -> Counter[Line]:
        return self._by_line(dict.fromkeys(range(len(self.sites)), 1))

    def line_shares(self) -> dict[Line, float]:
        """各行占了几成，大的在前。有请求挡了路，就按挡路的份来算，否则按执行的时间。"""
        blamed = [self.culprits[cause] for cause in self.causes if self.culprits[cause]]
        amounts = blamed[0] if blamed else {i: self.run_time(i) for i in self.executed}
        whole = max(1, sum(amounts.values()))
        return {line: part / whole for line, part in self._by_line(amounts).most_common()}

    def kinds_by_weight(self) -> list[int]:
        weights = {
            kind: totals.wait.total + totals.run.total + totals.back.total
            for kind, totals in enumerate(self.pool.totals)
            if totals.submitted
        }
        return sorted(weights, key=weights.__getitem__, reverse=True)

"""一个进程的分析。终端、网页和导出的数据都出自这里。时间都是纳秒。"""
from collections import Counter
from typing import NamedTuple, Optional, Sequence

from . import causes, sites, sizing
from .causes import MS, SECOND, STALL, Delay
from .model import DONE, Pool, Usage

QUEUEING = {"pool", "lookups"}
SMALL_BATCH = 64  # 很短的请求，同时提交这么多就够线程池忙了。
FLOOD = 500


class Line(NamedTuple):
    """程序里的一行提交的一种请求。"""

    kind: int
    route: Optional[str]
    site: Optional[str]


class Limit(NamedTuple):
    """造成 cause 的那些请求，同时只该放 number 个进线程池。"""

    number: int
    cause: str


class Analysis:
    """构造时就分析完了。

    delays     原因 → 它造成的耽误，不论轻重
    causes     其中值得一说的，最重的在前
    culprits   原因 → 请求 → 它有多大的份；对于排队，就是别人等着的时候它占了线程多久
    """

    def __init__(self, pool: Pool, sizes: Sequence[int] = ()) -> None:
        self.pool, self.asked_sizes = pool, sizes
        self.span = sum(span.end - span.begin for span in pool.spans)
        self.executed = causes.executed(pool)
        self.full = causes.busy_periods(pool, self.executed, pool.nthreads)
        loop = causes.behind_loop(pool)
        self.lock_sharers = Counter(causes.lock_sharers(pool, loop))
        self.delays = self._delays(loop)
        self.causes = sorted(filter(self._is_serious, self.delays), key=self._weight, reverse=True)
        self.culprits = {cause: self._culprits(cause) for cause in self.causes}
        self.slowest = self._slowest()
        self.sites = sites.of_requests(pool)
        self.sizing = self._size()
        self.limit = self._limit()

    def _delays(self, loop: Delay) -> dict[str, Delay]:
        excuse = causes.delay({}, []) if self.lock_sharers else loop
        for_thread, for_cap = causes.in_queue(self.pool, self.full, excuse)
        return {
            "stuck": causes.stuck(self.pool),
            "pool": for_thread,
            "lookups": for_cap,
            "loop": loop,
            "cpu": causes.short_of_cpu(self.pool, loop),
        }

    def _is_serious(self, cause: str) -> bool:
        if cause == "loop":
            return causes.is_loop_serious(self.pool, self.delays[cause], self.span)
        if cause == "cpu" and not self.is_oversubscribed:  # 机器上总有别的事，拖慢一倍才算。
            is_halved = causes.workers_starving(self.usage(cause)) >= 0.5
            return is_halved and self.delays[cause].longest >= STALL
        return causes.is_serious(self.delays[cause], self.span)

    def _weight(self, cause: str) -> tuple[bool, bool, int]:
        is_side_effect = cause == "loop" and bool(self.lock_sharers)
        return cause == "stuck", not is_side_effect, self.delays[cause].total

    def _size(self) -> sizing.Sizing:
        waiters: Counter[int] = Counter()
        holders: Counter[int] = Counter()
        for cause in QUEUEING.intersection(self.causes):
            waiters.update(self.delays[cause].lost)
            holders |= self.culprits[cause]
        return sizing.study(self.pool, waiters, holders, self.asked_sizes)

    def _culprits(self, cause: str) -> Counter[int]:
        pool, delay = self.pool, self.delays[cause]
        if cause == "loop":
            return Counter(delay.lost) if self.is_loop_flooded else self.lock_sharers
        if cause not in QUEUEING:
            return Counter(delay.lost)
        held: Counter[int] = Counter()
        for index in self.executed:
            time = delay.periods.overlap(pool.started[index], pool.ended[index])
            if time and (cause == "pool" or causes.is_lookup(pool, index)):
                held[index] = time
        return held

    def _limit(self) -> Optional[Limit]:
        """加线程不是办法的话，同时该放几个进线程池。留出一个线程，别的请求才不用排队。"""
        most = self.pool.nthreads - 1
        if "pool" in self.causes and not self.sizing.suggested:
            if self.is_pool_flooded:
                return Limit(SMALL_BATCH, "pool")
            return Limit(max(1, min(most, round(self._useful_at_once()))), "pool")
        if self.culprits.get("loop"):
            return Limit(SMALL_BATCH if self.is_loop_flooded else 1, "loop")
        if "cpu" in self.causes and self.is_oversubscribed:
            return Limit(max(1, min(most, round(self.pool.cores))), "cpu")
        return None

    def _useful_at_once(self) -> float:
        if self.holders_doing == "computing":
            return self.pool.cores
        if self.holders_doing in ("lock", "helpers"):
            return self.cores_used("pool")
        return self.pool.nthreads

    @property
    def is_oversubscribed(self) -> bool:
        """同时在算的请求比核多；否则 CPU 就是被别人抢走的。"""
        starved = self.delays["cpu"]
        crowded = causes.busy_periods(self.pool, starved.lost, int(self.pool.cores) + 1)
        return crowded.total > starved.periods.total / 4

    @property
    def main_holder(self) -> int:
        """占着线程最多的种类。"""
        return self.by_kind(self.culprits["pool"]).most_common(1)[0][0]

    @property
    def holders_doing(self) -> str:
        """等别的线程的，再按 CPU 用在哪里分出两种：总有一个在锁里算，别的线程用满了 CPU。"""
        doubt = sizing.doubt_about(self.pool, self.culprits["pool"])
        if doubt != "other_thread":
            return doubt or causes.activity(self.pool.totals[self.main_holder].doing)
        usage = self.usage("pool")
        if usage.process_cpu - usage.loop_cpu > 2 * usage.workers_cpu:
            return "helpers" if self.cores_used("pool") >= 0.75 * self.pool.cores else doubt
        return "lock" if usage.workers_cpu + usage.workers_starved >= 0.75 * usage.end else doubt

    @property
    def is_pool_flooded(self) -> bool:
        """占着线程的请求平均不到一毫秒，队伍长只是因为来得多。"""
        kind = self.main_holder
        held = [i for i in self.culprits["pool"] if self.pool.kind[i] == kind]
        return sum(map(self.run_time, held)) < len(held) * MS

    @property
    def is_loop_flooded(self) -> bool:
        """几百个结果同时等着，循环线程就是在忙着提交和处理它们自己。"""
        delay = self.delays["loop"]
        return delay.total > FLOOD * delay.periods.total

    def usage(self, cause: str) -> Usage:
        return causes.usage_during(self.pool, self.delays[cause].periods)

    def cores_used(self, cause: str) -> float:
        rows = causes.rows_during(self.pool, self.delays[cause].periods)
        return causes.cores_used(rows, lambda row: row.process_cpu)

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
            if site := self.sites[index]:
                sums[Line(self.pool.kind[index], *site)] += amount
        return sums

    def line_counts(self) -> Counter[Line]:
        return self._by_line(dict.fromkeys(range(len(self.sites)), 1))

    def line_shares(self) -> dict[Line, float]:
        """各行占了几成，大的在前。有请求挡了路，就按挡路的份来算，否则按执行的时间。"""
        if not self.sites:
            return {}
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

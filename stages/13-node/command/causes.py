"""请求的时间耽误在哪里。每个函数找一种原因，给出被它耽误的请求。时间都是纳秒。"""
from bisect import bisect_left
from typing import Iterable, NamedTuple, Sequence

from .kinds import LOOKUPS
from .model import DONE, RUNNING, Doing, Pool, Usage, spread
from .periods import Periods, at_least

MS = 1_000_000
SECOND = 1000 * MS
NOTICEABLE = 10 * MS  # 再短的耽误，和调度的抖动分不开。
STALL = 100 * MS
MIN_SAMPLES = 5
STARVING = 0.3  # 三个线程抢两个核，各有三分之一的时间在等。


class Delay(NamedTuple):
    """一种原因造成的耽误。"""

    lost: dict[int, int]  # 请求 → 耽误了多久
    periods: Periods  # 有请求被耽误着的时候

    @property
    def total(self) -> int:
        return sum(self.lost.values())

    @property
    def worst(self) -> int:
        return max(self.lost, key=self.lost.__getitem__)

    @property
    def longest(self) -> int:
        return max(self.lost.values(), default=0)


def delay(lost: dict[int, int], until: Sequence[int]) -> Delay:
    """until 是每个请求的这段耽误结束的时刻。"""
    return Delay(lost, Periods((until[i] - time, until[i]) for i, time in lost.items()))


def knows_return(pool: Pool) -> bool:
    return pool.version > 1


def executed(pool: Pool) -> list[int]:
    return [i for i, state in enumerate(pool.state) if state in (DONE, RUNNING)]


def is_lookup(pool: Pool, index: int) -> bool:
    return pool.kinds[pool.kind[index]] in LOOKUPS


def lookup_cap(nthreads: int) -> int:
    return (nthreads + 1) // 2


def activity(doing: Doing) -> str:
    """一把锁前面只要排着一个线程，就有一半的采样是在等它，所以 other_thread 不必过半。"""
    samples = sum(doing)
    if samples < MIN_SAMPLES or doing.asleep > doing.computing:
        return "unknown"
    if doing.other_thread >= samples / 3:
        return "other_thread"
    return "computing" if doing.computing >= doing.io else "io"


def usage_during(pool: Pool, periods: Periods) -> Usage:
    """和 periods 有重叠的各段用量之和。begin 是 0，end 是这些段的总长。"""
    rows = [row for row in pool.usage if periods.overlap(row.begin, row.end)]
    sums = Usage(*map(sum, zip(*rows or [pool.total_usage])))
    return sums._replace(begin=0, end=sums.end - sums.begin)


def workers_starving(usage: Usage) -> float:
    return usage.workers_starved / max(1, usage.workers_cpu + usage.workers_starved)


def loop_starving(usage: Usage) -> float:
    """循环线程有事可做的时间里，有几成在等 CPU。"""
    busy = (usage.end - usage.begin) * usage.loop_busy / max(1, usage.loop_samples)
    return usage.loop_starved / max(1, busy, usage.loop_cpu + usage.loop_starved)


def busy_periods(pool: Pool, requests: Iterable[int], count: int) -> Periods:
    """requests 里至少有 count 个在执行的时候。"""
    return at_least(count, [(max(pool.started[i], pool.began), pool.ended[i]) for i in requests])


def behind_loop(pool: Pool) -> Delay:
    """做完了，循环线程却在忙别的。它只是没轮到 CPU 的话，就不怪它。"""
    late = {}
    for index, (ended, collected) in enumerate(zip(pool.ended, pool.collected)):
        if collected - ended >= NOTICEABLE:
            late[index] = collected - max(ended, pool.began)
    own_share = 1 - loop_starving(usage_during(pool, delay(late, pool.collected).periods))
    lost = {index: time for index, time in late.items() if time * own_share >= NOTICEABLE}
    return delay(lost, pool.collected)


def in_queue(pool: Pool, full: Periods, loop: Delay) -> tuple[Delay, Delay]:
    """等线程的，和等域名查询的名额的。

    名额用完时，有空闲的线程查询也得等，所以这段时间不算在别的请求头上。
    循环线程被占着时，早做完也一样要等它，所以这段时间里的排队不算耽误。
    """
    lookups = [i for i in executed(pool) if is_lookup(pool, i)]
    capped = busy_periods(pool, lookups, lookup_cap(pool.nthreads))
    callbacks = [pool.began, *sorted(pool.collected)]
    for_thread, for_cap = {}, {}
    for index, (queued, started) in enumerate(zip(pool.queued, pool.started)):
        if started - queued < NOTICEABLE:
            continue
        if index in loop.lost:
            last_callback = callbacks[max(0, bisect_left(callbacks, pool.ended[index]) - 1)]
            started -= loop.periods.overlap(max(queued, last_callback), started)
        by_cap = capped.overlap(queued, started) if is_lookup(pool, index) else 0
        by_pool = min(full.overlap(queued, started), started - queued - by_cap)
        if by_cap >= NOTICEABLE:
            for_cap[index] = by_cap
        if by_pool >= NOTICEABLE:
            for_thread[index] = by_pool
    return delay(for_thread, pool.started), delay(for_cap, pool.started)


def short_of_cpu(pool: Pool, loop: Delay) -> Delay:
    """在计算的请求，因为等 CPU 而多用的时间。"""
    rows = pool.usage or [pool.total_usage]
    starved = Periods((row.begin, row.end) for row in rows if workers_starving(row) >= STARVING)
    share = workers_starving(usage_during(pool, starved))
    lost = {}
    for index, doing in pool.doing.items():
        time = starved.overlap(pool.started[index], pool.ended[index])
        time = round(time * share * doing.computing / max(1, sum(doing)))
        if time >= NOTICEABLE and time > loop.lost.get(index, 0):
            lost[index] = time
    return Delay(lost, busy_periods(pool, lost, 1))


def stuck(pool: Pool) -> Delay:
    """执行了一秒多还没结束，而且远比同类的久。没有同类可比的计算，也许本来就要算这么久。"""
    running = [i for i in pool.unfinished if pool.state[i] == RUNNING]
    ages = {i: pool.end - pool.started[i] for i in running if pool.end - pool.started[i] > SECOND}
    lost: dict[int, int] = {}
    for kind in {pool.kind[i] for i in ages}:
        finished = (i for i in range(len(pool)) if pool.kind[i] == kind and pool.state[i] == DONE)
        others = spread(pool.ended[i] - pool.started[i] for i in finished)
        if others.number or activity(pool.totals[kind].doing) != "computing":
            lost |= {i: ages[i] for i in ages if pool.kind[i] == kind and ages[i] > 3 * others.p99}
    return delay(lost, pool.ended)

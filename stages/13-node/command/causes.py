"""请求的时间耽误在哪里。每个函数找一种原因，给出被它耽误的请求。时间都是纳秒。"""
from bisect import bisect_left
from typing import Callable, Iterable, NamedTuple, Sequence

from .kinds import LOOKUPS
from .model import DONE, RUNNING, Doing, Pool, Usage, spread
from .periods import Periods, at_least

MS = 1_000_000
SECOND = 1000 * MS
NOTICEABLE = 10 * MS  # 再短的耽误，和调度的抖动分不开。
CHRONIC = 50 * MS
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


def rows_during(pool: Pool, periods: Periods) -> list[Usage]:
    return [row for row in pool.usage if periods.overlap(row.begin, row.end)] or [pool.total_usage]


def usage_during(pool: Pool, periods: Periods) -> Usage:
    """和 periods 有重叠的各段用量之和。begin 是 0，end 是这些段的总长。"""
    sums = Usage(*map(sum, zip(*rows_during(pool, periods))))
    return sums._replace(begin=0, end=sums.end - sums.begin)


def cores_used(rows: Iterable[Usage], cpu: Callable[[Usage], int]) -> float:
    """忙的时候用着几个核。头尾的几段只忙了一部分，所以不取平均。"""
    rates = sorted(cpu(row) / max(1, row.end - row.begin) for row in rows)
    return rates[len(rates) * 3 // 4]


def workers_starving(usage: Usage) -> float:
    return usage.workers_starved / max(1, usage.workers_cpu + usage.workers_starved)


def loop_busy(usage: Usage) -> float:
    """循环线程有事可做的时间。"""
    sampled = (usage.end - usage.begin) * usage.loop_busy / max(1, usage.loop_samples)
    return max(1, sampled, usage.loop_cpu + usage.loop_starved)


def loop_starving(usage: Usage) -> float:
    return usage.loop_starved / loop_busy(usage)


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
    if own_share < 0.1:
        return delay({}, [])
    lost = {index: time for index, time in late.items() if time * own_share >= NOTICEABLE}
    return delay(lost, pool.collected)


def lock_sharers(pool: Pool, loop: Delay) -> dict[int, int]:
    """循环线程睡着的时候，一直有请求在等锁，它多半也在等那把锁。给出这些请求，和各自执行了多久。"""
    usage = usage_during(pool, loop.periods)
    if usage.loop_cpu + usage.loop_starved > loop_busy(usage) / 2:
        return {}
    is_locking = [activity(totals.doing) == "other_thread" for totals in pool.totals]
    runs = {i: (pool.started[i], pool.ended[i]) for i in executed(pool) if is_locking[pool.kind[i]]}
    locked = Periods(runs.values())
    together = sum(map(locked.overlap, loop.periods.begins, loop.periods.ends))
    if together <= loop.periods.total * 3 / 4:
        return {}
    return {index: ended - started for index, (started, ended) in runs.items()}


def is_loop_serious(pool: Pool, loop: Delay, span: int) -> bool:
    """启动时载入模块，或者接连处理大批的结果，都会让结果等一阵，npm install 就是这样。

    算得上毛病的，是循环线程很久不调用任何回调，而且不止耽误了一个请求；或者它总是忙不过来。
    """
    held_up = 0
    for thread in {pool.thread[i] for i, time in loop.lost.items() if time >= STALL}:
        own = (moment for moment, each in zip(pool.collected, pool.thread) if each == thread)
        callbacks = [pool.began, *sorted(own)]
        silences = Periods(gap for gap in zip(callbacks, callbacks[1:]) if gap[1] - gap[0] >= STALL)
        waits = [(pool.ended[i], pool.collected[i]) for i in loop.lost if pool.thread[i] == thread]
        held_up += sum(silences.overlap(*wait) >= STALL for wait in waits)
    return held_up > 1 or loop.longest >= SECOND or loop.periods.total >= max(CHRONIC, span / 2)


def is_serious(delay: Delay, span: int) -> bool:
    """一次长的停顿，不论跟踪了多久都要说；短的耽误，要经常发生才说。"""
    return delay.longest >= STALL or delay.periods.total >= max(CHRONIC, span / 10)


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
            ended = pool.ended[index]
            last_callback = callbacks[max(0, bisect_left(callbacks, ended) - 1)]
            without_queueing = ended - (started - queued)
            started -= loop.periods.overlap(max(without_queueing, last_callback), ended)
        by_cap = capped.overlap(queued, started) if is_lookup(pool, index) else 0
        by_pool = min(full.overlap(queued, started), started - queued - by_cap)
        if by_cap >= NOTICEABLE:
            for_cap[index] = by_cap
        if by_pool >= NOTICEABLE:
            for_thread[index] = by_pool
    return delay(for_thread, pool.started), delay(for_cap, pool.started)


def short_of_cpu(pool: Pool, loop: Delay) -> Delay:
    """请求因为等 CPU 而多用的时间。CPU 用满了的话，替它干活的线程也一样在等。"""
    rows = pool.usage or [pool.total_usage]
    starved = Periods((row.begin, row.end) for row in rows if workers_starving(row) >= STARVING)
    usage = usage_during(pool, starved)
    is_delegated = usage.process_cpu >= max(2 * usage.workers_cpu, 0.75 * pool.cores * usage.end)
    lost = {}
    for index, doing in pool.doing.items():
        started, ended = pool.started[index], pool.ended[index]
        working = doing.computing + (doing.other_thread if is_delegated else 0)
        share = workers_starving(usage) * working / max(1, sum(doing))
        time = round(starved.overlap(started, ended) * share)
        if time >= max(NOTICEABLE, (ended - started) / 4, loop.lost.get(index, 0)):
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

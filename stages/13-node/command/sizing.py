"""靠重放回答：该要几个线程，换了之后要等多久。重放说不准的，就不说。"""
from collections import Counter, defaultdict
from functools import cache
from typing import Callable, NamedTuple, Optional, Sequence

from .causes import MS, NOTICEABLE, activity
from .model import Pool, Spread, rank, spread
from .replay import Outcome, Workload

MOST_THREADS = 128  # 再多，“睡多久不随线程数变”就太靠不住了。
STRETCH = 1.1  # 抢 CPU 让请求多用一成时间，线程就算多了。


class Sizing(NamedTuple):
    suggested: Optional[int] = None
    predictions: dict[int, dict[int, Spread]] = {}  # 线程数 → 种类 → 排队
    replayed: int = 0  # 重放了几个请求
    doubt: str = ""  # 为什么没有重放：unknown、other_thread 或 mismatch


def activities(pool: Pool, amounts: dict[int, int]) -> Counter[str]:
    """这些请求的份，按它们在做什么来分。"""
    doing = [activity(totals.doing) for totals in pool.totals]
    sums: Counter[str] = Counter()
    for index, amount in amounts.items():
        sums[doing[pool.kind[index]]] += amount
    return sums


def doubt_about(pool: Pool, amounts: dict[int, int]) -> str:
    """等别的线程的请求，同时来得多了会怎样，记录里看不出。"""
    shares = activities(pool, amounts)
    for doing in "other_thread", "unknown":
        if shares[doing] > sum(amounts.values()) / 4:
            return doing
    return ""


def waits_by_kind(pool: Pool, waits: dict[int, int]) -> dict[int, Spread]:
    groups = defaultdict(list)
    for index, wait in waits.items():
        groups[pool.kind[index]].append(wait)
    return {kind: spread(group) for kind, group in groups.items()}


def agree(one: Spread, other: Spread) -> bool:
    pairs = (one.median, other.median), (one.p99, other.p99), (one.longest, other.longest)
    return all(abs(a - b) <= max(15 * MS, b / 4) for a, b in pairs)


def reproduces(load: Workload, outcome: Outcome) -> bool:
    """按原来的线程数重放，排队的时间应当和记录里的差不多。"""
    pool = load.pool
    recorded = spread(pool.started[i] - pool.queued[i] for i in load.requests)
    replayed = (min(wait, pool.end - pool.queued[i]) for i, wait in outcome.waits.items())
    return agree(spread(replayed), recorded)


def first_size(since: int, is_enough: Callable[[int], bool]) -> int:
    """从 since 起第一个够了的线程数；都不够就是 MOST_THREADS + 1。"""
    low, high = since, MOST_THREADS + 1
    while low < high:
        middle = (low + high) // 2
        if is_enough(middle):
            high = middle
        else:
            low = middle + 1
    return low


def suggest(
    load: Workload, replay: Callable[[int], Outcome], waiters: Counter[int], holders: Counter[int]
) -> Optional[int]:
    """排队基本消失的最小线程数；还没到那里 CPU 就用完了，就是用完 CPU 的那个数。"""
    waited = [i for i in load.requests if i in waiters]
    held = [i for i in load.requests if i in holders]
    unhurried = sum(load.jobs[i].sleep + load.jobs[i].work for i in held)
    bearable = max(NOTICEABLE, max(waiters.values()) / 20)

    def waits(size: int) -> list[int]:
        return sorted(replay(size).waits[i] for i in waited)

    def is_drained(size: int) -> bool:
        return waits(size)[rank(len(waited), 95) - 1] <= bearable

    def is_starved(size: int) -> bool:
        return sum(replay(size).runs[i] for i in held) > STRETCH * unhurried

    now = load.pool.nthreads
    size = first_size(now + 1, lambda size: is_starved(size) or is_drained(size))
    if size > MOST_THREADS:
        return None
    if not is_starved(size):
        return size
    return size - 1 if sum(waits(size - 1)) < sum(waits(now)) * 3 / 4 else None


def study(pool: Pool, waiters: Counter[int], holders: Counter[int], sizes: Sequence[int]) -> Sizing:
    """waiters 和 holders 是排了很久的请求和挡着它们的请求；sizes 是另外要预测的线程数。"""
    if not len(pool) or not (waiters or sizes):
        return Sizing()
    runs = {i: pool.ended[i] - pool.started[i] for i in range(len(pool))}
    long_runs = {i: run for i, run in runs.items() if run >= NOTICEABLE}
    if doubt := doubt_about(pool, holders or long_runs):
        return Sizing(doubt=doubt)
    load = Workload(pool, max(waiters or runs, key=(waiters or runs).__getitem__))
    replay = cache(load.replay)
    if not reproduces(load, replay(pool.nthreads)):
        return Sizing(doubt="mismatch")
    suggested = suggest(load, replay, waiters, holders) if waiters else None
    asked = sorted({*sizes, suggested} if suggested else set(sizes))
    predictions = {size: waits_by_kind(pool, replay(size).waits) for size in asked}
    return Sizing(suggested, predictions, len(load.requests))

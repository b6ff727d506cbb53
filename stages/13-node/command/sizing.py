"""靠重放回答：该要几个线程，换了之后要等多久。重放说不准的，就不说。"""
from collections import Counter, defaultdict
from functools import lru_cache
from typing import Callable, NamedTuple, Optional, Sequence

from . import progress
from .causes import MS, NOTICEABLE, STALL, activity, executed
from .kinds import LOOKUPS
from .model import Pool, Spread, rank, spread
from .periods import Periods, at_least
from .replay import Outcome, Workload

MOST_THREADS = 128  # 再多，“睡多久不随线程数变”就太靠不住了。
WRITES = {"fs.write", "fs.fsync", "fs.fdatasync", "fs.copyfile"}
TRIALS = 3
FEW = 20
ENOUGH_FOR_TAIL = 100  # 再少，99% 就只是最长的那一个。
STRETCH = 1.1  # 抢 CPU 让请求多用一成时间，线程就算多了。


class Sizing(NamedTuple):
    suggested: Optional[int] = None
    predictions: dict[int, dict[int, Spread]] = {}  # 线程数 → 种类 → 排队
    replayed: int = 0  # 重放了几个请求
    doubt: str = ""  # 为什么没有重放：见 advice.DOUBTS


def doubt_about(pool: Pool, amounts: dict[int, int]) -> str:
    """同时来得多了，这些请求会不会变慢，记录里看不出的话，是因为什么。"""
    shares: Counter[str] = Counter()
    for index, amount in amounts.items():
        shares[pool.kinds[pool.kind[index]]] += amount
    doubts: Counter[str] = Counter()
    for name, totals in zip(pool.kinds, pool.totals):
        doing = activity(totals.doing)
        if doing in ("other_thread", "unknown"):
            doubts[doing] += shares[name]
        elif name in WRITES and doing == "io":
            doubts["disk"] += shares[name]
        elif name.startswith("addon:") and pool.nthreads == 1:
            doubts["alone"] += shares[name]
    serious = [doubt for doubt, share in doubts.most_common() if share > sum(shares.values()) / 5]
    return serious[0] if serious else ""


def agree(one: Spread, other: Spread, strictness: int = 1) -> bool:
    """相差不超过 15 毫秒或者四分之一。"""
    pairs = (one.median, other.median), (one.p99, other.p99), (one.longest, other.longest)
    return all(abs(a - b) * strictness <= max(15 * MS, b / 4) for a, b in pairs)


def reproduces(load: Workload, outcome: Outcome) -> bool:
    """按原来的线程数重放，排队的时间应当和记录里的差不多。"""
    pool = load.pool
    recorded = spread(pool.started[i] - pool.queued[i] for i in load.requests)
    replayed = (min(visit.wait, pool.end - pool.queued[i]) for i, visit in outcome.items())
    return agree(spread(replayed), recorded)


def stretch(load: Workload, outcome: Outcome, requests: list[int]) -> float:
    """因为抢 CPU，这些请求的用时变成了几倍。"""
    unhurried = sum(load.jobs[i].sleep + load.jobs[i].work for i in requests)
    return sum(outcome[i].ended - outcome[i].started for i in requests) / max(1, unhurried)


def waits_by_kind(load: Workload, outcome: Outcome) -> dict[int, Spread]:
    """一直陪到主要的工作做完才停的请求，例如健康检查，工作提早做完了，它们也就提早停。"""
    pool = load.pool
    groups = defaultdict(list)
    for index in load.requests:
        groups[pool.kind[index]].append(index)
    main = max(
        groups.values(), key=lambda group: sum(pool.ended[i] - pool.started[i] for i in group)
    )
    was_over, is_over = max(pool.ended[i] for i in main), max(outcome[i].ended for i in main)
    margin = (was_over - pool.queued[load.requests[0]]) / 20
    found = {}
    for kind, group in groups.items():
        if abs(pool.queued[group[-1]] - was_over) < margin:
            group = [i for i in group if outcome[i].queued <= is_over]
        if group:
            found[kind] = spread(outcome[i].wait for i in group)
    return found


def without_lucky(pool: Pool, found: dict[int, Spread]) -> dict[int, Spread]:
    """查询之外的请求排的是同一条队。别人等了很久而它没有，只是这一次来得巧。"""
    others = [waits.longest for kind, waits in found.items() if pool.kinds[kind] not in LOOKUPS]
    longest = max(others, default=0)
    least = min(longest - NOTICEABLE, longest * 3 // 4)
    return {kind: waits for kind, waits in found.items() if waits.longest >= least}


def is_chance(waits: Spread) -> bool:
    """请求只有几个，或者只有个别的等得久一些，那就全看来得巧不巧。"""
    has_tail = waits.longest - waits.median > max(NOTICEABLE, waits.median / 4)
    is_occasional = waits.median < NOTICEABLE <= waits.longest < STALL
    return waits.number < (ENOUGH_FOR_TAIL if has_tail else FEW) or is_occasional


def predict(load: Workload, size: int) -> dict[int, Spread]:
    """种类 → 排队的时间。下一次运行就会是另一个数的，不在其中。"""
    progress.step(f"正在按 {size} 个线程重放")
    outcome = load.replay(size)
    if stretch(load, outcome, load.requests) > 2:  # 线程醒来就要等上几十毫秒，重放里没有这一项。
        return {}
    found = without_lucky(load.pool, waits_by_kind(load, outcome))
    for seed in range(1, TRIALS + 1):
        trial = waits_by_kind(load, load.replay(size, seed))
        found = {k: found[k] for k in found if k in trial and agree(trial[k], found[k], 2)}
    if load.has_guesses:
        found = {kind: waits for kind, waits in found.items() if not is_chance(waits)}
    return found


def is_mostly_full(outcome: Outcome, size: int) -> bool:
    """这时别的请求没有等，只是来得巧。"""
    runs = [(round(visit.started), round(visit.ended)) for visit in outcome.values()]
    return at_least(size, runs).total > at_least(1, runs).total / 2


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


def suggest(load: Workload, waiters: Counter[int], holders: Counter[int]) -> Optional[int]:
    """排队基本消失的最小线程数；还没到那里 CPU 就用完了，就是用完 CPU 的那个数。"""
    replay = lru_cache(maxsize=2)(load.replay)
    waited = [i for i in load.requests if i in waiters]
    held = [i for i in load.requests if i in holders]
    if not waited:  # 久等的都被取消了。
        return None
    has_bystanders = len({load.pool.kind[i] for i in waited}) > 1
    bearable = max(NOTICEABLE, max(waiters.values()) / 20)

    def waits(size: int) -> list[int]:
        return sorted(replay(size)[i].wait for i in waited)

    def is_drained(size: int) -> bool:
        is_short = waits(size)[rank(len(waited), 95) - 1] <= bearable
        return is_short and not (has_bystanders and is_mostly_full(replay(size), size))

    def is_starved(size: int) -> bool:
        return stretch(load, replay(size), held) > STRETCH

    now = load.pool.nthreads
    size = first_size(now + 1, lambda size: is_starved(size) or is_drained(size))
    if size > MOST_THREADS:
        return None
    if not is_starved(size):
        return size
    return size - 1 if sum(waits(size - 1)) < sum(waits(now)) * 3 / 4 else None


def study(pool: Pool, waiters: Counter[int], holders: Counter[int], sizes: Sequence[int]) -> Sizing:
    """waiters 和 holders 是排了很久的请求和挡着它们的请求；sizes 是另外要预测的线程数。"""
    if not (waiters or sizes):
        return Sizing()
    detail = Periods(pool.spans)
    ran = [i for i in executed(pool) if detail.overlap(pool.started[i], pool.ended[i])]
    runs = {i: pool.ended[i] - pool.started[i] for i in ran}
    if not runs:
        return Sizing(doubt="idle")
    long_runs = {i: run for i, run in runs.items() if run >= NOTICEABLE}
    if doubt := doubt_about(pool, holders or long_runs):
        return Sizing(doubt=doubt)
    load = Workload(pool, max(waiters or runs, key=(waiters or runs).__getitem__))
    if not reproduces(load, load.replay(pool.nthreads)):
        return Sizing(doubt="mismatch")
    suggested = suggest(load, waiters, holders) if waiters else None
    asked = sorted({*sizes, suggested} if suggested else set(sizes))
    predictions = {size: predict(load, size) for size in asked}
    return Sizing(suggested, predictions, len(load.requests))

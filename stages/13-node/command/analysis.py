"""把记录重放一遍，算出线程池什么时候是满的，那时谁在等谁。"""
from array import array
from collections import Counter
from heapq import heappop, heappush
from typing import Iterator, NamedTuple

from .kinds import LOOKUPS
from .records import DONE, RUNNING, Pool

# 一个事件压成一个整数，按时刻排序：时刻、种类、发生了什么。
QUEUE, START, LEAVE, FINISH = range(4)
TIME_SHIFT = 12
LANE = 128


class Spread(NamedTuple):
    median: int
    p99: int
    longest: int


def spread(durations: "array[int]") -> Spread:
    """百分位取最近的名次，所以每个数都是某个请求真实的用时。"""
    ordered = sorted(durations) or [0]
    return Spread(*(ordered[-(-len(ordered) * rank // 100) - 1] for rank in (50, 99, 100)))


def events(pool: Pool) -> Iterator[int]:
    later: list[int] = []
    for queued, started, ended, kind, state in zip(
        pool.queued, pool.started, pool.ended, pool.kind, pool.state
    ):
        kind <<= 2
        event = queued << TIME_SHIFT | kind
        while later and later[0] < event:
            yield heappop(later)
        yield event
        if state == DONE or state == RUNNING:
            heappush(later, started << TIME_SHIFT | kind | START)
            heappush(later, ended << TIME_SHIFT | kind | FINISH)
        else:
            heappush(later, started << TIME_SHIFT | kind | LEAVE)
    yield from sorted(later)


class Analysis:
    """时间都是纳秒；列表的下标是种类。

    held[h]       线程池满着时，h 占着线程的时间（按占了几分之几的线程折算）
    behind[w][h]  w 在满着的线程池前排队的时间里，该算在 h 头上的部分
    capped        域名查询明明有空闲的线程，却因为没有名额而排队的时间
    """

    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        self.span = pool.known_until - pool.header.began
        self.cap = (pool.header.nthreads + 1) // 2
        self.counts = Counter(pool.kind)
        self._measure_requests()
        self._replay()
        self.full = sum(self.held)
        self.waited_while_full = [sum(blame) for blame in self.behind]
        self.longest_wait = max((wait.longest for wait in self.waits), default=0)

    def _measure_requests(self) -> None:
        pool = self.pool
        waits, runs = ([array("q") for _ in pool.kinds] for _ in range(2))
        for queued, started, ended, kind, state in zip(
            pool.queued, pool.started, pool.ended, pool.kind, pool.state
        ):
            waits[kind].append(started - queued)
            if state == DONE or state == RUNNING:
                runs[kind].append(ended - started)
        self.waits, self.runs = list(map(spread, waits)), list(map(spread, runs))
        self.ran = list(map(len, runs))
        self.total_wait = [sum(times) for times in waits]
        self.total_run = [sum(times) for times in runs]

    def _replay(self) -> None:
        """每个种类有一只表，只在它占着满了的线程池时走；最后一只表在名额用完时走。

        请求入队和出队时各读一次所有的表，差就是它等了谁多久。为了一次加法就能读完，
        这些表并排放在同一个大整数里，每只占 LANE 位。
        """
        pool, nthreads, until = self.pool, self.pool.header.nthreads, self.pool.known_until
        *unit, cap_unit = (1 << LANE * kind for kind in range(len(pool.kinds) + 1))
        is_slow = [name in LOOKUPS for name in pool.kinds]
        waited = [0] * len(unit)
        clocks = running = busy = slow = peak = last = 0
        for event in events(pool):
            now, kind, what = event >> TIME_SHIFT, event >> 2 & 0x3FF, event & 3
            if now > last and last < until:
                if busy >= nthreads:
                    clocks += ((now if now < until else until) - last) * running
                elif slow >= self.cap:
                    clocks += ((now if now < until else until) - last) * cap_unit
                peak, last = busy if busy > peak else peak, now
            if what == QUEUE:
                waited[kind] -= clocks
            elif what == FINISH:
                running, busy, slow = running - unit[kind], busy - 1, slow - is_slow[kind]
            else:
                waited[kind] += clocks
                if what == START:
                    running, busy, slow = running + unit[kind], busy + 1, slow + is_slow[kind]

        def shares(packed: int) -> list[float]:
            return [packed // each % (1 << LANE) / nthreads for each in unit]

        self.peak_busy, self.held, self.behind = peak, shares(clocks), list(map(shares, waited))
        self.capped = sum(each // cap_unit for each, slow in zip(waited, is_slow) if slow)

"""重放：同样的请求交给另一个大小的线程池，各要排多久的队。

一个请求先睡一阵，再算一阵。睡多久不随线程数变；同时在算的多过核数，就平分 CPU。
由前一个请求引出的请求，跟着前一个提早或者推迟；其余的按记录里的时刻到来。
"""
from collections import defaultdict, deque
from heapq import heapify, heappop, heappush
from math import inf
from random import Random
from statistics import median
from typing import Iterator, NamedTuple

from .causes import MIN_SAMPLES, cores_used, is_lookup, lookup_cap, workers_starving
from .model import CANCELLED, WAITING, Pool

MAX_REQUESTS = 20_000  # 找线程数要重放十来遍，每个预测又要几遍。
ARRIVES, WAKES = range(2)
MARKER = -1


class Job(NamedTuple):
    is_lookup: bool
    sleep: float
    work: float  # 独占一个核的话，要算多久

    def scaled(self, factor: float) -> "Job":
        return Job(self.is_lookup, self.sleep * factor, self.work * factor)


class Visit(NamedTuple):
    """一个请求在重放里的三个时刻。"""

    queued: float
    started: float
    ended: float

    @property
    def wait(self) -> int:
        return round(self.started - self.queued)


Outcome = dict[int, Visit]


def around(pool: Pool, centre: int) -> list[int]:
    """centre 前后细节齐全的一段里的请求。"""
    moment = pool.started[centre]
    span = min(pool.spans, key=lambda span: max(span.begin - moment, moment - span.end))
    inside = [
        i
        for i, state in enumerate(pool.state)
        if state != CANCELLED and pool.ended[i] >= span.begin and pool.queued[i] <= span.end
    ]
    earlier = sum(i < centre for i in inside)
    first = max(0, min(earlier - MAX_REQUESTS // 2, len(inside) - MAX_REQUESTS))
    still_there = [i for i in inside[:first] if pool.ended[i] > pool.queued[inside[first]]]
    return still_there[:MAX_REQUESTS] + inside[first : first + MAX_REQUESTS]


def usable_cores(pool: Pool) -> float:
    """工作线程要的多过核数、抢过 CPU 的话，当时抢到多少就是多少。"""
    starved = [
        row
        for row in pool.usage
        if row.workers_cpu + row.workers_starved > 1.2 * pool.cores * (row.end - row.begin)
    ]
    if not starved:
        return pool.cores
    return min(pool.cores, max(1, cores_used(starved, lambda row: row.workers_cpu)))


def computing_share(pool: Pool, index: int) -> float:
    """一个请求的几次采样很粗，所以只在它和同类大不相同时才用。"""
    usual = pool.totals[pool.kind[index]].doing
    own = pool.doing.get(index, usual)
    usual_share, own_share = (doing.computing / max(1, sum(doing)) for doing in (usual, own))
    is_unusual = sum(own) >= MIN_SAMPLES and abs(own_share - usual_share) > 0.5
    share = own_share if is_unusual else usual_share
    if share < 0.5:  # 多数时候睡着的请求，醒来等 CPU 的那一会儿也被采成了计算。
        return share * (1 - workers_starving(pool.total_usage))
    return share


def jobs_of(pool: Pool, requests: list[int], cores: float) -> dict[int, Job]:
    """从执行的时间里扣掉等 CPU 的部分。progress 是一个一直在算的线程能分到的 CPU 时间。"""
    shares = {i: computing_share(pool, i) for i in requests}
    changes = [(pool.started[i], shares[i]) for i in requests]
    changes += [(pool.ended[i], -shares[i]) for i in requests]
    progress_at, progress, computing, last = {}, 0.0, 0.0, 0
    for moment, change in sorted(changes):
        progress += (moment - last) * cores / max(cores, computing)
        progress_at[moment], computing, last = progress, computing + change, moment

    jobs = {}
    latest: dict[int, Job] = {}  # 还没开始的请求，就当它和上一个同类的一样
    for i in requests:
        started, ended, share = pool.started[i], pool.ended[i], shares[i]
        work = (progress_at[ended] - progress_at[started]) * share
        jobs[i] = Job(is_lookup(pool, i), (ended - started) * (1 - share), work)
        if pool.state[i] == WAITING:
            jobs[i] = latest.get(pool.kind[i], jobs[i])
        latest[pool.kind[i]] = jobs[i]
    return jobs


def repeat_visits(pool: Pool, last_steps: dict[int, int]) -> Iterator[tuple[int, int]]:
    """n 个用户各自等到回答才再问，第 k 个回答就引出第 k + n 次提问。给出这样的配对。

    last_steps 是每次提问的第一个请求 → 最后一个请求。按时到来的提问不等回答，配出的间隔参差不齐。
    """
    asks = list(last_steps)
    answers = sorted(last_steps.values(), key=pool.ended.__getitem__)
    users = answered = 0
    for asked, first in enumerate(asks):
        while answered < asked and pool.ended[answers[answered]] <= pool.queued[first]:
            answered += 1
        users = max(users, asked + 1 - answered)
    pairs = list(zip(answers, asks[users:]))
    if len(pairs) < users:
        return
    pauses = sorted(pool.queued[ask] - pool.ended[answer] for answer, ask in pairs)
    response = median(pool.ended[last] - pool.queued[first] for first, last in last_steps.items())
    if pauses[len(pauses) * 3 // 4] - pauses[len(pauses) // 4] < response / 10:
        yield from pairs


def predecessors(pool: Pool, requests: list[int]) -> dict[int, int]:
    """请求 → 引出它的请求。在回调里提交的有记录；绕过网络或者定时器的，只能从节奏看出来。"""
    found, first_step = {}, {}
    last_steps: dict[int, dict[int, int]] = defaultdict(dict)
    for i in requests:
        first_step[i] = i
        if pool.parent[i] in first_step:
            found[i] = pool.parent[i]
            first_step[i] = first_step[found[i]]
        first = first_step[i]
        steps = last_steps[pool.kind[first]]
        steps[first] = max(steps.get(first, i), i, key=pool.ended.__getitem__)
    for steps in last_steps.values():
        found |= {ask: answer for answer, ask in repeat_visits(pool, steps)}
    return found


class Workload:
    """从记录里整理出的一段负载。"""

    def __init__(self, pool: Pool, centre: int) -> None:
        self.pool = pool
        self.requests = around(pool, centre)
        self.cores = usable_cores(pool)
        self.jobs = jobs_of(pool, self.requests, self.cores)
        self.arrivals: list[tuple[float, int, int]] = []
        self.followers: dict[int, list[int]] = defaultdict(list)
        after = predecessors(pool, self.requests)
        self.has_guesses = any(pool.parent[i] != earlier for i, earlier in after.items())
        for i in self.requests:
            if i in after:
                self.followers[after[i]].append(i)
            else:
                self.arrivals.append((pool.queued[i], ARRIVES, i))

    def replay(self, nthreads: int, seed: int = 0) -> Outcome:
        """给了 seed，每个请求的用时就随机地差上一点，像真的又运行了一遍。"""
        jobs = self.jobs
        if seed:
            dice = Random(seed)
            jobs = {i: job.scaled(dice.uniform(0.97, 1.03)) for i, job in jobs.items()}
        return Simulation(self, jobs, nthreads).run()


class Simulation:
    """第 5 章的线程池，只是时间由事件推着走。"""

    def __init__(self, load: Workload, jobs: dict[int, Job], nthreads: int) -> None:
        self.load, self.jobs = load, jobs
        self.idle, self.slow_slots = nthreads, lookup_cap(nthreads)
        self.wq: deque[int] = deque()  # MARKER 代表 slow_wq
        self.slow_wq: deque[int] = deque()
        self.events = list(load.arrivals)
        heapify(self.events)
        self.computing: list[tuple[float, int]] = []  # progress 到了多少，哪个请求就算完
        self.now = self.progress = 0.0
        self.queued: dict[int, float] = {}
        self.started: dict[int, float] = {}
        self.outcome: Outcome = {}

    def run(self) -> Outcome:
        while self.events or self.computing:
            speed = self.load.cores / max(self.load.cores, len(self.computing))
            next_event = self.events[0][0] if self.events else inf
            next_result = inf
            if self.computing:
                next_result = self.now + (self.computing[0][0] - self.progress) / speed
            moment = min(next_event, next_result)
            self.progress += (moment - self.now) * speed
            self.now = moment
            if next_result <= next_event:
                self.finish(heappop(self.computing)[1])
            else:
                self.happen(*heappop(self.events)[1:])
            self.dispatch()
        return self.outcome

    def happen(self, what: int, index: int) -> None:
        job = self.jobs[index]
        if what == WAKES:
            heappush(self.computing, (self.progress + job.work, index))
            return
        self.queued[index] = self.now
        if not job.is_lookup:
            self.wq.append(index)
            return
        if not self.slow_wq:
            self.wq.append(MARKER)
        self.slow_wq.append(index)

    def dispatch(self) -> None:
        while self.idle and self.wq:
            if self.wq[0] != MARKER:
                self.start(self.wq.popleft())
            elif self.slow_slots:
                self.wq.popleft()
                self.start(self.slow_wq.popleft())
                if self.slow_wq:
                    self.wq.append(MARKER)
            elif len(self.wq) > 1:
                self.wq.rotate(-1)
            else:
                break

    def start(self, index: int) -> None:
        job = self.jobs[index]
        self.idle -= 1
        self.slow_slots -= job.is_lookup
        self.started[index] = self.now
        heappush(self.events, (self.now + job.sleep, WAKES, index))

    def finish(self, index: int) -> None:
        pool = self.load.pool
        self.idle += 1
        self.slow_slots += self.jobs[index].is_lookup
        self.outcome[index] = Visit(self.queued[index], self.started[index], self.now)
        for follower in self.load.followers.get(index, ()):
            pause = pool.queued[follower] - pool.ended[index]
            heappush(self.events, (self.now + pause, ARRIVES, follower))

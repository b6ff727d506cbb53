"""把读到的请求填进 Pool 的各列，再看它们说不说得通。两个版本的格式共用。"""
from typing import Iterable, NamedTuple

from .model import CANCELLED, DONE, RUNNING, WAITING, Doing, Pool, Totals, Unreadable, spread

IMPOSSIBLE = "里面有不可能的时刻"
MAX_WORKERS = 1024
LONGEST_RUN = 20 * 365 * 86400 * 10**9  # 没有哪个进程活得了二十年。


class Request(NamedTuple):
    """还没发生的事，时刻是 0。"""

    queued: int
    started: int
    ended: int
    collected: int
    kind: int
    worker: int
    text: bytes


def check_header(pool: Pool) -> None:
    is_possible = (
        0 < pool.began <= pool.end < pool.began + LONGEST_RUN
        and 0 < pool.nthreads <= MAX_WORKERS
        and pool.cores > 0
    )
    if not is_possible:
        raise Unreadable("文件头损坏了")


def kind_named(pool: Pool, name: str) -> int:
    """不同的地址可能查出同一个名字，算作一种。"""
    if name not in pool.kinds:
        pool.kinds.append(name)
    return pool.kinds.index(name)


def subject(fd: int, path: bytes) -> bytes:
    if fd < 0:
        return path
    return b"fd %d %b" % (fd, path) if path else b"fd %d" % fd


def add(pool: Pool, request: Request) -> bool:
    """添在末尾。它的时刻不可能发生，就不添，返回 False。"""
    queued, started, ended, collected, kind, worker, text = request
    if ended:
        state = DONE if started else CANCELLED
    else:
        state = RUNNING if started else WAITING
    finished = ended or pool.end
    taken, called_back = started or finished, collected or pool.end
    is_possible = (
        pool.began <= queued <= taken <= finished <= called_back <= pool.end
        and (ended or not collected)
        and (0 < worker <= pool.nthreads or not started)
    )
    if not is_possible:
        return False

    if not collected:
        (pool.uncollected if ended else pool.unfinished).append(len(pool))
    pool.queued.append(queued)
    pool.started.append(taken)
    pool.ended.append(finished)
    pool.collected.append(called_back)
    pool.kind.append(kind)
    pool.worker.append(worker if started else 0)
    pool.state.append(state)
    pool.texts.append(text)
    return True


def check_workers(pool: Pool) -> None:
    """一个线程同时只执行一个请求。"""
    free_at = [0] * (pool.nthreads + 1)
    for index in sorted(range(len(pool)), key=pool.started.__getitem__):
        worker = pool.worker[index]
        if worker and pool.started[index] < free_at[worker]:
            raise Unreadable(IMPOSSIBLE)
        free_at[worker] = pool.ended[index]


def summed(samples: Iterable[Doing]) -> Doing:
    return Doing(*map(sum, zip(*samples)))


def totals_of(pool: Pool, members: list[int]) -> Totals:
    """这些请求的准确的合计。"""
    ran = [i for i in members if pool.state[i] in (DONE, RUNNING)]
    over = [i for i in members if pool.state[i] in (DONE, CANCELLED)]
    return Totals(
        submitted=len(members),
        cancelled=sum(pool.state[i] == CANCELLED for i in over),
        wait=spread(pool.started[i] - pool.queued[i] for i in members),
        run=spread(pool.ended[i] - pool.started[i] for i in ran),
        back=spread(pool.collected[i] - pool.ended[i] for i in over),
        doing=summed(pool.doing[i] for i in ran if i in pool.doing),
    )


def total_up(pool: Pool) -> None:
    """细节齐全的时候，合计直接从各列里算。"""
    members: list[list[int]] = [[] for _ in pool.kinds]
    for index, kind in enumerate(pool.kind):
        members[kind].append(index)
    pool.totals = [totals_of(pool, each) for each in members]

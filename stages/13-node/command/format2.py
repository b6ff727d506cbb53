"""第 2 版的记录：飞行记录仪。布局见 cells.py。"""
import errno
import os
from pathlib import Path
from typing import BinaryIO

from . import cells, columns, histograms, kinds, progress
from .cells import Snapshot
from .columns import IMPOSSIBLE
from .model import Doing, Pool, Span, Unreadable, Usage

SLACK = 10**9  # 进程可能正好死在写了一半的时候，有的数会差一点。


def last_moment(snapshot: Snapshot) -> int:
    """不拿锁写下的时刻，可以比文件头里的稍晚一点。"""
    bodies = (snapshot.body(cells.REQUEST, index) for index in snapshot.holding[cells.REQUEST])
    last = max((max(body[2:5]) for body in bodies), default=0)
    if last > snapshot.now + cells.MAX_LEAD:
        raise Unreadable(IMPOSSIBLE)
    return max(last, snapshot.now)


def empty_pool(path: Path, snapshot: Snapshot) -> Pool:
    header = snapshot.header
    (command,) = snapshot.holding[cells.COMMAND]
    pool = Pool(
        path,
        version=2,
        pid=header.pid,
        arguments=snapshot.text(command).rstrip(b"\0").split(b"\0"),
        nthreads=max(header.nthreads, 1),  # 可能正在创建第一个线程。
        cores=header.millicores / 1000,
        began=header.began,
        end=snapshot.now if snapshot.is_alive else last_moment(snapshot),
        is_alive=snapshot.is_alive,
        wall_offset=header.wall_offset,
        loop_thread=header.loop_thread,
    )
    columns.check_header(pool)
    is_intact = (
        (snapshot.is_alive or abs(header.began + header.lifetime - header.latest) < SLACK)
        and header.error in (0, *errno.errorcode)
        and 0 <= header.began + header.wall_offset < 2**62
        and header.horizon <= header.latest
    )
    if not is_intact:
        raise Unreadable("文件头损坏了")
    return pool


def add_kinds(pool: Pool, snapshot: Snapshot) -> dict[int, int]:
    """返回记录里种类的编号 → pool.kinds 的下标。"""
    codes = {}
    for index in snapshot.holding[cells.KIND]:
        number, request_type, fs_type, offset = snapshot.body(cells.KIND, index)[:4]
        file, _, symbol = snapshot.text(index).partition(b"\0")
        name = kinds.name(request_type, fs_type, file, symbol, offset)
        codes[number] = columns.kind_named(pool, name)
    return codes


def add_requests(pool: Pool, snapshot: Snapshot, codes: dict[int, int]) -> set[int]:
    """返回还没算进合计的请求。进程还在写的时候，说不通的格子是抄到一半被改写了，不算损坏。"""
    unsettled = set()
    by_serial: dict[int, int] = {}
    callers = {b"": 0}
    texts: dict[bytes, bytes] = {}  # 相同的文字只留一份。
    indexes = snapshot.holding[cells.REQUEST]
    for index in sorted(indexes, key=lambda index: snapshot.body(cells.REQUEST, index)[1]):
        progress.step("正在读记录")
        body = snapshot.body(cells.REQUEST, index)
        serial, queued, started, ended, collected, thread, parent, fd, number, worker = body[:10]
        if pool.is_alive and max(started, ended, collected) > pool.end:
            started, ended, collected = (time if time <= pool.end else 0 for time in body[2:5])
        caller, _, path = snapshot.text(index).partition(b"\0")
        text = columns.subject(fd, path)
        text = texts.setdefault(text, text)
        is_added = number in codes and columns.add(
            pool, columns.Request(queued, started, ended, collected, codes[number], worker, text)
        )
        if not is_added and pool.is_alive:
            continue
        if not is_added:
            raise Unreadable(IMPOSSIBLE)

        pool.thread.append(thread)
        pool.parent.append(by_serial.get(parent, -1))
        pool.caller.append(callers.setdefault(caller, len(callers)))
        by_serial[serial] = len(pool) - 1
        if any(body[10:]):
            pool.doing[len(pool) - 1] = Doing(*body[10:])
        if snapshot.is_unsettled(index):
            unsettled.add(len(pool) - 1)
    pool.callers = list(callers)
    return unsettled.union(pool.unfinished, pool.uncollected)


def is_possible(usage: Usage, pool: Pool) -> bool:
    most = (usage.end - usage.begin + SLACK) * columns.MAX_WORKERS
    return (
        pool.began <= usage.begin < usage.end <= pool.end
        and max(usage[2:]) <= most
        and usage.loop_busy <= usage.loop_samples
    )


def add_usage(pool: Pool, snapshot: Snapshot) -> None:
    for index in snapshot.holding[cells.TOTAL]:
        pool.total_usage = Usage(*snapshot.body(cells.TOTAL, index))
        if not (pool.is_alive or is_possible(pool.total_usage, pool)):
            raise Unreadable(IMPOSSIBLE)
    for index in snapshot.holding[cells.USAGE]:
        usage = Usage(*snapshot.body(cells.USAGE, index))
        if is_possible(usage, pool):
            pool.usage.append(usage)
        elif not pool.is_alive:
            raise Unreadable(IMPOSSIBLE)
    pool.usage.sort()


def spans_of(pool: Pool, header: cells.Header) -> list[Span]:
    kept = [
        (header.queue_stall_begin, header.queue_stall_end),
        (header.loop_stall_begin, header.loop_stall_end),
        (header.horizon, pool.end),
    ]
    merged: list[Span] = []
    for begin, end in sorted(kept):
        begin, end = max(begin, pool.began), min(end, pool.end)
        if merged and begin <= merged[-1].end:
            merged[-1] = Span(merged[-1].begin, max(end, merged[-1].end))
        elif begin < end:
            merged.append(Span(begin, end))
    return merged or [Span(pool.end, pool.end)]


def add_totals(pool: Pool, snapshot: Snapshot, codes: dict[int, int], unsettled: set[int]) -> None:
    histograms.total_up(pool, snapshot, codes, unsettled)
    lifetime = pool.end - pool.began
    if not (pool.is_alive or all(histograms.is_possible(each, lifetime) for each in pool.totals)):
        raise Unreadable("里面的合计不可能是真的")
    if snapshot.header.horizon == 0 and snapshot.header.unlisted == 0:
        columns.total_up(pool)


def add_gaps(pool: Pool, header: cells.Header) -> None:
    if header.unrecognised:
        pool.gaps.append(f"有 {header.unrecognised} 个请求认不出，或者记不下，报告里没有它们。")
    if header.unlisted:
        pool.gaps.append(f"同时在途的请求太多，有 {header.unlisted} 个只进了合计；请调大 --limit。")
    if header.error:
        reason = os.strerror(header.error)
        pool.gaps.append(f"记录文件没到上限就加不长了（{reason}），所以留下的细节少一些。")


def read(path: Path, file: BinaryIO, is_alive: bool) -> Pool:
    snapshot = Snapshot(file, is_alive)
    pool = empty_pool(path, snapshot)
    codes = add_kinds(pool, snapshot)
    unsettled = add_requests(pool, snapshot, codes)
    add_usage(pool, snapshot)
    if not is_alive:
        columns.check_workers(pool)
    pool.spans = spans_of(pool, snapshot.header)
    add_totals(pool, snapshot, codes, unsettled)
    add_gaps(pool, snapshot.header)
    return pool

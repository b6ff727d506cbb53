"""第 1 版的记录：一个文件头，后面是按提交顺序排列的请求；到了上限就停止记录。"""
import errno
import json
import os
from array import array
from contextlib import suppress
from mmap import ACCESS_READ, mmap
from pathlib import Path
from struct import Struct
from typing import BinaryIO, Iterator, NamedTuple

from . import columns, kinds, progress
from .model import Doing, Pool, Span, Unreadable, Usage

HEADER = Struct("=12x3I6Q256s")
WORKER = Struct("=16x2Q")  # 用掉的 CPU，等 CPU 的时间
NAME = Struct("=64s184sQ")  # 任务的文件、符号和偏移
RECORD = Struct("=3Q2Hi4H")
NAMES_AT = HEADER.size + columns.MAX_WORKERS * WORKER.size
RECORDS_AT = NAMES_AT + 256 * NAME.size
LONGEST_START = 60 * 10**9  # 线程池是为第一个请求才启动的。


class Header(NamedTuple):
    pid: int
    nthreads: int
    cores: int
    began: int
    seen_alive: int
    stopped: int
    error: int
    dropped: int
    used: int
    command: bytes


class Record(NamedTuple):
    queued: int
    started: int
    ended: int
    computing: int
    blocked: int
    fd: int
    worker: int
    type: int
    subtype: int
    length: int


def records_in(data: mmap) -> Iterator[tuple[int, Record]]:
    position = RECORDS_AT
    while position < len(data):
        record = Record._make(RECORD.unpack_from(data, position))
        yield position, record
        position += RECORD.size + (record.length + 7) // 8 * 8


def paths_beside(trace: Path) -> dict[int, bytes]:
    """采样时查到的：记录的位置 → 它的描述符是哪个文件。"""
    paths = {}
    with suppress(FileNotFoundError, ValueError), trace.with_suffix(".paths").open() as lines:
        for position, path in map(json.loads, lines):
            paths[position] = os.fsencode(path)
    return paths


def name_of(data: mmap, record: Record) -> str:
    file, symbol, offset = b"", b"", 0
    if record.type == kinds.WORK:
        file, symbol, offset = NAME.unpack_from(data, NAMES_AT + record.subtype * NAME.size)
    return kinds.name(record.type, record.subtype, file.rstrip(b"\0"), symbol.rstrip(b"\0"), offset)


def add_requests(pool: Pool, data: mmap) -> None:
    paths = paths_beside(pool.path)
    codes: dict[tuple[int, int], int] = {}
    texts: dict[bytes, bytes] = {}  # 相同的文字只留一份。
    for position, record in records_in(data):
        if len(pool) % 65536 == 0:
            progress.step(f"已经读了 {len(pool)} 个请求")
        key = record.type, record.subtype
        if key not in codes:
            codes[key] = columns.kind_named(pool, name_of(data, record))
        text = data[position + RECORD.size : position + RECORD.size + record.length]
        text = columns.subject(record.fd, paths.get(position, text))
        if record.computing or record.blocked:
            pool.doing[len(pool)] = Doing(computing=record.computing, asleep=record.blocked)
        request = columns.Request(
            *record[:3], record.ended, codes[key], record.worker, texts.setdefault(text, text)
        )
        is_in_order = not pool.queued or pool.queued[-1] <= record.queued
        if not (is_in_order and columns.add(pool, request)):
            raise Unreadable(columns.IMPOSSIBLE)


def read(path: Path, file: BinaryIO, is_alive: bool) -> Pool:
    header = Header._make(HEADER.unpack(os.pread(file.fileno(), HEADER.size, 0)))
    if header.used > path.stat().st_size:
        raise Unreadable("文件被截短了")
    if header.error not in (0, *errno.errorcode) or bool(header.error) != bool(header.stopped):
        raise Unreadable("文件头损坏了")
    with mmap(file.fileno(), header.used, access=ACCESS_READ) as data:
        latest = max((max(record[:3]) for _, record in records_in(data)), default=header.began)
        pool = Pool(
            path,
            version=1,
            pid=header.pid,
            arguments=header.command.rstrip(b"\0").split(b"\0"),
            nthreads=header.nthreads,
            cores=header.cores,
            began=header.began,
            end=max(latest, header.seen_alive, header.stopped),
            is_alive=is_alive,
        )
        columns.check_header(pool)
        add_requests(pool, data)
        cpu, starved = map(sum, zip(*WORKER.iter_unpack(data[HEADER.size : NAMES_AT])))

    if pool.queued and pool.queued[0] - pool.began > LONGEST_START:
        raise Unreadable(columns.IMPOSSIBLE)
    pool.thread = array("I", [0]) * len(pool)
    pool.caller = array("I", [0]) * len(pool)
    pool.parent = array("i", [-1]) * len(pool)
    pool.spans = [Span(pool.began, header.stopped or pool.end)]
    pool.total_usage = Usage(pool.began, pool.end, workers_cpu=cpu, workers_starved=starved)
    if header.stopped:
        reason = "文件到了大小的上限" if header.error == errno.EFBIG else os.strerror(header.error)
        pool.gaps.append(f"记录中途停止了（{reason}），此后的 {header.dropped} 个请求没有记录。")
    columns.check_workers(pool)
    columns.total_up(pool)
    return pool

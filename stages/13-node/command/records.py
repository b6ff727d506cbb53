"""读入一个进程的记录。请求可能有几千万个，所以按列存放。"""
import errno
import json
import mmap
import os
import time
from array import array
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from . import kinds, layout
from .words import printable

DONE, CANCELLED, RUNNING, WAITING = range(4)


class Unreadable(Exception):
    """参数是原因。"""


class Pool:
    """一个进程的线程池。时刻是纳秒；还没发生的事，记作发生在 end。"""

    def __init__(self, path: Path) -> None:
        self.queued, self.started, self.ended = array("q"), array("q"), array("q")
        self.kind, self.worker, self.state = array("H"), array("H"), array("B")
        self.texts, self.text_at = bytearray(), array("Q", [0])  # 每段文字以 \0 结尾
        self.kinds: list[str] = []
        self.computing: Counter[int] = Counter()  # 各个种类的采样
        self.blocked: Counter[int] = Counter()
        self.unfinished: list[int] = []
        with path.open("rb", buffering=0) as file:
            self._read(file, paths_beside(path))

    def __len__(self) -> int:
        return len(self.queued)

    def text(self, index: int) -> bytes:
        return bytes(self.texts[self.text_at[index] : self.text_at[index + 1] - 1])

    def _read(self, file: BinaryIO, paths: dict[int, bytes]) -> None:
        self.command = printable(checked_header(file).command.rstrip(b"\0").replace(b"\0", b" "))
        self.is_alive = layout.is_being_written(file)
        # 程序还在运行时，读到一半才发生的事一概不算，得到的才是同一时刻的样子。
        now = time.monotonic_ns() if self.is_alive else 2**63
        self.header = header = checked_header(file)
        with mmap.mmap(file.fileno(), header.used, access=mmap.ACCESS_READ) as data:
            self._read_records(data, now, paths)
            workers = list(layout.WORKER.iter_unpack(data[layout.WORKERS_AT : layout.NAMES_AT]))
        self.on_cpu = sum(worker[2] for worker in workers)
        self.awaiting_cpu = sum(worker[3] for worker in workers)

        self.end = (
            now
            if self.is_alive
            else max(
                header.began,
                header.seen_alive,
                header.stopped,
                *(max(times, default=0) for times in (self.queued, self.started, self.ended)),
            )
        )
        for index in self.unfinished:
            self.started[index] = self.started[index] or self.end
            self.ended[index] = self.end
        if not (
            0 < header.nthreads <= layout.MAX_WORKERS
            and header.began <= self.end < 2**63
            and header.error in (0, *errno.errorcode)
        ):
            raise Unreadable("文件头损坏了")
        # 停止记录之后，不知道线程在做什么。
        self.known_until = min(header.stopped or self.end, self.end)

    def _read_records(self, data: mmap.mmap, now: int, paths: dict[int, bytes]) -> None:
        codes: dict[tuple[int, int], int] = {}
        position, used = layout.RECORDS_AT, self.header.used
        unpack, size = layout.RECORD.unpack_from, layout.RECORD.size
        while position < used:
            (
                queued,
                started,
                ended,
                computing,
                blocked,
                fd,
                worker,
                kind,
                subtype,
                length,
            ) = unpack(data, position)
            if queued > now:
                break
            if (code := codes.get((kind, subtype))) is None:
                code = codes[kind, subtype] = self._code_for(data, kind, subtype)
            if computing or blocked:
                self.computing[code] += computing
                self.blocked[code] += blocked
            self._add(queued, started if started <= now else 0, ended if ended <= now else 0)
            self.kind.append(code)
            self.worker.append(worker)
            self.texts += (
                data[position + size : position + size + length]
                if fd < 0
                else b"fd %d%b" % (fd, paths.get(position, b""))
            )
            self.texts.append(0)
            self.text_at.append(len(self.texts))
            position += size + (length + 7 & ~7)

    def _add(self, queued: int, started: int, ended: int) -> None:
        if ended:
            self.state.append(DONE if started else CANCELLED)
        else:
            self.unfinished.append(len(self.state))
            self.state.append(RUNNING if started else WAITING)
        self.queued.append(queued)
        self.started.append(started or ended)
        self.ended.append(ended)

    def _code_for(self, data: mmap.mmap, kind: int, subtype: int) -> int:
        origins: list[Any] = list(
            layout.NAME.iter_unpack(data[layout.NAMES_AT : layout.RECORDS_AT])
        )
        name = kinds.name(kind, subtype, origins)
        if name not in self.kinds:
            self.kinds.append(name)
        return self.kinds.index(name)


def checked_header(file: BinaryIO) -> layout.Header:
    header = layout.read_header(file)
    if header is None:
        raise Unreadable("没有文件头，建立它的时候也许磁盘已经满了")
    if header.magic != layout.MAGIC:
        raise Unreadable("不是 uvpool 的记录")
    if header.version != layout.VERSION:
        raise Unreadable(f"格式是第 {header.version} 版，这个 uvpool 只认第 {layout.VERSION} 版")
    if file.seek(0, 2) < header.used:
        raise Unreadable("文件被截短了")
    return header


def paths_beside(trace: Path) -> dict[int, bytes]:
    """采样时查到的：记录的位置 → 它的描述符是哪个文件。"""
    paths = {}
    with suppress(FileNotFoundError, ValueError), trace.with_suffix(".paths").open() as lines:
        for position, path in map(json.loads, lines):
            paths[position] = b" " + os.fsencode(path)
    return paths

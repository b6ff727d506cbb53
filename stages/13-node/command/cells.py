"""第 2 版的记录文件的布局，和 trace/format.h 一一对应。"""
import os
from collections import defaultdict
from struct import Struct
from typing import BinaryIO, NamedTuple

from .model import Unreadable

SIZE = 128
BUCKETS = 12
MAX_LEAD = 10_000_000
FREE, TEXT, COMMAND, REQUEST, KIND, TALLY, USAGE, TOTAL = range(8)

HEADER = Struct("=12xI3Qq7Q5I")
LINKS = Struct("=xB2x2I")  # length、serial、more
UNSETTLED_AT = 3
BODIES = {
    REQUEST: Struct("=4xI8x4Q2Ii2H4I"),
    KIND: Struct("=16x2HI3Q4Q3d3Q"),
    TALLY: Struct(f"=16x2HI{BUCKETS}Q"),
    USAGE: Struct("=16x9Q"),
    TOTAL: Struct("=16x9Q"),
}


class Header(NamedTuple):
    pid: int
    began: int
    lifetime: int
    latest: int
    wall_offset: int
    horizon: int
    queue_stall_begin: int
    queue_stall_end: int
    loop_stall_begin: int
    loop_stall_end: int
    unlisted: int
    unrecognised: int
    cells: int
    nthreads: int
    millicores: int
    loop_thread: int
    error: int


def read_header(file: BinaryIO) -> Header:
    data = os.pread(file.fileno(), HEADER.size, 0)
    if len(data) < HEADER.size:
        raise Unreadable("文件被截短了")
    return Header._make(HEADER.unpack(data))


class Snapshot:
    """文件的一份副本。进程还在写的话，抄的这一会儿里，有的格子会换了内容。

    now 是开始抄的时刻，此后的事都不该算；header 是抄完之后读的，所以它说还留着的细节，都抄到了。
    """

    def __init__(self, file: BinaryIO, is_alive: bool) -> None:
        self.is_alive = is_alive
        self.now = read_header(file).latest
        file.seek(0)
        self.data = file.read()
        self.header = read_header(file)
        if not is_alive and len(self.data) < self.header.cells * SIZE:
            raise Unreadable("文件被截短了")
        self.holding: dict[int, list[int]] = defaultdict(list)  # 内容 → 放着它的各个格子
        for index, content in enumerate(self.data[SIZE::SIZE], 1):
            if content > TOTAL:
                raise Unreadable("内容损坏了")
            self.holding[content].append(index)

    def body(self, content: int, index: int) -> tuple[int, ...]:
        return BODIES[content].unpack_from(self.data, index * SIZE)

    def is_unsettled(self, index: int) -> bool:
        return bool(self.data[index * SIZE + UNSETTLED_AT])

    def text(self, index: int) -> bytes:
        """接下去的格子已经另有主人的话，就只取到那里。"""
        owner = LINKS.unpack_from(self.data, index * SIZE)[1]
        pieces: dict[int, bytes] = {}
        while 0 < index < len(self.data) // SIZE and index not in pieces:
            length, serial, more = LINKS.unpack_from(self.data, index * SIZE)
            if serial != owner:
                break
            pieces[index] = self.data[(index + 1) * SIZE - length : (index + 1) * SIZE]
            index = more
        return b"".join(pieces.values())

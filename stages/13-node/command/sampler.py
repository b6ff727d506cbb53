"""从进程外面给忙着的工作线程采样：它是在计算，还是阻塞着。

“执行时间减去 CPU 时间”回答不了这个问题，因为其中还有等 CPU 的时间。内核里线程的状态可以：
R 是正在运行或者随时能运行，S 和 D 是阻塞。
"""
import json
import os
import select
import struct
import time
from contextlib import suppress
from pathlib import Path

from . import layout

INTERVAL = 0.01  # 秒
MAX_SAMPLES = 0xFFFF


class Watched:
    """一个还活着的进程的记录文件。"""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.file = path.open("r+b", buffering=0)

    def read(self, position: int, size: int) -> bytes:
        return os.pread(self.file.fileno(), size, position)

    def write(self, position: int, form: str, *values: int) -> None:
        os.pwrite(self.file.fileno(), struct.pack("=" + form, *values), position)

    def sample(self) -> bool:
        """返回以后还要不要再来。"""
        header = layout.read_header(self.file)
        if header is None:
            return time.time() - os.fstat(self.file.fileno()).st_mtime < 5
        if not layout.is_being_written(self.file):
            return False
        with suppress(OSError):  # 进程随时可能结束。
            self.write(layout.SEEN_ALIVE_AT, "Q", time.monotonic_ns())
            for index in range(header.nthreads):
                self.sample_worker(header.pid, layout.WORKERS_AT + index * layout.WORKER.size)
        return True

    def sample_worker(self, pid: int, slot: int) -> None:
        before = self.read(slot, layout.WORKER.size)
        tid, position, _, _ = layout.WORKER.unpack(before)
        if not position:
            return
        thread = f"/proc/{pid}/task/{tid}"
        state = contents(f"{thread}/stat").rpartition(b") ")[2][:1]
        computing, blocked, fd = layout.RECORD.unpack(self.read(position, layout.RECORD.size))[3:6]
        # read 和 write 只有描述符。被采到两次的算是慢的，值得查一下它是哪个文件。
        target = file_behind(thread, fd) if fd >= 0 and computing + blocked == 1 else ""
        has_moved_on = self.read(slot, layout.WORKER.size) != before
        if has_moved_on or state not in b"RSD" or max(computing, blocked) == MAX_SAMPLES:
            return
        self.write(
            position + layout.SAMPLES_AT,
            "2H",
            computing + (state == b"R"),
            blocked + (state != b"R"),
        )
        if target:
            with self.path.with_suffix(".paths").open("a") as paths:
                print(json.dumps([position, target]), file=paths)
        on_cpu, awaiting_cpu, _ = map(int, contents(f"{thread}/schedstat").split())
        self.write(slot + layout.CPU_TIMES_AT, "2Q", on_cpu, awaiting_cpu)


def contents(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return file.read(256)


def file_behind(thread: str, fd: int) -> str:
    with suppress(OSError):
        return os.readlink(f"{thread}/fd/{fd}")
    return ""


def sample_until_readable(raw: Path, pipe: int) -> None:
    known: set[str] = set()
    watched: list[Watched] = []
    pause = 0.0
    while not select.select([pipe], [], [], pause)[0]:
        began = time.thread_time()
        with suppress(OSError):
            for name in set(os.listdir(raw)) - known:
                known.add(name)
                watched += [Watched(raw / name)] if name.endswith(".trace") else []
        watched = [each for each in watched if each.sample()]
        pause = max(INTERVAL, 10 * (time.thread_time() - began))  # 至多用掉一个核的一成。

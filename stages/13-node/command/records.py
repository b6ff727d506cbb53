"""读入一个目录里的全部记录。"""
import os
import struct
from pathlib import Path
from typing import Iterator, Optional

from . import format1, format2, places, progress
from .model import Pool, Recording, Unreadable
from .words import printable

MAGIC = b"uvptrace"
READERS = {1: format1.read, 2: format2.read}
UNRECOGNISED = "它有一个线程池没有认出来。跟踪器认得 libuv 1.44 到 1.52 的线程池，每个进程一个"
REASONS = {
    "static": "它是静态链接的，不会载入跟踪器。要跟踪它，请换用动态链接的版本",
    "privileged": "它带着 setuid 或 capability，不理会 LD_PRELOAD。请运行一份不带这些的副本",
    "foreign": "它是为另一种体系结构编译的。要跟踪它，请用为那种体系结构编译的 uvpool",
    "unreadable": "它读不到跟踪器的库。请把 uvpool 装在这个用户也能读的地方",
    "unrecognised": UNRECOGNISED,
    "unwritable": "它建不了记录文件。请查看磁盘空间，以及 ulimit 对文件大小和内存的限制",
    "limit": "UVPOOL_TRACE_LIMIT 应当是正整数，单位是 MiB",
}


def untraced(place: Path) -> Iterator[str]:
    """记号的格式见 trace/settings.c；第 1 版的记号是一个目录。"""
    if (place / "unrecognised").is_dir():
        yield f"没有跟踪某个进程：{UNRECOGNISED}。"
    for note in places.notes_in(place):
        try:
            reason, pid, program = os.fsdecode(note.read_bytes()).split(" ", 2)
            yield f"没有跟踪进程 {int(pid)}（{printable(program)}）：{REASONS[reason]}。"
        except (OSError, ValueError, KeyError):
            yield f"有进程没能跟踪，记着原因的 {printable(note.name)} 也读不了。"


def read(path: Path) -> Optional[Pool]:
    """进程正在建立这个文件的话，就是 None。"""
    with path.open("rb", buffering=0) as file:
        is_alive = places.is_being_written(file)
        magic, version = struct.unpack("=8sI", file.read(12).ljust(12, b"\0"))
        if version == 0 and is_alive:
            return None
        if version == 0 and magic in (MAGIC, bytes(8)):
            raise Unreadable("没有文件头，建立它的时候也许磁盘已经满了")
        if magic != MAGIC:
            raise Unreadable("不是 uvpool 的记录")
        if version not in READERS:
            raise Unreadable(f"格式是第 {version} 版，这个 uvpool 只认到第 {max(READERS)} 版")
        try:
            return READERS[version](path, file, is_alive)
        except (struct.error, LookupError, OverflowError, ValueError):
            raise Unreadable("内容损坏了") from None


def locate(folder: Path) -> Path:
    raw = places.raw_of(folder)
    if not (os.path.isdir(raw) and os.access(raw, os.R_OK | os.X_OK)):
        cure = "请给出 -o 或者 UVPOOL_TRACE_FOLDER 所指的目录；线程池启动之后，那里才有记录。"
        raise Unreadable(f"{printable(folder)} 里没有你能读的记录。{cure}")
    spool = places.spool_of(raw)
    if spool is not None and not spool.is_dir():
        raise Unreadable(f"这次跟踪没有收尾，记录还留在运行它的那台机器的 {printable(spool)} 里。")
    return spool or raw


def load(folder: Path) -> Recording:
    place = locate(folder)
    pools, damaged = [], []
    for path in places.traces_in(place):
        progress.step(f"正在读 {printable(path.name)}")
        try:
            if (pool := read(path)) is not None:
                pools.append(pool)
        except Unreadable as reason:
            damaged.append(f"读不了 {printable(path)}，报告里没有这个进程：{reason}。")
        except OSError as error:
            damaged.append(f"读不了 {printable(path)}，报告里没有这个进程：{error.strerror}。")
    notes = list(untraced(place))
    if damaged and not pools:
        raise Unreadable("\nuvpool：".join([*notes, *damaged, "没有读得了的记录，所以不写报告。"]))
    return Recording(place, pools, notes, damaged)

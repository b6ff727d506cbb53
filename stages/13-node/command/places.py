"""一次跟踪的目录里，记录放在哪里。

记录最终在 uvpool-raw 里。uvpool trace 运行期间，它们先写进一个临时的目录，位置写在
uvpool-raw/spool 里：这样上一次的记录还留着，监视着工作目录的程序也看不到动静。
"""
import fcntl
import os
from pathlib import Path
from typing import BinaryIO, Optional

RAW = "uvpool-raw"
SPOOL_PREFIX = "uvpool-spool-"
DRAFT_PREFIX = "draft-"


def raw_of(folder: Path) -> Path:
    """使用者给出的也可能就是 uvpool-raw 本身。"""
    if folder.resolve().name == RAW and not (folder / RAW).is_dir():
        return folder
    return folder / RAW


def pointer_of(raw: Path) -> Path:
    return raw / "spool"


def spool_of(raw: Path) -> Optional[Path]:
    try:
        spool = raw / os.fsdecode(pointer_of(raw).read_bytes())
    except OSError:
        return None
    return spool if spool.name.startswith(SPOOL_PREFIX) else None


def traces_in(place: Path) -> list[Path]:
    return sorted(place.glob("*.trace"))


def notes_in(place: Path) -> list[Path]:
    return sorted(place.glob("*.note"))


def is_being_written(file: BinaryIO) -> bool:
    """写它的进程只要活着，就锁着它。"""
    try:
        fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    return False

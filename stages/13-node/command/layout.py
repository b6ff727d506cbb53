"""记录文件的布局，和 trace/format.h 一一对应。"""
import fcntl
from struct import Struct
from typing import BinaryIO, NamedTuple, Optional

MAGIC, VERSION = b"uvptrace", 1
MAX_WORKERS = 1024
HEADER = Struct("=8s4I6Q256s")
WORKER = Struct("=4Q")
NAME = Struct("=64s184sQ")
RECORD = Struct("=3Q2Hi4H")

SEEN_ALIVE_AT = 32  # 在文件头里
CPU_TIMES_AT = 16  # 在一个工作线程里
SAMPLES_AT = 24  # 在一条记录里
WORKERS_AT = HEADER.size
NAMES_AT = WORKERS_AT + MAX_WORKERS * WORKER.size
RECORDS_AT = NAMES_AT + 256 * NAME.size

RAW = "uvpool-raw"  # 记录文件都在 DIR 的这个子目录里


class Header(NamedTuple):
    magic: bytes
    version: int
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


def read_header(file: BinaryIO) -> Optional[Header]:
    """文件头还没写完，或者永远写不完了，就是 None。"""
    file.seek(0)
    data = file.read(HEADER.size)
    header = Header(*HEADER.unpack(data.ljust(HEADER.size, b"\0")))
    return header if header.version and len(data) == HEADER.size else None


def is_being_written(file: BinaryIO) -> bool:
    """写它的进程只要活着，就锁着它。"""
    try:
        fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    return False

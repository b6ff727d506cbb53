"""uvpool trace：准备目录，运行命令；另有一个进程在旁边采样，最后写报告。"""
import fcntl
import itertools
import os
import shutil
import signal
import sys
import time
import traceback
from contextlib import suppress
from pathlib import Path

from . import child, layout, report, sampler
from .words import printable


def unused_folder() -> Path:
    names = (f"uvpool-trace-{number}" for number in itertools.count(1))
    return Path(next(name for name in names if not os.path.lexists(name)))


def prepare(folder: Path) -> Path:
    """只清掉上一次跟踪留下的文件。目录一直锁到我们结束。"""
    raw, shown = folder / layout.RAW, printable(folder)
    outputs = [folder / name for name in report.OUTPUTS]
    if not raw.is_dir() and any(map(os.path.lexists, outputs)):
        sys.exit(f"uvpool：{shown} 里已经有别人的 index.html 或 trace.json。请用 -o 换一个目录。")
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        fcntl.flock(os.open(folder, os.O_RDONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)
        with suppress(FileNotFoundError):
            shutil.rmtree(raw)
        raw.mkdir(0o700)
        for path in outputs:
            path.unlink(missing_ok=True)
    except BlockingIOError:
        sys.exit(f"uvpool：另一次跟踪正在使用 {shown}。请用 -o 换一个目录。")
    except OSError as error:
        sys.exit(f"uvpool：无法把记录写进 {shown}（{error.strerror}）。请用 -o 换一个目录。")
    return raw.resolve()


def observe(folder: Path, pipe: int) -> None:
    """在自己的会话里运行，不理会信号。所以 uvpool 连同整个进程组被杀死，也还有人写报告。"""
    os.setsid()
    os.umask(0o077)
    child.let_go_of_streams()
    signal.pthread_sigmask(signal.SIG_BLOCK, child.FORWARDED)
    sampler.sample_until_readable(folder / layout.RAW, pipe)
    if not os.read(pipe, 1):
        time.sleep(0.2)  # uvpool 被杀死了，命令马上也会。
    report.make(folder)


def trace(command: list[str], folder: Path, limit: int) -> int:
    environment = child.preloading("uvpool-trace.so", UVPOOL_TRACE_LIMIT=str(limit))
    environment["UVPOOL_TRACE_FOLDER"] = str(prepare(folder))
    listening, telling = os.pipe()
    observer = os.fork()
    if observer == 0:
        try:
            os.close(telling)
            observe(folder, listening)
        except Exception:
            traceback.print_exc()
        os._exit(0)
    try:
        status = child.run(command, environment)
    except SystemExit:  # 命令没能运行，没有什么可报告的。
        os.kill(observer, signal.SIGKILL)
        raise
    os.write(telling, b".")
    child.wait_for(observer)
    return status

"""uvpool trace：准备目录，运行命令，写报告。"""
import fcntl
import itertools
import os
from contextlib import suppress
from pathlib import Path
from typing import Optional

from . import launcher, places, records, report, spool
from .outputs import Unwritable
from .words import printable, say


def new_folder() -> Path:
    """建得成才算抢到了这个名字，所以同时开始的几次跟踪不会撞上。"""
    for number in itertools.count(1):
        folder = Path(f"uvpool-trace-{number}")
        with suppress(FileExistsError):
            folder.mkdir(0o700)
            break
    return folder


def make_raw(folder: Path) -> Path:
    folder.mkdir(0o700, parents=True, exist_ok=True)
    (folder / places.RAW).mkdir(0o700, exist_ok=True)
    return (folder / places.RAW).resolve()


def prepare(folder: Path) -> Path:
    """返回临时的目录。uvpool-raw 一直锁到我们结束。"""
    raw = make_raw(folder)
    try:
        fcntl.flock(os.open(raw, os.O_RDONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise Unwritable(f"另一次跟踪正在使用 {printable(folder)}。请用 -o 换一个目录。") from None
    left_over = places.spool_of(raw)  # 上一次跟踪没能收尾。
    if left_over is not None and places.traces_in(left_over):
        spool.keep(left_over, raw)
    elif left_over is not None:
        spool.discard(left_over, raw)
    return spool.create(raw)


def is_ours(folder: Path) -> bool:
    """还不存在；或者是以前的跟踪建的，里面没有别的东西。"""
    if not os.path.lexists(folder):
        return True
    names = {places.RAW, "index.html", "trace.json"}
    is_private = folder.stat().st_mode & 0o777 == 0o700
    return is_private and (folder / places.RAW).is_dir() and names.issuperset(os.listdir(folder))


def run_with_passage(command: list[str], settings: dict[str, str], folder: Path) -> int:
    """从 root 换成别的用户的进程，要穿过 folder 才到得了里面的临时目录。"""
    handle = os.open(folder, os.O_RDONLY)
    os.chmod(handle, 0o711)
    status = launcher.run(command, settings)
    os.chmod(handle, 0o700)
    return status


def finish(folder: Path, place: Path, status: int) -> bool:
    """返回要不要写报告。命令失败了，又什么也没记下，就不动上一次的结果。"""
    raw = make_raw(folder)  # 命令可能清空过这个目录。
    if not place.is_dir():
        raise Unwritable(f"记录所在的 {printable(place)} 被删掉了。请用 -o 换一个目录。")
    has_previous = bool(places.traces_in(raw))
    is_failure = status in launcher.NOT_STARTED or (status != 0 and has_previous)
    if places.traces_in(place) or not is_failure:
        spool.keep(place, raw)
        return True

    for sentence in records.untraced(place):
        say(f"uvpool：{sentence}")
    spool.discard(place, raw)
    if has_previous:
        say(f"uvpool：命令失败了，也没有记录到线程池。{printable(folder)} 里仍是上一次的结果。")
    with suppress(OSError):
        raw.rmdir()
    return False


def trace(command: list[str], chosen: Optional[str], settings: dict[str, str]) -> None:
    settings = settings | launcher.preloading("uvpool-trace.so")
    folder = Path(os.path.expanduser(chosen or "."))
    try:
        may_open_up = os.geteuid() == 0 and (not chosen or is_ours(folder))
        if not chosen:
            folder = new_folder()
        place = prepare(folder)
    except OSError as error:
        problem = f"无法把记录写进 {printable(folder)}（{error.strerror}）"
        raise Unwritable(f"{problem}。请用 -o 换一个目录。") from None

    where = {"UVPOOL_TRACE_FOLDER": str(folder.resolve()), "UVPOOL_TRACE_SPOOL": str(place)}
    if may_open_up and place.is_relative_to(folder.resolve()):
        status = run_with_passage(command, settings | where, folder)
    else:
        status = launcher.run(command, settings | where)
    try:
        wants_report = finish(folder, place, status)
    except OSError as error:
        raise Unwritable(
            f"没能把记录从 {printable(place)} 搬进 {printable(folder)}（{error.strerror}）。"
        ) from None
    if wants_report:
        launcher.listen_for_stop()
        report.make(folder)
    elif not chosen:
        with suppress(OSError):
            folder.rmdir()

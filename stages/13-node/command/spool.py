"""临时的目录：建立它，事后把里面的记录搬进 uvpool-raw，或者扔掉。见 places.py。"""
import errno
import os
import shutil
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp

from . import places
from .places import SPOOL_PREFIX


def is_near_program(raw: Path) -> bool:
    """程序可能监视着它的工作目录。"""
    return Path.cwd() != Path("/") and raw.is_relative_to(Path.cwd())


def move_away(spool: Path) -> Path:
    """改名成功，两处才在同一个挂载点上，存亡与共；容器和 PrivateTmp 的临时目录却会先消失。"""
    parent = Path(mkdtemp(prefix=SPOOL_PREFIX, dir="/var/tmp")).resolve()
    try:
        parent.chmod(spool.parent.stat().st_mode)
        return spool.rename(parent / spool.name)
    except OSError:
        parent.rmdir()
        raise


def make_in(parent: Path) -> Path:
    """root 启动的服务常会换成别的用户，所以让谁都能写；它的名字，不是这些进程就猜不到。"""
    spool = Path(mkdtemp(prefix=SPOOL_PREFIX + os.urandom(16).hex(), dir=parent))
    if os.geteuid() == 0:
        spool.chmod(0o1733)
        parent.chmod(0o711)
    return spool


def point_at(spool: Path, raw: Path) -> None:
    """在里面的写成相对路径，整个目录搬了家也找得到。"""
    pointer = places.pointer_of(raw)
    pointer.touch(0o600)
    pointer.write_bytes(os.fsencode(spool.name if spool.parent == raw else spool))


def create(raw: Path) -> Path:
    spool = make_in(raw)
    with suppress(OSError):  # 搬不走就留在原地，由 trace/watches.c 替它遮掩。
        if is_near_program(raw):
            spool = move_away(spool)
    try:
        point_at(spool, raw)
    except OSError:
        dissolve(spool, raw)
        raise
    return spool


def clear(raw: Path) -> None:
    """删掉上一次的记录。.paths 文件和 unrecognised 目录是第 1 版的。"""
    for old in [*places.traces_in(raw), *places.notes_in(raw), *raw.glob("*.paths")]:
        old.unlink()
    for old in [raw / "unrecognised", *raw.glob(places.DRAFT_PREFIX + "*")]:
        shutil.rmtree(old, ignore_errors=True)


def is_record(path: Path) -> bool:
    """别的用户的进程也能往里写，所以别的东西一概不要。"""
    return path.suffix in (".trace", ".note") and path.is_file() and not path.is_symlink()


def dissolve(spool: Path, raw: Path) -> None:
    """把剩下的记录搬进 raw，再撤掉 spool。留在后台的进程可能这时又添了一个。"""
    while spool.is_dir():
        for path in spool.iterdir():
            if is_record(path):
                shutil.move(path, raw / path.name)
            else:
                path.unlink()
        try:
            spool.rmdir()
        except OSError as error:
            if error.errno != errno.ENOTEMPTY:
                raise
    if spool.parent.name.startswith(SPOOL_PREFIX):
        with suppress(OSError):
            spool.parent.rmdir()
    places.pointer_of(raw).unlink(missing_ok=True)
    raw.chmod(0o700)


def keep(spool: Path, raw: Path) -> None:
    """用临时目录里的记录换掉上一次的。"""
    clear(raw)
    dissolve(spool, raw)


def discard(spool: Path, raw: Path) -> None:
    """里面没有记录，上一次的就不动。"""
    for note in places.notes_in(spool):
        note.unlink()
    dissolve(spool, raw)

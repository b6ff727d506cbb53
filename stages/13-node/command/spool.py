"""临时的目录：建立它，事后把里面的记录搬进 uvpool-raw，或者扔掉。见 places.py。"""
import os
import shutil
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp

from . import places

PREFIX = "uvpool-spool-"


def is_near_program(raw: Path) -> bool:
    """程序可能监视着它的工作目录。另外挂载进来的目录不算，那是特意用来存放记录的。"""
    here = Path.cwd()
    return (
        here != Path("/") and raw.is_relative_to(here) and raw.stat().st_dev == here.stat().st_dev
    )


def make_far_away() -> Path:
    """root 启动的服务常会换成别的用户，所以里层谁都能写；它的名字，不是这些进程就猜不到。"""
    outer = mkdtemp(prefix=PREFIX, dir=os.environ.get("TMPDIR") or "/var/tmp")
    inner = mkdtemp(prefix=os.urandom(16).hex(), dir=outer)
    if os.geteuid() == 0:
        os.chmod(inner, 0o1733)
        os.chmod(outer, 0o711)
    return Path(inner).resolve()


def create(raw: Path) -> Path:
    spool = None
    if is_near_program(raw):
        with suppress(OSError):  # 容器的根目录可能是只读的。
            spool = make_far_away()
    if spool is None:
        spool = Path(mkdtemp(prefix=PREFIX, dir=raw))
    pointer = places.pointer_of(raw)
    pointer.touch(0o600)
    # 在里面的写成相对路径，整个目录搬了家也找得到。
    pointer.write_bytes(os.fsencode(spool.name if spool.parent == raw else spool))
    return spool


def records_in(place: Path) -> list[Path]:
    return places.traces_in(place) + places.notes_in(place)


def is_in_use(path: Path) -> bool:
    with path.open("rb") as file:
        return places.is_being_written(file)


def keep(spool: Path, raw: Path) -> None:
    """用临时目录里的记录换掉上一次的。"""
    for old in records_in(raw) + list(raw.glob("*.paths")):
        old.unlink()
    is_other_disk = spool.stat().st_dev != raw.stat().st_dev
    if is_other_disk and any(map(is_in_use, places.traces_in(spool))):
        return  # 留在后台的进程还在写。抄一份过来，就看不到它以后写的了。
    for path in records_in(spool):
        shutil.move(path, raw / path.name)
    discard(spool, raw)


def discard(spool: Path, raw: Path) -> None:
    for note in places.notes_in(spool):
        note.unlink()
    with suppress(FileNotFoundError):
        spool.rmdir()
        if spool.parent.name.startswith(PREFIX):
            spool.parent.rmdir()
    places.pointer_of(raw).unlink(missing_ok=True)

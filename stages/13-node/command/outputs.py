"""写出报告的文件。只换掉 uvpool 自己写的、此后没人改过的。"""
import fcntl
import hashlib
import itertools
import json
import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Iterable, TextIO

from . import places, progress
from .words import printable, say

LEDGER = "written.json"  # 在 uvpool-raw 里：我们写过的文件，和它们的 SHA-256


class Unwritable(Exception):
    """参数是给人看的原因。"""


def digest(path: Path) -> str:
    checksum = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum.update(block)
    return checksum.hexdigest()


def read_ledger(file: TextIO) -> dict[str, str]:
    """读不出来，就当什么也没写过。"""
    try:
        return dict(json.load(file)["files"])
    except (ValueError, LookupError, TypeError):
        return {}


def is_ours_to_write(path: Path, ledger: dict[str, str]) -> bool:
    if not os.path.lexists(path):
        return True
    is_plain = path.is_file() and not path.is_symlink()
    return is_plain and path.name in ledger and digest(path) == ledger[path.name]


def place_for(wanted: Path, ledger: dict[str, str]) -> Path:
    others = (wanted.with_stem(f"{wanted.stem}-{number}") for number in itertools.count(2))
    return next(
        path for path in itertools.chain([wanted], others) if is_ours_to_write(path, ledger)
    )


def install(draft: Path, wanted: Path, ledger_path: Path) -> Path:
    """把草稿放到 wanted 或者它的旁边，记在账上。同时写报告的几个进程轮流来。"""
    ledger_path.touch(0o600)
    with ledger_path.open("r+", encoding="utf-8") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        ledger = read_ledger(file)
        path = place_for(wanted, ledger)
        ledger[path.name] = digest(draft)
        draft.replace(path)
        file.seek(0)
        json.dump({"version": 1, "files": ledger}, file)
        file.truncate()
    return path


def write(folder: Path, name: str, pieces: Iterable[str]) -> Path:
    """返回写在了哪里。只有主人能读；写完了才换掉旧的。"""
    raw, wanted = places.raw_of(folder), folder / name
    try:
        with TemporaryDirectory(prefix=places.DRAFT_PREFIX, dir=raw) as drafts:
            draft = Path(drafts, name)
            draft.touch(0o600)
            with draft.open("w", encoding="utf-8") as file:
                for piece in pieces:
                    file.write(piece)
                    progress.step(f"正在写 {name}")
            path = install(draft, wanted, raw / LEDGER)
    except OSError as error:
        cure = "解决之后，可以用 uvpool report 重新生成。"
        raise Unwritable(f"没能写出 {printable(wanted)}（{error.strerror}）。{cure}") from None
    if path != wanted:
        theirs, ours = printable(wanted), printable(path)
        say(f"uvpool：{theirs} 不是 uvpool 写的，或者有人改过，所以没有动它，改写到 {ours}。")
    return path

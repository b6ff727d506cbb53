"""用探索器录下播放器和挑战的数据，由 doc/book/players.py 调用。

    record.py 目录 名字…    把各自的数据写成 目录/名字.js
"""

import json
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat
from pathlib import Path

from . import game, watch
from .challenges import CHALLENGES
from .runs import PLAYERS

MAX_BYTES = 500_000


def write(name: str, folder: Path) -> None:
    """做成脚本而不是 JSON 文件：file:// 的页面不能 fetch。"""
    if name in PLAYERS:
        mount, data = "mountPlayer", watch.record_player(name)
    else:
        mount, data = "mountChallenge", game.record_challenge(CHALLENGES[name])
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    script = f"{mount}(document.currentScript.parentNode, {text});\n".encode()
    if len(script) > MAX_BYTES:
        sys.exit(f"{name} 的数据有 {len(script)} 字节，太大了；请减少抢占，或者换个小场景。")
    (folder / f"{name}.js").write_bytes(script)


def write_all(names: list[str], folder: Path) -> None:
    for name in names:
        write(name, folder)


def by_stage(names: tuple[str, ...]) -> list[list[str]]:
    """同一个阶段的要在同一个目录里构建，所以分在一组。费时的阶段排在前面。"""
    groups: dict[str, list[str]] = {}
    for name in names:
        stage = name if name in PLAYERS else game.stage_of(CHALLENGES[name])
        groups.setdefault(stage[:2], []).append(name)
    return [groups[number] for number in sorted(groups, reverse=True)]


def main(folder: str, *names: str) -> None:
    if unknown := set(names) - PLAYERS.keys() - CHALLENGES.keys():
        sys.exit(f"doc/book/player/ 里没有播放器 {'、'.join(sorted(unknown))}")
    os.environ.update(MAKEFLAGS="", WAKEUP="eventfd", SCENARIO="")  # 读者的设置不该改变书。
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(write_all, by_stage(names), repeat(Path(folder))))


if __name__ == "__main__":
    main(*sys.argv[1:])

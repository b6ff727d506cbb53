"""make 经环境变量传来的设置，见 doc/explorer.md。"""

import json
import os
import shlex
from dataclasses import asdict
from glob import glob
from pathlib import Path

from tests.tools.terminal import number, number_setting, setting
from .explorer import Limits
from .story import Story

# 场景没有时限，只有预算：它们的结论不该取决于机器的快慢。
A_DAY = 86400


def wants_every_step() -> bool:
    return setting("FULL") not in ("", "0")


def limits(is_program: bool = False) -> Limits:
    usual = Limits()
    seconds = setting("TIMEOUT") or str(usual.seconds if is_program else A_DAY)
    return Limits(
        number_setting("PREEMPTIONS", usual.preemptions, 20),
        number_setting("BUDGET", 10**12 if is_program else usual.runs, 10**12),
        number("TIMEOUT", seconds, 1, A_DAY),
    )


def words(name: str) -> list[str]:
    """像 shell 那样分词。"""
    try:
        return shlex.split(os.environ.get(name, ""))
    except ValueError:
        raise SystemExit(f"{name} 里的引号没有配对。") from None


def expand(pattern: str) -> list[str]:
    return [pattern] if os.path.exists(pattern) else sorted(glob(pattern)) or [pattern]


def files(name: str) -> list[Path]:
    """一个路径，里面可以有空格；或者几个路径，可以带 *。"""
    whole = os.path.expanduser(os.environ.get(name, "").strip())
    patterns = [whole] if os.path.exists(whole) else [os.path.expanduser(w) for w in words(name)]
    paths = [path for pattern in patterns for path in expand(pattern)]
    for path in paths:
        if os.path.isdir(path):
            raise SystemExit(f"{name} 要的是文件，而 {path} 是一个目录。")
        if not os.path.exists(path):
            shown = path if any(map(os.path.exists, paths)) else whole
            raise SystemExit(f"找不到 {name} 给的文件 {shown}；相对路径从仓库的根目录算起。")
    return [Path(path) for path in paths]


def save_result(story: Story | None, stage: str, bug: object = None) -> None:
    """给了 RESULT=文件，就把结果再写一份 JSON。书里的表格是照着它排的。"""
    if path := os.environ.get("RESULT"):
        told = asdict(story) if story else None
        data = {"version": 1, "stage": stage or None, "bug": bug, "story": told}
        Path(path).write_text(json.dumps(data, ensure_ascii=False), "utf-8")

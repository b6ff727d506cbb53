"""把数字和别人给的文字，写成给人看的样子。"""
import os
import re
import time
import unicodedata
from contextlib import suppress
from datetime import datetime, timezone
from pathlib import Path
from typing import Union

# 控制字符，行和段的分隔符，以及改变书写方向的字符。
CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")


def say(text: str) -> None:
    """写到标准错误。它已经关了，也不该影响报告和退出状态。"""
    with suppress(OSError), open(os.dup(2), "w", encoding="utf-8", errors="replace") as stderr:
        print(text, file=stderr)


def printable(raw: Union[bytes, str, Path]) -> str:
    """控制字符和不是 UTF-8 的字节改写成转义，免得终端把它们当成命令。"""
    text = os.fsencode(raw).decode("utf-8", "backslashreplace")
    return CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def command_line(arguments: list[bytes]) -> str:
    return printable(b" ".join(arguments))


def shortened(text: str, room: int) -> str:
    """从中间截：文件名和脚本的参数都在末尾。"""
    if len(text) <= room:
        return text
    head = room // 5
    return text[:head] + "…" + text[head + 1 - room :]


def path_tail(path: str, room: int) -> str:
    """略去前面的几层目录。"""
    slash = path.find("/", len(path) - room + 1) if len(path) > room else -1
    return "…" + path[slash:] if slash >= 0 else shortened(path, room)


def clock(unix_nanoseconds: int) -> str:
    """当地的日期和时间。"""
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(unix_nanoseconds // 10**9))


def timestamp(unix_nanoseconds: int) -> str:
    """给程序读的，ISO 8601。"""
    moment = datetime.fromtimestamp(unix_nanoseconds / 1e9, timezone.utc)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def milliseconds(nanoseconds: float) -> str:
    value = nanoseconds / 1e6
    if value < 1:
        return f"{value:.2f}"
    return f"{value:.1f}" if value < 10 else f"{value:.0f}"


def duration(nanoseconds: float) -> str:
    for unit, size in ("秒", 1e9), ("毫秒", 1e6):
        if (value := nanoseconds / size) >= 0.9995:
            return f"{value:.{0 if value >= 99.95 else 1}f} {unit}"
    return f"{nanoseconds / 1e3:.0f} 微秒"


def percent(part: float, whole: float) -> str:
    share = 100 * part / whole if whole else 0
    return "不到 1%" if 0 < share < 1 else f"{share:.0f}%"


def width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text)

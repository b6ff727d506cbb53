"""把数字和别人给的文字，写成给人看的样子。"""
import os
import unicodedata
from contextlib import suppress
from pathlib import Path
from typing import Union


def say(text: str) -> None:
    """写到标准错误。它已经关了，也不该影响报告和退出状态。"""
    with suppress(OSError), open(os.dup(2), "w", encoding="utf-8", errors="replace") as stderr:
        print(text, file=stderr)


def printable(raw: Union[bytes, str, Path]) -> str:
    """控制字符和不是 UTF-8 的字节改写成转义，免得终端把它们当成命令。"""
    text = os.fsencode(raw).decode("utf-8", "backslashreplace")
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def shortened(text: str, room: int) -> str:
    return text if len(text) <= room else text[: room - 1] + "…"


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

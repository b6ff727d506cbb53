"""报告写得久了，就说一声做到了哪里。"""
import time
from typing import Optional

from .words import say

PATIENCE = 2  # 秒

last_said: Optional[float] = None


def step(doing: str) -> None:
    """随时可以调用。从头一次调用算起，每隔 PATIENCE 至多说一句。"""
    global last_said
    now = time.monotonic()
    if last_said is None:
        last_said = now
    elif now - last_said >= PATIENCE:
        last_said = now
        say(f"uvpool：{doing}……")

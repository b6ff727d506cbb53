"""各个工具和读者打交道的方式：读 make 传来的变量，对齐汉字，数通过了几项，怎样结束。"""
import os
import signal
import sys
from collections.abc import Callable
from unicodedata import east_asian_width, normalize


def setting(name: str) -> str:
    return normalize("NFKC", os.environ.get(name, "")).strip()


def number(name: str, text: str, least: int, most: int) -> int:
    if not (text.isdecimal() and least <= int(text) <= most):
        sys.exit(f"{name} 应当是 {least} 到 {most} 之间的整数，而不是“{text}”。")
    return int(text)


def number_setting(name: str, default: int, most: int) -> int:
    return number(name, setting(name) or str(default), 0, most)


def width(text: str) -> int:
    return sum(2 if east_asian_width(c) in "WF" else 1 for c in text)


def pad(text: str, columns: int) -> str:
    return text + " " * (columns - width(text))


def tally(results: list[bool]) -> int:
    print(f"\n{results.count(True)} passed, {results.count(False)} failed")
    return int(False in results)


def run_main(main: Callable[..., int | None]) -> None:
    """输出接给了 head，或者读者按了 Ctrl-C，都安静地结束。"""
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        sys.exit(main(*sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)

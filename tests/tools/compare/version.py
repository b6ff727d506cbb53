"""libuv 的版本号。"""

import re


def numbers(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", version)]


def is_older(version: str, other: str) -> bool:
    return numbers(version) < numbers(other)

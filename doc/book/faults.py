"""记下发现的问题，最后一起报告：作者跑一次就能看到全部。"""
import sys

_found: list[str] = []


def report(where: object, message: str) -> None:
    _found.append(f"{where}: {message}")


def exit_if_any() -> None:
    if _found:
        unique = list(dict.fromkeys(_found))
        sys.exit("\n".join(unique) + f"\n共有 {len(unique)} 处问题。")

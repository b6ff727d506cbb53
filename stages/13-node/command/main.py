"""解读命令行。"""
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from . import child
from .words import say


def plug(command: list[str]) -> int:
    with TemporaryDirectory(prefix="uvpool-") as notes:
        status = child.run(command, child.preloading("uvpool-plug.so", UVPOOL_PLUG_NOTES=notes))
        if not any(Path(notes).iterdir()):
            say("uvpool：本书的线程池没有接到任何请求。程序要么没有调用 uv_queue_work，要么静态链接了 libuv。")
    return status


def main(arguments: list[str]) -> None:
    child.exit_like(plug(arguments[2:]))
    sys.exit(2)

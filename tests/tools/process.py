"""运行一个可能卡住的程序。"""
import os
import signal
from contextlib import suppress
from subprocess import DEVNULL, PIPE, STDOUT, Popen, TimeoutExpired
from typing import Any


def run(
    command: list[str], seconds: int, stderr: int = STDOUT, **options: Any
) -> tuple[int | None, str, str]:
    """退出码（超时是 None）、输出，和另给了 stderr=PIPE 时的标准错误。它的子进程也不会留下。"""
    with Popen(
        command,
        stdin=DEVNULL,
        stdout=PIPE,
        stderr=stderr,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,
        **options
    ) as process:
        try:
            output, errors = process.communicate(timeout=seconds)
            return process.returncode, output, errors
        except TimeoutExpired:
            pass
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        output, errors = process.communicate()
        return None, output, errors

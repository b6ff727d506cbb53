"""请 launcher/main.c 运行命令。"""
import os
import signal
import socket
import sys
import time
from contextlib import suppress
from pathlib import Path

from .words import printable

LIBRARIES = Path(__file__).resolve().parents[1]
SOCKET = 3
NOT_STARTED = (126, 127)  # shell 的惯例：命令无法运行，找不到命令


def preloading(library: str) -> dict[str, str]:
    """让命令载入 library 的环境变量。"""
    if ":" in str(LIBRARIES):
        sys.exit(f"uvpool：路径 {printable(LIBRARIES)} 里有冒号，动态链接器不认。请装到别处。")
    additions = {"LD_PRELOAD": str(LIBRARIES / library)}
    if " " in str(LIBRARIES):  # LD_PRELOAD 里不能有空格，LD_LIBRARY_PATH 里可以。
        additions = {"LD_PRELOAD": library, "LD_LIBRARY_PATH": str(LIBRARIES)}
    # 程序自己定义了 ASan 的默认选项，preload/libc.c 里的那一份就不算数了。
    additions["ASAN_OPTIONS"] = "verify_asan_link_order=0"
    return {
        name: f"{os.environ[name]}:{value}" if os.environ.get(name) else value
        for name, value in additions.items()
    }


def run(command: list[str], settings: dict[str, str]) -> int:
    """返回退出码；被信号结束的，返回信号的相反数。从此不再理会信号。"""
    signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    os.setsid()  # uvpool 连同整个进程组被杀死，也还有我们写报告。
    with open(os.devnull, "r+b") as nothing:
        os.dup2(nothing.fileno(), 0)
        os.dup2(nothing.fileno(), 1)

    plan = [str(len(command)), *(f"{name}={value}" for name, value in settings.items())]
    answer = b""
    with socket.socket(fileno=SOCKET) as line, suppress(ConnectionError):
        line.sendall(b"".join(os.fsencode(item) + b"\0" for item in plan))
        line.shutdown(socket.SHUT_WR)
        answer = line.recv(64)
    if not answer:
        time.sleep(0.2)  # uvpool 被杀死了，命令马上也会。
        return -signal.SIGKILL
    return os.waitstatus_to_exitcode(int(answer))


def listen_for_stop() -> None:
    """launcher 发来 SIGTERM，是不要报告了。别人在此之前发的，是冲着命令去的。"""
    early = signal.sigtimedwait([signal.SIGTERM], 0)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTERM])
    if early is not None and early.si_pid == os.getppid():
        signal.raise_signal(signal.SIGTERM)

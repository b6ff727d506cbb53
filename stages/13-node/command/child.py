"""运行使用者的命令，尽量让人察觉不到中间隔着一层：输入输出、信号和退出状态都原样传递。"""
import ctypes
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path
from typing import Iterable, NoReturn

from .words import printable, say

LIBRARIES = Path(__file__).resolve().parents[1]
PR_SET_PDEATHSIG = 1
# Ctrl-Z 一类的信号不在其中：它们发给整个进程组，我们跟着一起停下就好。
FORWARDED = signal.valid_signals() - {
    signal.SIGKILL,
    signal.SIGSTOP,
    signal.SIGTSTP,
    signal.SIGTTIN,
    signal.SIGTTOU,
    signal.SIGCHLD,
}


def preloading(library: str, **settings: str) -> dict[str, str]:
    """给命令用的环境变量。不用 os.environ：Python 启动时可能往里加了 LC_CTYPE。"""
    entries = os.fsdecode(Path("/proc/self/environ").read_bytes()).split("\0")
    environment = dict(entry.split("=", 1) for entry in entries if "=" in entry[1:])
    if ":" in str(LIBRARIES):
        sys.exit(f"uvpool：路径 {printable(LIBRARIES)} 里有冒号，动态链接器不认。请装到别处。")
    additions = {"LD_PRELOAD": str(LIBRARIES / library)}
    if " " in str(LIBRARIES):  # LD_PRELOAD 里不能有空格，LD_LIBRARY_PATH 里可以。
        additions = {"LD_PRELOAD": library, "LD_LIBRARY_PATH": str(LIBRARIES)}
    for name, value in additions.items():
        environment[name] = ":".join(filter(None, [environment.get(name), value]))
    return environment | settings


class Witness:
    """同一个进程组里的一个闲人。它也收到的信号是发给全组的（例如 Ctrl-C），不该再转发一遍。"""

    def __init__(self) -> None:
        self.process = subprocess.Popen(
            ["cat"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, env={"PATH": os.defpath}
        )

    def also_got(self, number: int) -> bool:
        """它继承了我们的信号掩码，所以信号都悬在那里。悬着的清不掉，问过之后就换一个人。"""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        pending = int(status.partition("ShdPnd:")[2].split()[0], 16)
        return bool(pending >> (number - 1) & 1)


def start(
    command: list[str], environment: dict[str, str], mask: Iterable[int]
) -> "subprocess.Popen[bytes]":
    def in_child() -> None:
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)  # SIGKILL 只能这样转发。
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    try:
        return subprocess.Popen(command, env=environment, close_fds=False, preexec_fn=in_child)
    except OSError as error:
        say(f"uvpool：无法运行 {printable(command[0])}：{error.strerror}")
        sys.exit(126)


def let_go_of_streams() -> None:
    """标准输入输出归命令独有，它一关，管道的另一头就该知道。"""
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)


def run(command: list[str], environment: dict[str, str]) -> int:
    """返回退出码；被信号结束的，返回信号的相反数。"""
    awaited = FORWARDED | {signal.SIGCHLD}
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, awaited)
    witness = Witness()
    child = start(command, environment, mask)
    let_go_of_streams()
    while child.poll() is None:
        number = signal.sigwait(awaited)
        if number == signal.SIGCHLD:
            continue
        is_for_group = witness.also_got(number)
        if is_for_group:
            witness.process.communicate()
            witness = Witness()
        if not is_for_group or os.getpgid(child.pid) != os.getpgrp():
            child.send_signal(number)
    witness.process.communicate()
    return child.returncode


def wait_for(pid: int) -> None:
    """在 run 之后等另一个子进程。这时再按 Ctrl-C，就不等了。"""
    signal.sigtimedwait([signal.SIGINT], 0)
    while os.waitpid(pid, os.WNOHANG)[0] == 0:
        if signal.sigwait([signal.SIGINT, signal.SIGCHLD]) == signal.SIGINT:
            return


def exit_like(status: int) -> NoReturn:
    """和命令以同样的方式结束。"""
    if status < 0:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # 别盖掉命令的 core 文件。
        if -status != signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [-status])
    sys.exit(status if status >= 0 else 128 - status)

"""解读命令行。"""
import os
import signal
import sys
from getopt import GetoptError, getopt
from tempfile import TemporaryDirectory
from types import FrameType
from typing import NoReturn, Optional

from . import launcher, report, trace
from .model import Unreadable
from .outputs import Unwritable
from .words import printable, say

USAGE = f"""\
用法：
  uvpool trace [-o 目录] [--limit MiB] [--js] -- 命令…
      运行命令，记录它和子进程的 libuv 线程池里的每个请求，结束时给出报告。
      -o       记录和报告放在哪里，默认新建 uvpool-trace-N。其中有路径和主机名，只有你能读。
      --limit  每个进程的记录最多多大，默认 32 MiB。满了就丢掉最旧的细节，合计不受影响。
      --js     再记下每个请求出自哪个路由、哪一行 JavaScript。程序会慢一些。
{report.USAGE}
  uvpool plug -- 命令…
      实验：运行命令，让它的 uv_queue_work 改用本书的线程池。libuv 必须是动态链接的。"""


class Stopped(BaseException):
    """收到了要我们停手的信号，参数是它的编号。一路退出来，草稿就都删掉了。"""


def stop(number: int, _: Optional[FrameType]) -> NoReturn:
    raise Stopped(number)


def refuse(problem: str) -> NoReturn:
    say(f"uvpool：{problem}\n\n{USAGE}")
    sys.exit(2)


def parse(arguments: list[str], short: str, long: list[str]) -> tuple[dict[str, str], list[str]]:
    """选项，和要运行的命令。"""
    try:
        pairs, command = getopt(arguments, "h" + short, ["help", *long])
    except GetoptError as error:
        refuse(f"选项 {printable(error.opt)} 不认识，或者缺少它的值。")
    options = dict(pairs)
    if "-h" in options or "--help" in options:
        print(USAGE)
        sys.exit()
    if not command:
        refuse("缺少要运行的命令。")
    return options, command


def run_trace(arguments: list[str]) -> int:
    options, command = parse(arguments, "o:", ["limit=", "js"])
    settings = {"UVPOOL_TRACE_JS": "1"} if "--js" in options else {}
    if "--limit" in options:
        limit = options["--limit"].strip()
        if not (limit.isdecimal() and len(limit) <= 6 and int(limit) > 0):
            refuse(f"--limit 应当是 1 到 999999 的整数，单位是 MiB，而不是“{printable(limit)}”。")
        settings["UVPOOL_TRACE_LIMIT"] = str(int(limit))
    trace.trace(command, options.get("-o"), settings)
    return 0


def run_plug(arguments: list[str]) -> int:
    _, command = parse(arguments, "", [])
    settings = launcher.preloading("uvpool-plug.so")
    with TemporaryDirectory(prefix="uvpool-") as notes:
        status = launcher.run(command, settings | {"UVPOOL_PLUG_NOTES": notes})
        is_unused = os.path.isdir(notes) and not os.listdir(notes)
    if is_unused and status not in launcher.NOT_STARTED:
        say(
            "uvpool：本书的线程池没有接到任何请求。程序要么没有调用 uv_queue_work，"
            "要么静态链接了 libuv，那就换不了。\n"
            "动态链接 libuv 的 Node 有 conda-forge 的，以及 Debian 自带的。"
        )
    return 0


def main(arguments: list[str]) -> int:
    verbs = {"trace": run_trace, "report": report.main, "plug": run_plug}
    verb, *rest = arguments or ["help"]
    if verb in ("help", "-h", "--help"):
        print(USAGE)
        return 0
    if verb not in verbs:
        refuse(f"没有 {printable(verb)} 这条命令。")
    for number in signal.SIGHUP, signal.SIGINT, signal.SIGTERM:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, stop)
    try:
        return verbs[verb](rest)
    except (Unreadable, Unwritable) as problem:
        say(f"uvpool：{problem}")
    except Stopped as stopped:
        signal.signal(stopped.args[0], signal.SIG_DFL)
        signal.raise_signal(stopped.args[0])
    return 1

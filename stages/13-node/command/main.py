"""解读命令行。"""
import os
import shutil
import signal
import sys
from getopt import GetoptError, getopt
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NoReturn

from . import child, layout, report, trace
from .words import printable, say

USAGE = """\
用法：
  uvpool trace [-o 目录] [--limit MiB] -- 命令…
      运行命令，记录它和子进程的 libuv 线程池里的每个请求，结束时给出报告。
      -o       记录和报告放在哪里，默认新建 uvpool-trace-N。其中有路径和主机名，只有你能读。
      --limit  每个进程的记录最多多大，默认 4096 MiB，约合五千万个请求。
  uvpool report 目录
      重新生成报告。程序还在运行时也可以。
  uvpool plug -- 命令…
      实验：运行命令，让它的 uv_queue_work 改用本书的线程池。libuv 必须是动态链接的。"""


def refuse(problem: str, status: int = 2) -> NoReturn:
    say(f"uvpool：{problem}" + f"\n\n{USAGE}" * (status == 2))
    sys.exit(status)


def runnable(command: list[str]) -> list[str]:
    if not command:
        refuse("缺少要运行的命令。")
    if shutil.which(command[0]) is None:
        if "/" in command[0] and os.path.exists(command[0]):
            refuse(f"{printable(command[0])} 不是可执行的文件。", 126)
        hint = "设置环境变量，请写在 uvpool 前面。" if "=" in command[0] else ""
        refuse(f"找不到命令 {printable(command[0])}。{hint}", 127)
    return command


def run_trace(options: dict[str, str], command: list[str]) -> int:
    limit = options.get("--limit", "4096").strip()
    if not (limit.isdecimal() and len(limit) <= 6 and int(limit) > 0):
        refuse(f"--limit 应当是 1 到 999999 的整数，单位是 MiB，而不是“{printable(limit)}”。")
    folder = Path(os.path.expanduser(options.get("-o") or trace.unused_folder()))
    return trace.trace(runnable(command), folder, int(limit) << 20)


def run_report(_: dict[str, str], folders: list[str]) -> int:
    if len(folders) != 1:
        refuse("report 需要一个目录。")
    folder = Path(os.path.expanduser(folders[0]))
    if not (os.access(folder / layout.RAW, os.R_OK | os.X_OK)):
        refuse(f"{printable(folder)} 里没有你能读的记录。请给出 uvpool trace 用的那个目录。", 1)
    return 0 if report.make(folder) else 1


def run_plug(_: dict[str, str], command: list[str]) -> int:
    with TemporaryDirectory(prefix="uvpool-") as notes:
        status = child.run(
            runnable(command), child.preloading("uvpool-plug.so", UVPOOL_PLUG_NOTES=notes)
        )
        if not os.path.isdir(notes) or os.listdir(notes):
            return status
    say(
        "uvpool：本书的线程池没有接到任何请求。程序要么没有调用 uv_queue_work，"
        "要么静态链接了 libuv，那就换不了。\n"
        "动态链接 libuv 的 Node 有 conda-forge 的，以及 Debian 自带的。"
    )
    return status


def main(arguments: list[str]) -> None:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    verbs = {"trace": run_trace, "report": run_report, "plug": run_plug}
    verb, *rest = arguments or ["help"]
    try:
        own = ("o:", ["limit="]) if verb == "trace" else ("", [])
        options, rest = getopt(rest, "h" + own[0], ["help", *own[1]])
    except GetoptError as error:
        refuse(f"选项 {printable(error.opt)} 不认识，或者缺少它的值。")
    if {verb, *dict(options)} & {"help", "-h", "--help"}:
        print(USAGE)
    elif verb in verbs:
        child.exit_like(verbs[verb](dict(options), rest))
    else:
        refuse(f"没有 {printable(verb)} 这条命令。")

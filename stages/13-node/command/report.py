"""uvpool report：由记录生成摘要、网页和给程序读的结论。"""
import os
import re
from getopt import GetoptError, gnu_getopt
from pathlib import Path
from typing import NamedTuple, Optional, Sequence
from unicodedata import normalize

from . import compare, exports, findings, outputs, page, perfetto, progress, recent, records
from . import terminal
from .analysis import Analysis
from .words import printable, say

USAGE = """\
  uvpool report [--last 60s] [--threads 8,16] [--json | --prometheus] 目录
      重新生成报告。程序还在运行时也可以。
      --last        只看最后这段时间，单位是 s、m 或 h。
      --threads     预测换成这些线程数之后，要排多久的队。
      --json        把结论写到标准输出，不动目录里的报告。
      --prometheus  同上，但用 Prometheus 的文本格式。
  uvpool report [--last 60s] 改之前的目录 改之后的目录
      对比两次运行。"""
UNUSED = "线程池没有被用到。套接字、定时器、同步调用和 io_uring 都不经过它。"
UNITS = {"ms": 1e6, "s": 1e9, "": 1e9, "m": 60e9, "min": 60e9, "h": 3600e9}
MOST_SIZES = 8


class Misuse(Exception):
    """命令行写错了。参数是给人看的原因。"""


class Report(NamedTuple):
    analyses: list[Analysis]  # 问题大的在前
    missing: list[str]  # 没能跟踪的进程，读不了的文件

    @property
    def notes(self) -> list[str]:
        return self.missing if self.analyses or self.missing else [UNUSED]


def study(folder: Path, last: Optional[int] = None, sizes: Sequence[int] = ()) -> Report:
    recording = records.load(folder)
    analyses = []
    for pool in recent.last(recording.pools, last) if last else recording.pools:
        progress.step(f"正在分析进程 {pool.pid}")
        analyses.append(Analysis(pool, sizes))
    analyses.sort(key=lambda facts: facts.severity, reverse=True)
    return Report(analyses, [*recording.untraced, *recording.damaged])


def publish(folder: Path, report: Report) -> None:
    found = [findings.describe(facts) for facts in report.analyses]
    say(terminal.summary(found, report.notes))
    progress.step("正在写网页")
    html = outputs.write(folder, "index.html", page.document(found, report.notes))
    progress.step("正在写 trace.json")
    events = outputs.write(folder, "trace.json", perfetto.document([each.pool for each in found]))
    if found:
        say(f"时间线：{printable(html)}；给 Perfetto 的：{printable(events)}")


def make(folder: Path) -> None:
    publish(folder, study(folder))


def length_of(text: str) -> int:
    typed = re.fullmatch(r"(\d{1,9}(?:\.\d+)?)\s*([a-z]*)", normalize("NFKC", text).strip().lower())
    length = int(float(typed[1]) * UNITS.get(typed[2], 0)) if typed else 0
    if not length:
        raise Misuse(f"--last 应当是一段时间，例如 60s、5m 或 1h，而不是“{printable(text)}”。")
    return length


def sizes_of(text: str) -> list[int]:
    words = re.findall(r"[^\s,、]+", normalize("NFKC", text))
    sizes = [int(word) if re.fullmatch(r"\d{1,4}", word) else 0 for word in words]
    if not (0 < len(sizes) <= MOST_SIZES and all(1 <= size <= 1024 for size in sizes)):
        wanted = f"至多 {MOST_SIZES} 个 1 到 1024 的整数，例如 8,16"
        raise Misuse(f"--threads 应当是{wanted}，而不是“{printable(text)}”。")
    return sizes


def run(options: dict[str, str], folders: list[Path]) -> None:
    last = length_of(options["--last"]) if "--last" in options else None
    sizes = sizes_of(options["--threads"]) if "--threads" in options else []
    if "--json" in options and "--prometheus" in options:
        raise Misuse("--json 和 --prometheus 只能选一个。")
    if len(folders) == 2 and options.keys() <= {"--last"}:
        before, after = (study(folder, last) for folder in folders)
        notes = [f"之前：{note}" for note in before.notes]
        notes += [f"之后：{note}" for note in after.notes]
        say(compare.summary(before.analyses, after.analyses, notes))
        return
    if len(folders) != 1:
        raise Misuse("report 需要一个目录；对比时需要两个，而且只能再加 --last。")
    report = study(folders[0], last, sizes)
    if "--json" in options:
        print_data(exports.as_json(report.analyses, report.notes))
    elif "--prometheus" in options:
        print_data(exports.as_prometheus(report.analyses, len(report.missing)))
    else:
        publish(folders[0], report)


def print_data(text: str) -> None:
    try:
        with open(1, "w", encoding="utf-8", closefd=False) as stdout:
            print(text, file=stdout)
    except BrokenPipeError:
        pass
    except OSError as error:
        raise outputs.Unwritable(f"没能写到标准输出（{error.strerror}）。") from error


def main(arguments: list[str]) -> int:
    try:
        known = ["help", "last=", "threads=", "json", "prometheus"]
        options, folders = gnu_getopt(arguments, "h", known)
        if {"-h", "--help"}.intersection(dict(options)):
            print(f"用法：\n{USAGE}")
        else:
            run(dict(options), [Path(os.path.expanduser(folder)) for folder in folders])
        return 0
    except GetoptError as error:
        problem = f"选项 {printable(error.opt)} 不认识，或者缺少它的值。"
    except Misuse as error:
        problem = str(error)
    say(f"uvpool：{problem}\n\n用法：\n{USAGE}")
    return 2

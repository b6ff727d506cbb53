"""运行两边的对照程序，逐条判断，打印成一张表。

用法：compare.py 构建目录 libuv的版本 [名字…]
"""

import os
import re
import resource
import shlex
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from tests.tools import process
from tests.tools.terminal import pad

from . import promises
from .version import is_older

PATIENCE = 30  # 等多少秒算卡住
SHORT_PATIENCE = 3
TITLE_WIDTH = 40
SIGNAL_NAMES = {-signal.SIGABRT: "中止", -signal.SIGSEGV: "段错误"}


@dataclass
class Case:
    """一条对照。ours 和 theirs 都是正则表达式；theirs 为空，表示两边必须相同。"""

    topic: str
    name: str
    title: str
    command: list[str]
    ours: str
    theirs: str = ""
    is_demo: bool = False


def containing(text: str) -> str:
    return f".*{re.escape(text)}.*"


def demo(command: list[str], must_print: str, libuv_prints: str = "") -> Case:
    """演示的输出很长，这里只写出要紧的部分；其余的靠两边逐字比较。"""
    ours = containing(must_print)
    theirs = containing(libuv_prints) if libuv_prints else ""
    return Case("各阶段的演示", command[0], command[0], command, ours, theirs, is_demo=True)


def list_demos(built: Path) -> list[Case]:
    files = [str(path.resolve()) for path in sorted(built.glob("uvpool/*"))]
    sums = subprocess.check_output(["cksum", *files], encoding="utf-8").splitlines()
    demos = [
        demo(["06-async-send"], "循环醒来一次之后：1000 次回调"),
        demo(["07-cancel"], "C：没执行，status = ECANCELED"),
        demo(["08-fork-exit"], "子进程：D 的回调，子进程：uv_run 返回了", "uv_run 卡住了"),
        demo(["09-fs-dns", *files], "，".join(sums)),
        demo(["10-runloop"], "[循环 B] 第三次调用：成功"),
    ]
    return [case for case in demos if (built / "uvpool" / case.name).exists()]


def list_cases(built: Path, version: str) -> list[Case]:
    cases = []
    for line in subprocess.check_output([built / "uvpool/cases"], encoding="utf-8").splitlines():
        topic, name, title, ours, theirs, until = line.split("\t")
        if until and not is_older(version, until):
            theirs = ""
        cases.append(Case(topic, name, title, ["cases", name], re.escape(ours), theirs))
    return cases


@dataclass
class Outcome:
    """程序说过的话。没有正常结束的，最后一句是它的下场。"""

    lines: list[str]
    is_clean: bool

    def __str__(self) -> str:
        return "，".join(self.lines)


def run(side: Path, command: list[str], patience: int) -> Outcome:
    """在一个空目录里运行程序。"""
    with tempfile.TemporaryDirectory() as scratch:
        status, output, warnings = process.run(
            [str(side.resolve() / command[0]), *command[1:]],
            patience,
            cwd=scratch,
            stderr=subprocess.PIPE,
        )
    fate = "卡住" if status is None else describe_exit(status)
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    if fate:
        lines.append(fate)
    elif warnings:
        lines.append(f"{len(warnings.splitlines())} 行警告")
    return Outcome(lines, is_clean=not fate)


def describe_exit(status: int) -> str:
    if status < 0:
        return SIGNAL_NAMES.get(status, f"被信号 {-status} 结束")
    return f"退出码 {status}" if status else ""


def find_fault(case: Case, ours: Outcome, theirs: Outcome) -> str:
    if not (ours.is_clean and re.fullmatch(case.ours, str(ours))):
        return "本库的结果应当是：" + case.ours.replace("\\", "")
    is_declared = case.theirs and re.fullmatch(case.theirs, str(theirs))
    return "" if ours == theirs or is_declared else "这个差别没有事先声明"


def run_both(built: Path, case: Case) -> tuple[Outcome, Outcome]:
    """libuv 常常如期卡住，所以先只等一小会儿；结果对不上，也许只是机器太忙，再耐心地等一次。"""
    ours = run(built / "uvpool", case.command, PATIENCE)
    theirs = run(built / "libuv", case.command, SHORT_PATIENCE)
    if theirs.lines[-1:] == ["卡住"] and find_fault(case, ours, theirs):
        theirs = run(built / "libuv", case.command, PATIENCE)
    return ours, theirs


def print_row(title: str, verdict: str, results: list[str]) -> None:
    for result in results:
        print(pad(title, TITLE_WIDTH), pad(verdict, 5), result, flush=True)
        title = verdict = ""


def results_to_show(case: Case, ours: Outcome, theirs: Outcome) -> list[str]:
    """两边相同就只有一行。演示只显示第一处不同。"""
    if ours == theirs:
        return [f"{len(ours.lines)} 行输出" if case.is_demo else str(ours)]
    shown = slice(None)
    if case.is_demo:
        start = len(os.path.commonprefix([ours.lines, theirs.lines]))
        shown = slice(start, start + 1)
    return ["本库：  " + "，".join(ours.lines[shown]), "libuv： " + "，".join(theirs.lines[shown])]


def report(built: Path, case: Case, ours: Outcome, theirs: Outcome) -> str:
    """打印一条对照，返回它的结论。"""
    results = results_to_show(case, ours, theirs)
    verdict = "相同" if ours == theirs else "不同"
    if fault := find_fault(case, ours, theirs):
        verdict = "失败"
        results += [fault, f"单独运行：{built}/uvpool/{shlex.join(case.command)}"]
    print_row("  " + case.title, verdict, results)
    return verdict


def report_promise(program: Path, promise: promises.Promise) -> str:
    """libuv 没有通过的话，打印这条测试。返回结论。"""
    result = promise.result
    if not result.has_failed:
        return "相同"
    title = "  " + result.name
    if promise.difference:
        print_row(title, "不同", ["本库：  " + result.promise, "libuv： " + promise.difference])
        return "不同"
    command = f"单独运行：{program} {result.name} {result.n}"
    print_row(title, "失败", [result.promise, "这个差别没有事先声明", command])
    return "失败"


def select(cases: list[Case], names: list[str]) -> list[Case]:
    if unknown := set(names) - {case.name for case in cases}:
        choices = "".join(f"\n  {case.name:30}{case.title}" for case in cases)
        sys.exit(f"没有名叫 {'、'.join(sorted(unknown))} 的对照。可选的有：{choices}")
    return [case for case in cases if case.name in names or not names]


def main(built: Path, version: str, names: list[str]) -> int:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.environ.pop("UV_THREADPOOL_SIZE", None)
    os.environ["UV_USE_IO_URING"] = "0"  # 1.45 到 1.48 默认绕过线程池，还会多出一个内核线程。
    cases = select(list_cases(built, version) + list_demos(built), names)
    tally: Counter[str] = Counter()
    topic = ""

    print(f"本库和 libuv {version} 运行同样的程序：\n")
    print_row("情形", "结论", ["结果"])
    with ThreadPoolExecutor(4) as runners:
        for case, outcomes in zip(cases, runners.map(lambda case: run_both(built, case), cases)):
            if case.topic != topic:
                topic = case.topic
                print("\n" + topic)
            tally[report(built, case, *outcomes)] += 1
    tests = built / "libuv/test"
    if tests.exists() and not names:
        print("\n第 9 阶段起的测试，改在 libuv 上运行（它通过了的不列出）")
        tally.update(report_promise(tests, promise) for promise in promises.run(tests, version))
    print(f"\n{tally['相同']} 条相同，{tally['不同']} 条有意不同，{tally['失败']} 条失败")
    return 1 if tally["失败"] else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2], sys.argv[3:]))

"""评分的几道关：测试、两种 sanitizer、探索器。每一道返回它发现的失败，或者 None。"""

import errno
import os
import re
import signal
import subprocess
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Callable

from .answer import Answer, Place
from .statement import Exercise

# 读者给 make 的这些设置不能带进来，否则同一份答案会评出不同的结果。
FOREIGN = {"MAKEFLAGS", "MFLAGS", "SANITIZE", "WAKEUP", "LAYER", "OUT", "BUG",
           "SCENARIO", "PREEMPTIONS", "BUDGET", "FULL"}
# 单位都是秒。前两个是一条测试的看门狗，最后一个管一整道关。
WATCHDOG, SANITIZED_WATCHDOG, PATIENCE = 5, 30, 300
# 死循环里的 printf 不该写满磁盘。
MAX_FILE_SIZE = 32 << 20
MAX_LOG_LINES = 24


@dataclass
class Failure:
    promise: str
    details: str
    names: list[str] = field(default_factory=list)  # 失败的测试和场景
    places: list[Place] = field(default_factory=list)  # 出事时，线程在答案的哪一行
    debug: str = ""  # 单独重现它的命令
    is_story: bool = False  # details 是探索器讲的经过


class Unbuildable(Exception):
    """答案编译不过。参数是编译器的话。"""


def run(command: list[str], seconds: int = PATIENCE, **settings: str) -> tuple[int | None, str]:
    """返回退出码和输出，超时的退出码是 None。不管怎样结束，都不留下进程。"""
    environment = {k: v for k, v in os.environ.items() if k not in FOREIGN} | settings
    with subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace",
                          start_new_session=True, restore_signals=False) as process:
        try:
            output = process.communicate(timeout=seconds)[0]
            return process.returncode, output
        except subprocess.TimeoutExpired:
            return None, f"过了 {seconds} 秒还没有结束。"
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def build(answer: Answer, rules: str, target: str, out: Path, *settings: str) -> str:
    """返回编译器的警告。同一个头文件会编译许多遍，所以只留下不重复的。"""
    status, output = run(["make", "-s", "--no-print-directory", f"-j{os.cpu_count()}", "-O",
                          "-f", rules, target, f"STAGE={answer.exercise.stage}",
                          f"LAYER={answer.layer}", f"OUT={out}", *settings])
    output = output.replace(f"{Path.cwd()}/", "").replace(
        str(answer.layer), str(answer.exercise.work))
    output = re.sub(r"^(make.*: \*\*\*|In file included|\s+from ).*\n", "", output, flags=re.M)
    messages = "".join(dict.fromkeys(re.split(r"^(?=\S)", output, flags=re.M))).rstrip()
    if status != 0:
        raise Unbuildable(messages)
    return messages


def build_tests(answer: Answer, sanitizer: str = "") -> str:
    return build(answer, "tests/tools/exercise/build.mk", "test-program",
                 test_program(answer, sanitizer).parent, f"SANITIZE={sanitizer}")


def test_program(answer: Answer, sanitizer: str) -> Path:
    return answer.exercise.out / (sanitizer or "plain") / "test"


def innermost_places(answer: Answer, program: Path, stacks: list[str]) -> list[Place]:
    """stacks.c 报出的每个栈里，最里层的那一行答案。"""
    places = []
    for stack in stacks:
        # 前两层是 stacks.c 自己，第三层是信号的返回点，第四层正是被打断的指令；
        # 再往外都是返回地址，退一个字节才落在调用的那一行。
        frames = [hex(int(frame, 16) - (depth > 0))
                  for depth, frame in enumerate(stack.split()[3:])]
        places += answer.places_in(run(["addr2line", "-e", str(program), *frames])[1])[:1]
    return places


def readable(number: re.Match[str]) -> str:
    """cmocka 把负数打印成十六进制；它们多半是错误码。"""
    code = 2**64 - int(number[0], 16)
    return f"{-code}（UV_{errno.errorcode[code]}）" if code in errno.errorcode else str(-code)


def digest(log: str) -> str:
    """去掉 sanitizer 报告里与读者无关的部分：系统库的栈帧、内存的转储。"""
    log = log.replace(f"{Path.cwd()}/", "").partition("SUMMARY: ")[0]
    log = re.sub(r"\b0xf{12}[0-9a-f]{4}\b", readable, log)
    noise = re.compile(r"\s*(=*$|\[ +(OK|PASSED)|#\d+ (?!.* (work|stages|tests)/)"
                       r"|#\d+ .*tests/support/)")
    lines = [re.sub(r" 0x\w+ in| \(test\+0x.*", "", line.removeprefix(" " * 6))
             for line in log.split("\n") if not noise.match(line)]
    lines = [line for line, previous in zip(lines, ["", *lines]) if line != previous]
    return "\n".join(lines[:MAX_LOG_LINES] + ["……"] * (len(lines) > MAX_LOG_LINES))


def run_tests(answer: Answer, sanitizer: str = "") -> Failure | None:
    program = test_program(answer, sanitizer)
    # 较旧的 sanitizer 受不了新内核的地址随机化，能关就关。
    no_aslr = ["setarch", "-R"] if sanitizer and run(["setarch", "-R", "true"])[0] == 0 else []
    watchdog = os.environ.get("TEST_TIMEOUT") or (SANITIZED_WATCHDOG if sanitizer else WATCHDOG)
    # 有的测试会截走标准错误，所以让 sanitizer 改用标准输出。
    options = {f"{name}_OPTIONS": "log_path=stdout" for name in ("ASAN", "UBSAN", "TSAN")}
    status, output = run([*no_aslr, "prlimit", f"--fsize={MAX_FILE_SIZE}:", str(program),
                          "--fail-fast"], PATIENCE, TEST_TIMEOUT=str(watchdog), **options)
    if status == 0:
        return None
    failed = re.search(r"^  ✗ (.*)\n((?s:.*))^ +单独调试：(gdb --args \S+ (\w+).*)", output, re.M)
    if failed is None:
        return Failure("测试程序没能运行到底", digest(output))

    promise, log, debug, name = failed.groups()
    stacks = re.findall(r"^@stack(.*)", output[:failed.start()].rpartition("  ✓ ")[2], re.M)
    places = innermost_places(answer, program, stacks)
    for stack in re.split(r"#0 ", log) if sanitizer else []:
        places += answer.places_in(stack)[:1]
    return Failure(promise, digest(log), [name], places, debug)


def sanitize(sanitizer: str, answer: Answer) -> Failure | None:
    build_tests(answer, sanitizer)
    return run_tests(answer, sanitizer)


def explore(answer: Answer) -> Failure | None:
    stage, out = answer.exercise.stage, answer.exercise.out / "explore"
    build(answer, "tests/tools/explore/build.mk", "explorer", out)
    status, output = run(["python3", "-B", "-m", "tests.tools.explore.report.commands",
                          "explore", f"{stage}={out}/explorer"])
    if status == 0:
        return None
    failed = re.search(r"^  ✗ (\w+).*\n\n((?s:.*))\n\n\d+ passed", output, re.M)
    if failed is None:
        return Failure("探索器没能运行到底", digest(output))
    name, story = failed.groups()
    return Failure(f"探索器在场景 {name} 里找到了问题", story, [name],
                   answer.places_in(story.rpartition("✗")[2]),
                   f"{answer.exercise.command('step')} SCENARIO={name} LAYER={answer.layer}", True)


def gates(exercise: Exercise) -> list[tuple[str, Callable[[Answer], Failure | None]]]:
    """按顺序列出各道关，以及通过之后要说的话。"""
    return [("测试", run_tests),
            ("没有发现内存错误和未定义行为（ASan、UBSan）", partial(sanitize, "address")),
            ("没有发现数据竞争（TSan）", partial(sanitize, "thread")),
            *[("探索器没有找到出错的交错", explore)] * exercise.has_threads]

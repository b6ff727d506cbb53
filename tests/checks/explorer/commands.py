"""make explore 和 make step，照着读者的用法运行。"""

import os
import re
import shlex
import subprocess

from .verdicts import OUT, PROGRAMS, Checks

# 记事本存的文件：有 BOM 和 CRLF，带着自己的头文件，main 没有返回值。
HOMEWORK = """\ufeff#include <assert.h>
#include <stdio.h>
#include "计数.h"
void main(int argc, char** argv) { /* 读一个数 */
  int wanted;
  scanf("%d", &wanted);
  assert(count_words(argc, argv) == wanted);
}
""".replace(
    "\n", "\r\n"
)
# 忘了包含 <stdlib.h>。较旧的编译器只是警告，程序照样是对的。
COUNTER = """#pragma GCC diagnostic ignored "-Wimplicit-function-declaration"
int count_words(int n, char** words) { return *(int*)malloc(sizeof(n)) = n - 1; }
"""


def make(arguments: str, typed: str = "") -> tuple[bool, str]:
    done = subprocess.run(
        [os.environ["MAKE"], *shlex.split(arguments)],
        input=typed,
        close_fds=False,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    return done.returncode == 0, done.stdout


def check_own_scenario() -> Checks:
    path = "tests/checks/explorer/own/chain.c"
    yield "1 passed" in make(f"stage-4 explore SCENARIO={path}")[1], "读者自己的场景能运行"
    output = make(f"stage-4 explore SCENARIO={path} BUG=signal-if-empty")[1]
    yield "卡死了" in output and "chain.c:" in output, "读者自己的场景能抓住错误"
    yield "chain" not in make("stage-4 explore SCENARIO=nothing")[1], "不点名时，它就不在场景之列"


def check_refusals() -> Checks:
    for arguments, words in [
        ("stage-3 explore BUDGET=100", "没有结论"),
        ("stage-3 explore PREEMPTIONS=many", "PREEMPTIONS 应当是"),
        ("stage-3 explore SCENARIO=nothing", "two_tasks"),
        ("stage-3 explore SCENARIO=work/nothing.c", "找不到场景文件"),
        ("stage-3 break BUG=nothing", "while-to-if"),
        ("stage-3 break BUG=no-cap", "stage-5"),
        ("stage-1 step", "还没有线程"),
        ("explore FILE=work/nothing.c", "找不到 FILE 给的文件 work/nothing.c"),
        ("explore FILE=stages", "是一个目录"),
        ("explore FILE=stages/01-queue/queue.h", "main"),
        (f"explore FILE={PROGRAMS}/account.c ARGS=\\'", "引号没有配对"),
    ]:
        succeeded, output = make(arguments)
        yield not succeeded and words in output, f"make {arguments} 失败，并提到“{words}”"


def check_step() -> Checks:
    step = "stage-3 step BUG=unlock-before-wait"
    [hint] = re.findall(r"依次选 ([\d ]+)", make(step, "h\n")[1])
    yield "卡死了" in make(step, hint)[1], "照着提示走，就走到错误"
    yield "卡死了" in make(step, f"２ x 1 u u {hint}")[1], "走错了可以撤销，输错了不要紧"
    step = "stage-6 step BUG=relaxed-check"
    [hint] = re.findall(r"依次选 ([\d ]+)", make(step, "h\n")[1])
    output = make(step, hint)[1]
    is_buffered = "store_and_send：progress = 1" in output
    yield is_buffered and "卡死了" in output, "单步时能把值留在写缓冲里"
    yield "顺利走完" in make("stage-3 step", "\n\n1x30")[1], "正确的代码一路选第 1 个就能走完"


def check_homework() -> Checks:
    folder = OUT / "我的 作业（一）"
    folder.mkdir(exist_ok=True)
    (folder / "main.c").write_bytes(HOMEWORK.encode())
    (folder / "计数.h").write_text("int count_words(int, char**);\n")
    (folder / "count.c").write_text(COUNTER)
    (folder / "bad.c").write_text("int main(void) { return missing; }\n")
    (folder / "input").write_text("2\n")

    def explore(files: str, arguments: str = "") -> tuple[bool, str]:
        paths = shlex.join(str(folder / name) for name in files.split())
        settings = [f"FILE={paths}", f"ARGS={arguments}", f"INPUT={folder / 'input'}"]
        return make(f"explore {shlex.join(settings)}")

    yield explore("main.c count.c", "a 'b c'")[0], "几个文件，任意的路径，ARGS 和 INPUT"
    output = explore("main.c count.c", "a")[1]
    yield f"{folder}/main.c:7" in output and "wanted = 2" in output, "结论里的路径打得开"
    yield "count_words" in explore("main.c")[1], "少了函数，由链接器来说"
    yield "bad.c:1:" in explore("bad.c")[1], "编译错误照原样显示"


def check_programs() -> Checks:
    pool = f"stage-6 explore FILE={PROGRAMS}/pool.c UV_THREADPOOL_SIZE=2 TIMEOUT=600"
    yield make(pool)[0], "用线程池的程序能通过"
    output = make(f"{pool} ARGS=broken")[1]
    yield "对 total 的读写" in output and "wq" not in output, "它自己的错误，只讲它自己的代码"
    step = f"step FILE={PROGRAMS}/circular_buffer.c ARGS='3 broken' TIMEOUT=600"
    [hint] = re.findall(r"依次选 ([\d ]+)", make(step, "h\n")[1])
    output = make(step, hint)[1]
    yield "count = 1" in output and "卡死了" in output, "单步走程序，看得见它的变量"


def check_all() -> Checks:
    for checks in check_own_scenario, check_refusals, check_step, check_homework, check_programs:
        yield from checks()

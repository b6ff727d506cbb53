"""从测试程序的输出里，挑出读者要看的部分。"""

import errno
import linecache
import re
from itertools import groupby
from pathlib import Path

from .answer import Answer, Place
from .programs import run

MAX_LINES, MAX_COLUMNS, LAST_WORDS = 24, 200, 6
NOISE = [
    r"=*$",  # 空行和分隔线
    r"\[(=+| +(RUN|OK|PASSED|FAILED))",  # cmocka 的进度
    r"#\d+ (?!.* (work|stages|tests)/)",  # 系统库的栈帧
    r"#\d+ .*tests/(support|tools/exercise/runtime)/",  # 运行器的栈帧
]


def readable(number: re.Match[str]) -> str:
    """cmocka 把负数打印成十六进制；它们多半是错误码。"""
    code = 2**64 - int(number[0], 16)
    return f"{-code}（UV_{errno.errorcode[code]}）" if code in errno.errorcode else str(-code)


def unequal(sides: re.Match[str]) -> str:
    return f"两边不相等：{int(sides[1], 16)} 和 {int(sides[2], 16)}"


def quote_assertion(place: re.Match[str]) -> str:
    source = linecache.getline(place[1], int(place[2])).strip()
    return f"\n不成立的断言在 {place[1]}:{place[2]}：{source}"


def translate_cmocka(log: str) -> str:
    log = re.sub(r"\b0xf{12}[0-9a-f]{4}\b", readable, log)
    log = re.sub(r"\[ +\w+ +\] --- ", "", log)
    log = re.sub(r"(?m)^(0x[0-9a-f]+|0) != (0x[0-9a-f]+|0)$", unequal, log)
    return re.sub(r"(tests/[\w/.-]+):(\d+): error: Failure!", quote_assertion, log)


def shorten(lines: list[str]) -> list[str]:
    """太长时，sanitizer 的报告留开头，别的留结尾。"""
    if len(lines) <= MAX_LINES:
        return lines
    for start, line in enumerate(lines):
        if "Sanitizer" in line:
            return lines[start : start + MAX_LINES]
    return ["……", *lines[-LAST_WORDS:]]


def digest(log: str) -> str:
    """去掉系统库的栈帧、地址、内存的转储和重复的行。"""
    log = translate_cmocka(log.replace(f"{Path.cwd()}/", "").partition("SUMMARY: ")[0])
    lines = [
        re.sub(r" 0x\w+ in| \(test\+0x.*", "", line)[:MAX_COLUMNS]
        for line in log.split("\n")
        if not any(re.match(noise, line.lstrip()) for noise in NOISE)
    ]
    return "\n".join(shorten([line for line, _ in groupby(lines)]))


def innermost_place(answer: Answer, program: Path, frames: list[str]) -> list[Place]:
    """stacks.c 报出的一个栈里，最里层的那一行答案；栈不经过答案，就是空的。"""
    # 前两层是 stacks.c 自己，第三层是信号的返回点，第四层正是被打断的指令；
    # 再往外都是返回地址，退一个字节才落在调用的那一行。
    addresses = frames[3:4] + [hex(int(frame, 16) - 1) for frame in frames[4:]]
    _, located = run(["addr2line", "-e", str(program), *addresses])
    return answer.places_in(located)[:1]

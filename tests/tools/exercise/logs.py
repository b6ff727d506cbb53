"""从测试程序的输出里，挑出读者要看的部分。"""

import errno
import linecache
import re
from pathlib import Path

from .answer import Answer, Place
from .programs import run

MAX_LINES = 24
NOISE = re.compile(
    r"\s*(=*$|\[=+\]|\[ +(RUN|OK|PASSED|FAILED)|#\d+ (?!.* (work|stages|tests)/)" r"|#\d+ .*tests/support/)"
)


def readable(number: re.Match[str]) -> str:
    """cmocka 把负数打印成十六进制；它们多半是错误码。"""
    code = 2**64 - int(number[0], 16)
    return f"{-code}（UV_{errno.errorcode[code]}）" if code in errno.errorcode else str(-code)


def unequal(sides: re.Match[str]) -> str:
    return f"{sides[1]}两边不相等：{int(sides[2], 16)} 和 {int(sides[3], 16)}"


def quote_assertion(place: re.Match[str]) -> str:
    source = linecache.getline(place[1], int(place[2])).strip()
    return f"\n不成立的断言在 {place[1]}:{place[2]}：{source}"


def digest(log: str) -> str:
    """去掉系统库的栈帧和内存的转储。太长时，sanitizer 的报告留开头，别的留结尾。"""
    log = log.replace(f"{Path.cwd()}/", "").partition("SUMMARY: ")[0]
    log = re.sub(r"\b0xf{12}[0-9a-f]{4}\b", readable, log)
    log = re.sub(r"\[ +\w+ +\] --- ", "", log)
    log = re.sub(r"(?m)^( *)(0x[0-9a-f]+|0) != (0x[0-9a-f]+|0)$", unequal, log)
    log = re.sub(r"(tests/[\w/.-]+):(\d+): error: Failure!", quote_assertion, log)
    lines = [
        re.sub(r" 0x\w+ in| \(test\+0x.*", "", line)[:200]
        for line in log.split("\n")
        if not NOISE.match(line)
    ]
    lines = [line for line, previous in zip(lines, ["", *lines]) if line != previous]
    if len(lines) > MAX_LINES:
        start = next((i for i, line in enumerate(lines) if "Sanitizer" in line), len(lines) - 6)
        lines = [lines[0], *["……"] * (start > 1), *lines[max(start, 1) :][:MAX_LINES]]
    return "\n".join(lines)


def innermost_places(answer: Answer, program: Path, stacks: list[list[str]]) -> list[Place]:
    """stacks.c 报出的每个栈里，最里层的那一行答案。"""
    places = []
    for stack in stacks:
        # 前两层是 stacks.c 自己，第三层是信号的返回点，第四层正是被打断的指令；
        # 再往外都是返回地址，退一个字节才落在调用的那一行。
        frames = [
            hex(int(frame, 16) - (depth > 0)) for depth, frame in enumerate(stack[3:])
        ]
        places += answer.places_in(run(["addr2line", "-e", str(program), *frames])[1])[:1]
    return places

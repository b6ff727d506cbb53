"""把一个普通的 C 程序编译成它的探索器。"""

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from tests.tools import overlay
from .dwarf import output_of
from .explorer import Scenario
from .symbols import openable

# 由探索器提供的名字。
PROVIDED = ("__tsan_", "__atomic_", "explore_", "inline_asm", "empty_loop")
# 一个标号，后面只有注释、别的标号、行号和 nop，就跳回了它。
EMPTY_LOOP = re.compile(
    r"(?m)(?P<before>^(?P<label>\.L\w+):.*\n(?:\s*(?:#|//|\.L\w+:|\.loc|nop).*\n)*)"
    r"(?=\s*(?:jmp|b)\s+(?P=label)$)"
)
INLINE_ASSEMBLY = re.compile(r"(?ms)^\s*(?:#|//)APP\n(.*?)^\s*(?:#|//)NO_APP\n")
# 这样的内联汇编不碰内存。
HARMLESS_ASSEMBLY = re.compile(r"(pause|yield|nop|rep|[;\s])*")


class CompileError(SystemExit):
    """没有人接住它，就带着编译器的话结束。"""

    def __init__(self, output: str) -> None:
        super().__init__(output.rstrip())
        self.output = output


def run(*command: str | Path) -> str:
    """返回标准输出。编译器的警告照常显示。"""
    done = subprocess.run(
        command, capture_output=True, close_fds=False, encoding="utf-8", errors="replace"
    )
    if done.returncode != 0:
        raise CompileError(done.stderr)
    sys.stderr.write(done.stderr)
    return done.stdout


def make(goal: str, stage: str, layer: str, *settings: str) -> list[str]:
    command = [os.environ.get("MAKE", "make"), "-s", "-f", "tests/tools/explore/build.mk", goal]
    if "-j" not in os.environ.get("MAKEFLAGS", ""):
        command.append(f"-j{len(os.sched_getaffinity(0))}")
    fixed = ["SCENARIO=", "CPPFLAGS=", "WAKEUP=eventfd"]
    return run(*command, f"STAGE={stage}", f"LAYER={layer}", *fixed, *settings).split()


def undefined_in(objects: Sequence[Path]) -> list[str]:
    symbols = [line.split() for line in output_of("nm", "-P", *map(str, objects)).splitlines()]
    defined = {name for name, *rest in symbols if rest and rest[0] != "U"}
    return sorted({name for name, *rest in symbols if rest == ["U"]} - defined)


def pool_library(stage: str, layer: str, out: Path) -> Path:
    """没有 layer 时，和 make explore 用同一份。"""
    folder = out / "pool" if layer else Path("build/explore", stage)
    make("library", stage, layer, f"OUT={folder}")
    return folder / "libuvpool.a"


def pool_size() -> int:
    size = os.environ.get("UV_THREADPOOL_SIZE", "").strip()
    return max(int(size), 1) if size.isdecimal() else 4


def mark_blind_spots(assembly: Path, machine: str) -> None:
    """内联汇编和空的死循环都没有插桩，探索器看不见。在它们前面各添一个调用。"""
    call = "bl" if machine.startswith("aarch64") else "call"

    def mark(block: re.Match[str]) -> str:
        instructions = re.sub(r"(?m)^\s*(#|//).*", "", block[1])
        is_harmless = HARMLESS_ASSEMBLY.fullmatch(instructions)
        return block[0] if is_harmless else f"{call} inline_asm\n{block[0]}"

    text = INLINE_ASSEMBLY.sub(mark, assembly.read_text("latin-1"))
    assembly.write_text(EMPTY_LOOP.sub(rf"\g<before>{call} empty_loop\n", text), "latin-1")


def as_operand(path: Path) -> str:
    """这样开头的文件名，会被编译器当成选项。"""
    return f"./{path}" if str(path).startswith(("-", "@")) else str(path)


def build(
    sources: Sequence[Path],
    out: Path,
    flags: Sequence[str] = (),
    arguments: Sequence[str] = (),
    stage: str = "",
    layer: str = "",
) -> Scenario:
    """程序用到线程池的话，链接的是 stage（默认是最后一个）叠上 layer 之后的。"""
    cc = shlex.split(os.environ.get("CC") or "cc")
    stage = stage or overlay.stage_folders()[-1].name
    options = ["-pthread", *flags, *make("program-flags", stage, layer)]

    out.mkdir(parents=True, exist_ok=True)
    objects = [out / f"{number}.o" for number in range(len(sources))]
    for source, object_file in zip(sources, objects):
        assembly = object_file.with_suffix(".s")
        run(*cc, *options, "-S", "-x", "c", as_operand(source), "-o", assembly)
        mark_blind_spots(assembly, run(*cc, "-dumpmachine"))
        run(*cc, "-c", assembly, "-o", object_file)

    uses_pool = any(name.startswith("uv_") for name in undefined_in(objects))
    if uses_pool:
        objects.append(pool_library(stage, layer, out))
    # 先照常链接一遍：少了 main 或者别的函数，由链接器来说。
    provided = [n for n in undefined_in(objects) if n.startswith(PROVIDED)]
    stand_ins = [f"-Wl,--defsym={name}=main" for name in provided]
    run(*cc, "-no-pie", "-pthread", *objects, *stand_ins, "-lm", "-o", out / "unused")
    run("sh", "tests/tools/explore/link.sh", out, "build/explore/core.o", *objects)

    name = " ".join(openable(str(source)) for source in sources)
    workers = pool_size() if uses_pool else 0
    return Scenario(
        str(out / "explorer"), None, str(sources[0]), name, workers, "", tuple(arguments)
    )

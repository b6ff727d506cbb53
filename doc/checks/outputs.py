"""运行文稿里 output: 和 sample: 注释给出的命令，核对（check）或改写（update）它们的输出。

命令在仓库的一份副本里运行，所以 make exercise 这样的命令碰不到你的 work/。
"""
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from doc.book import faults, manuscript, results
from doc.book.blocks import SKIP
from doc.book.manuscript import Document, Fence
from doc.book.results import Result
from tests.tools import overlay, process

TIMEOUT_SECONDS = 600
RESULT = "result.json"  # 探索器把结构化的结果写在副本里的这个文件里

Changes = list[tuple[Fence, list[str]]]


def copy_repository(copy: Path) -> None:
    """编译好的东西连同修改时间一起带上，就不必从头再编。"""
    for name in "Makefile LICENSE stages tests doc build/explore build/break build/[0-9]*".split():
        for path in Path().glob(name):
            subprocess.run(["cp", "-a", "--parents", path, copy], check=True)


def run(command: str, folder: Path) -> tuple[int, list[str]]:
    """像读者在终端里敲的那样运行：不继承外层 make 的变量，标准错误混在输出里。"""
    inherited = ("MAKEFLAGS", "MAKELEVEL", "MFLAGS", "PAGES", "LANGUAGE", "UV_THREADPOOL_SIZE")
    environment = {name: value for name, value in os.environ.items() if name not in inherited}
    status, text, _ = process.run(
        ["bash", "-o", "pipefail", "-c", command],
        TIMEOUT_SECONDS,
        cwd=folder,
        env=environment | {"LC_ALL": "C.UTF-8", "RESULT": str(folder / RESULT)},
    )
    if status is None:
        sys.exit(f"{command} 没有运行完（最多等 {TIMEOUT_SECONDS} 秒）")
    # make 报告失败时带着规则的行号；它和书无关，却随着每次修改而变。
    text = re.sub(r"^make(\[\d+\])?: \*\*\* \[.*\n", "", text, flags=re.M)
    return status, [line.rstrip() for line in text.strip("\n").split("\n")]


def matches(shown: list[str], actual: list[str]) -> bool:
    pattern = "".join(
        r"(?:.*\n)*?" if line.strip() == SKIP else re.escape(line) + "\n" for line in shown
    )
    return re.fullmatch(pattern, "\n".join(actual) + "\n") is not None


def is_blank(fence: Fence) -> bool:
    """只有省略号的代码块什么也核对不了，和空的一样。"""
    return set(fence.lines) <= {"", SKIP, fence.prompt}


def is_current(fence: Fence, actual: list[str]) -> bool:
    """sample 每次运行都不同，只核对第一行的命令。"""
    shown = fence.lines if fence.kind == "output" else [*fence.lines[:1], SKIP]
    return not is_blank(fence) and matches(shown, actual)


def abridge(fence: Fence, actual: list[str]) -> list[str]:
    """原来只省略了一处的，照旧留下开头和结尾的那么多行。"""
    if is_blank(fence) or fence.lines.count(SKIP) != 1 or len(actual) < len(fence.lines):
        return actual
    head = fence.lines.index(SKIP)
    tail = len(fence.lines) - head - 1
    return [*actual[:head], SKIP, *actual[len(actual) - tail :]]


def take_result(folder: Path) -> Result | None:
    """刚才那条命令给出的经过，如果有的话。"""
    path = folder / RESULT
    if not path.exists():
        return None
    result: Result = json.loads(path.read_text("utf-8"))
    path.unlink()
    return result if result["story"] else None


def run_all(document: Document, folder: Path) -> tuple[Changes, dict[str, Result]]:
    """内容不对的代码块和命令实际的输出；以及各条命令给出的经过。"""
    shutil.rmtree(folder / "work", ignore_errors=True)  # 每篇都从没做过练习开始。
    changes, stories = [], {}
    for fence in (f for f in document.fences if f.kind in ("output", "sample")):
        where = document.at(fence.number)
        if re.match(r"(?:[^(]*[&;] )?cd ", fence.argument):
            faults.report(where, "这条命令会把读者留在别的目录里；请给它套上括号")
        status, actual = run(fence.argument, folder)
        if status != 0:
            message = f"{fence.argument} 失败了；如果本该失败，请在末尾加上 || true"
            faults.report(where, "\n    ".join([message, *actual[-20:]]))
        elif not is_current(fence, [fence.prompt, *actual]):
            changes.append((fence, [fence.prompt, *actual]))
        # 作者做过删节的，书里也照删节之后的文字显示。
        if (result := take_result(folder)) and fence.kind == "output" and SKIP not in fence.lines:
            stories[fence.command] = result
    return changes, stories


def update(document: Document, folder: Path) -> None:
    changes, stories = run_all(document, folder)
    document.rewrite([(fence, abridge(fence, actual)) for fence, actual in changes])
    if stories != results.load(document):
        results.save(document, stories)


def check(document: Document, folder: Path) -> None:
    changes, stories = run_all(document, folder)
    for fence, actual in changes:
        message = f"{fence.argument} 的输出和书里的不同；make outputs 可以更新它。实际是："
        faults.report(document.at(fence.number), "\n    ".join([message, *actual]))
    if stories != results.load(document):
        faults.report(results.path_of(document), "和实际的结果不同；make outputs 可以更新它")


def listed_goals(folder: Path) -> set[str]:
    """make help 列出的命令，加上每个阶段的两种写法。"""
    listing = "\n".join(run("make help", folder)[1])
    goals = {"help", "stage-N", *re.findall(r"make (?:\[?stage-N]? )?([a-z][a-z-]*) ", listing)}
    for stage in overlay.stage_folders():
        goals |= {f"stage-{stage.name[:2]}", f"stage-{int(stage.name[:2])}"}
    return goals


def check_goals(document: Document, known: set[str]) -> None:
    """正文里顺口提到的 make 命令不便运行（有的要人回答，有的要装软件），只核对它们存在。"""
    for number, line in enumerate(document.lines, 1):
        for words in re.findall(r"(?:^\s*|`|\$ )make((?: [\w-]+(?![^\s`]))+)", line, re.A):
            for goal in words.split():
                if goal[0].isalpha() and goal not in known:
                    faults.report(document.at(number), f"make 没有 {goal} 这条命令")


def main(mode: str, *chosen: str) -> None:
    documents = manuscript.load(list(chosen))
    faults.exit_if_any()
    with TemporaryDirectory() as copy:
        copy_repository(Path(copy))
        goals = listed_goals(Path(copy))
        for document in documents:
            if mode == "update":
                update(document, Path(copy))
            else:
                check_goals(document, goals)
                check(document, Path(copy))
    faults.exit_if_any()
    count = sum(fence.kind in ("output", "sample") for d in documents for fence in d.fences)
    print(f"运行了 {count} 条命令，书里的输出和实际一致。")


if __name__ == "__main__":
    main(*sys.argv[1:])

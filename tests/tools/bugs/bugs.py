"""读取 tests/tools/bugs/阶段/名字.diff，把它打成一层。

文件的开头是几行“键：值”，空一行是解释，然后是补丁。补丁不带行号：
“--- 文件名”开始一处改动，它的上下文和删掉的行必须在那个文件里恰好出现一次。
解释可以用 {文字} 引用经过里的某一步，见 catch.py。
"""

import difflib
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from tests.tools import overlay


@dataclass(frozen=True)
class Bug:
    name: str
    stage: str
    title: str
    catcher: str  # 场景或测试
    target: str  # 它的名字
    expected: str  # 场景应当以哪种方式失败
    origin: str  # libuv 真的犯过这个错误时，修正它的提交
    instead: str  # 给播放器用：“{哪一步}正确的代码在这里会怎么做”
    why: str
    patch: str

    @property
    def directory(self) -> Path:
        return Path("build/break") / self.name


class DoesNotApply(SystemExit):
    """没有人接住它，就带着这句话结束。"""


def load(path: Path) -> Bug:
    head, rest = path.read_text(encoding="utf-8").split("\n\n", 1)
    why, patch = rest.split("\n--- ", 1)
    fields = dict(line.split("：", 1) for line in head.splitlines())
    catcher = next(key for key in ("场景", "测试") if key in fields)
    return Bug(
        path.stem,
        path.parent.name,
        fields["错误"],
        catcher,
        fields[catcher],
        fields.get("结局", ""),
        fields.get("出处", ""),
        fields.get("本该", ""),
        why.strip(),
        "--- " + patch,
    )


def all_bugs() -> list[Bug]:
    return [load(path) for path in sorted(Path("tests/tools/bugs").glob("*/*.diff"))]


def original(bug: Bug, name: str) -> str:
    """这个文件在错误所在的阶段里的版本。"""
    return overlay.files_of(bug.stage)[name].read_text("utf-8")


def apply(patch: str, read: Callable[[str], str]) -> dict[str, str]:
    """打上补丁之后，被改动的各个文件。read 给出一个文件原来的内容。"""
    files: dict[str, str] = {}
    for hunk in re.split(r"^--- ", patch, flags=re.MULTILINE)[1:]:
        name, *lines = hunk.rstrip("\n").split("\n")
        old, new = (
            "\n" + "".join(line[1:] + "\n" for line in lines if not line.startswith(sign))
            for sign in "+-"
        )
        text = files.get(name) or read(name)
        if text.count(old) != 1:
            reason = f"{name} 被改过了，里面不再恰好有一处是这样的"
            raise DoesNotApply(f"补丁打不上：{reason}：{old.rstrip()}")
        files[name] = text.replace(old, new)
    return files


def patched_files(bug: Bug) -> dict[str, str]:
    return apply(bug.patch, lambda name: original(bug, name))


def diff_rows(name: str, old_text: str, new_text: str) -> Iterator[tuple[str, str, str]]:
    """一个文件的改动：行号、记号、文字。行号是改动之后的，和经过里的一致；文件名没有记号。"""
    old, new = old_text.splitlines(), new_text.splitlines()
    for i, group in enumerate(difflib.SequenceMatcher(None, old, new).get_grouped_opcodes(1)):
        yield ("", " ", "……") if i else ("", "", name)
        for tag, old_from, old_to, new_from, new_to in group:
            if tag != "equal":
                yield from (("", "-", line) for line in old[old_from:old_to])
            sign = " " if tag == "equal" else "+"
            yield from ((str(n + 1), sign, new[n]) for n in range(new_from, new_to))


def patch_rows(bug: Bug) -> Iterator[tuple[str, str, str]]:
    for name, text in patched_files(bug).items():
        yield from diff_rows(name, original(bug, name), text)


def show_patch(bug: Bug) -> str:
    return "\n".join(
        f"{number:>4} {sign} {text}".rstrip() if sign else f"  {text}"
        for number, sign, text in patch_rows(bug)
    )

"""为一份答案构建和运行程序。"""

import os
import re
from itertools import dropwhile
from pathlib import Path

from tests.tools import overlay, process
from .answer import Answer
from .statement import HOME, Exercise

# 读者给 make 的这些设置不能带进来，否则同一份答案会评出不同的结果。
FOREIGN = {
    "MAKEFLAGS",
    "MFLAGS",
    "SANITIZE",
    "WAKEUP",
    "LAYER",
    "OUT",
    "BUG",
    "CFLAGS",
    "SCENARIO",
    "SCENARIOS",
    "PREEMPTIONS",
    "BUDGET",
    "FULL",
}
PATIENCE = 300  # 秒


class Unbuildable(Exception):
    """答案编译不过。参数是编译器的话。"""


def run(command: list[str], seconds: int = PATIENCE, **settings: str) -> tuple[int | None, str]:
    """返回退出码和输出，超时的退出码是 None。"""
    environment = {k: v for k, v in os.environ.items() if k not in FOREIGN} | settings
    status, output, _ = process.run(command, seconds, env=environment)
    return status, f"过了 {seconds} 秒还没有结束。" if status is None else output


def build(answer: Answer, rules: str, target: str, out: Path, *settings: str) -> str:
    """返回编译器的警告。同一个头文件会编译许多遍，所以只留下不重复的。"""
    status, output = run(
        [
            "make",
            "-s",
            "--no-print-directory",
            f"-j{os.cpu_count()}",
            "-O",
            "-f",
            rules,
            target,
            f"STAGE={answer.exercise.stage}",
            f"LAYER={answer.layer}",
            f"OUT={out}",
            *settings,
        ],
        LC_ALL="C.UTF-8",
        CPATH=str(HOME / "renamed"),
    )
    output = output.replace(f"{Path.cwd()}/", "").replace(
        str(answer.layer), str(answer.exercise.work)
    )
    output = re.sub(r"^(make.*: \*\*\*|In file included|\s+from ).*\n", "", output, flags=re.M)
    messages = "".join(dict.fromkeys(re.split(r"^(?=\S)", output, flags=re.M))).rstrip()
    if status == 0:
        return messages
    if missing := dict.fromkeys(re.findall(r"undefined reference to `(\w+)'", output)):
        messages = f"{answer.exercise.work}/ 里没有定义 {'、'.join(missing)}。" "是还没写、拼错了，还是加了 static？"
    raise Unbuildable(messages)


def stages_upto(exercise: Exercise) -> list[Path]:
    return overlay.stage_folders()[: exercise.number]


def related_stages(exercise: Exercise) -> list[Path]:
    """答案的文件出现以后的各个阶段。它们的测试先运行，费时的几道关也只检查它们。"""
    return list(
        dropwhile(
            lambda stage: not any((stage / f).exists() for f in exercise.files),
            stages_upto(exercise),
        )
    )


def files_for(stages: list[Path], folder: str) -> list[Path]:
    return [
        path
        for stage in stages
        for pattern in (f"{stage.name}.c", f"{stage.name}/*.c")
        for path in sorted(Path(folder).glob(pattern))
    ]


def test_files(exercise: Exercise, sanitizer: str) -> list[Path]:
    if exercise.kind == "pool":
        return [HOME / "pool/contract.c"]
    related = related_stages(exercise)
    if sanitizer:
        return files_for(related, "tests")
    earlier = stages_upto(exercise)[: -len(related)]
    return [*HOME.glob(f"rules/{exercise.name}.c"), *files_for(related + earlier, "tests")]


def scenario_files(exercise: Exercise) -> list[Path]:
    if exercise.kind == "pool":
        return [HOME / "pool/scenarios.c"]
    return files_for(related_stages(exercise), "tests/tools/explore/scenarios")


def assignment(name: str, paths: list[Path]) -> str:
    return f"{name}={' '.join(map(str, paths))}"


def test_program(answer: Answer, sanitizer: str) -> Path:
    return answer.exercise.out / (sanitizer or "plain") / "test"


def build_tests(answer: Answer, sanitizer: str = "") -> str:
    settings = [
        f"SANITIZE={sanitizer}",
        assignment("CASES", test_files(answer.exercise, sanitizer)),
    ]
    if answer.exercise.kind == "pool":  # 其余的各层要看书里线程池的内部。
        settings.append("HARNESS_LAYERS=tests/harness/01-queue tests/support")
    return build(
        answer,
        f"{HOME}/build.mk",
        "test-program",
        test_program(answer, sanitizer).parent,
        *settings,
    )


def build_explorer(answer: Answer) -> Path:
    out = answer.exercise.out / "explore"
    build(
        answer,
        "tests/tools/explore/build.mk",
        "explorer",
        out,
        assignment("SCENARIOS", scenario_files(answer.exercise)),
    )
    return out / "explorer"

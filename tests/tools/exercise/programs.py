"""为一份答案构建和运行程序。"""

import os
import re
from itertools import dropwhile
from pathlib import Path

from tests.tools import overlay, process
from . import plots
from .answer import Answer
from .statement import HOME, Exercise

# 读者给 make 的这些设置不能带进来，否则同一份答案会评出不同的结果。
FOREIGN = "MAKEFLAGS MFLAGS SANITIZE WAKEUP LAYER OUT BUG CFLAGS SCENARIO SCENARIOS FILE".split()
PATIENCE = 300  # 秒


class Unbuildable(Exception):
    """答案编译不过。参数是编译器的话。"""


def run(command: list[str], seconds: int = PATIENCE, **settings: str) -> tuple[int | None, str]:
    """返回退出码和输出，超时的退出码是 None。"""
    environment = {k: v for k, v in os.environ.items() if k not in FOREIGN} | settings
    status, output, _ = process.run(command, seconds, env=environment)
    return status, f"过了 {seconds} 秒还没有结束。" if status is None else output


def tidy(answer: Answer, output: str) -> str:
    """编译器的话。同一个头文件会编译许多遍，所以只留下不重复的。"""
    output = output.replace(f"{Path.cwd()}/", "")
    output = output.replace(str(answer.layer), str(answer.exercise.work))
    output = re.sub(r"(?m)^(make.*: \*\*\*|In file included|\s+from ).*\n", "", output)
    return "".join(dict.fromkeys(re.split(r"(?m)^(?=\S)", output))).rstrip()


def build(answer: Answer, rules: str, target: str, **variables: str | Path) -> str:
    """返回编译器的警告。"""
    variables |= {"STAGE": answer.exercise.stage, "LAYER": answer.layer}
    command = ["make", "-s", "--no-print-directory", f"-j{os.cpu_count()}", "-O", "-f", rules]
    command += [target, *(f"{name}={value}" for name, value in variables.items())]
    status, output = run(command, LC_ALL="C.UTF-8", CPATH=str(HOME / "renamed"))
    if status == 0:
        return tidy(answer, output)
    missing = "、".join(dict.fromkeys(re.findall(r"undefined reference to `(\w+)'", output)))
    if missing:
        guess = "是还没写、拼错了，还是加了 static？"
        raise Unbuildable(f"{answer.exercise.work}/ 里没有定义 {missing}。{guess}")
    raise Unbuildable(tidy(answer, output))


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
    if exercise.kind == "problem":
        return [exercise.program(step) for step in exercise.steps]
    related = related_stages(exercise)
    if sanitizer:
        return files_for(related, "tests")
    earlier = stages_upto(exercise)[: -len(related)]
    return [*HOME.glob(f"rules/{exercise.name}.c"), *files_for(related + earlier, "tests")]


def plots_file(exercise: Exercise) -> Path:
    return exercise.out / "plots/plots.c"


def scenario_files(exercise: Exercise) -> list[Path]:
    if exercise.kind == "pool":
        return [HOME / "pool/scenarios.c", plots_file(exercise)]
    if exercise.kind == "problem":
        return []
    return files_for(related_stages(exercise), "tests/tools/explore/scenarios")


def words(paths: list[Path]) -> str:
    return " ".join(map(str, paths))


def test_program(answer: Answer, sanitizer: str) -> Path:
    return answer.exercise.out / (sanitizer or "plain") / "test"


def build_tests(answer: Answer, sanitizer: str = "") -> str:
    variables = {
        "OUT": str(test_program(answer, sanitizer).parent),
        "SANITIZE": sanitizer,
        "CASES": words(test_files(answer.exercise, sanitizer)),
    }
    if answer.exercise.steps:  # 其余的各层要看书里线程池的内部。
        variables["HARNESS_LAYERS"] = "tests/harness/01-queue tests/support"
    return build(answer, f"{HOME}/build.mk", "test-program", **variables)


def build_explorer(answer: Answer) -> Path:
    exercise = answer.exercise
    if exercise.kind == "pool":
        generated = plots_file(exercise)
        overlay.write_layer(generated.parent, {generated.name: plots.source()})
    out, scenarios = exercise.out / "explore", words(scenario_files(exercise))
    build(answer, "tests/tools/explore/build.mk", "explorer", OUT=out, SCENARIOS=scenarios)
    return out / "explorer"

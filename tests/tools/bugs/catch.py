"""make break 的入口：列出错误，或者把错误打上，看它是不是照预想的那样被抓住。

    catch.py 命令 [阶段…]    命令是 break、explore 或 step；错误的名字来自环境变量 BUG
"""

import os
import re
import subprocess
import sys
import textwrap
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from threading import Lock

from tests.tools import overlay, runner, terminal
from tests.tools.explore.report import captions, commands, explorer, finding, hunt, layout
from tests.tools.explore.report import settings, story
from tests.tools.explore.report.ending import Line
from tests.tools.explore.report.recording import Step, record
from tests.tools.explore.report.story import Story
from tests.tools.explore.report.symbols import Place
from . import bugs
from .bugs import Bug

# 一条测试最多等几秒。
TEST_SECONDS = 2
# 解释里的 {文字} 指经过里最后一个含有这些文字的步骤。
KEY_STEP = re.compile(r"\{(.+?)\}")
# 两种程序各自的构建规则。
RULES = {"explorer": "tests/tools/explore/build.mk", "test": "tests/build.mk"}
# 同一个目录，不能有两个 make 同时在里面构建。
BUILDING: dict[tuple[str, str], Lock] = defaultdict(Lock)


@dataclass(frozen=True)
class Outcome:
    is_caught: bool
    story: Story | None = None  # 被测试抓住的，经过里没有步骤，只有结论
    why: str = ""  # 填上了步数的解释
    remark: str = ""  # 没有经过可讲时，为什么没抓住

    def text(self) -> str:
        return layout.text(self.story) if self.story else self.remark


def make(program: str, stage: str, *arguments: str) -> None:
    command = [
        os.environ.get("MAKE", "make"),
        "-s",
        *arguments,
        "-f",
        RULES[program],
        f"STAGE={stage}",
        "explorer" if program == "explorer" else "test-program",
    ]
    if "-j" not in os.environ.get("MAKEFLAGS", ""):
        command.append(f"-j{len(os.sched_getaffinity(0))}")
    if subprocess.run(command, close_fds=False, stdout=sys.stderr).returncode != 0:
        raise SystemExit(f"{stage} 编译不过，原因见上。")


@cache
def build_correct(program: str, stage: str) -> str:
    """不带错误的版本，返回它的目录。make test 和 make explore 用的也是这个目录。"""
    out = f"build/explore/{stage}" if program == "explorer" else f"build/{stage}"
    make(program, stage, f"OUT={out}", "LAYER=")
    return out


def layer_of(bug: Bug) -> Path:
    return overlay.write_layer(bug.directory / "layer", bugs.patched_files(bug))


def build(bug: Bug, program: str) -> str:
    """只编译补丁改动的文件，其余的借用不带错误的版本。"""
    with BUILDING[program, bug.stage]:
        base = build_correct(program, bug.stage)
    out = bug.directory / program
    make(
        program,
        bug.stage,
        "-f",
        "tests/tools/bugs/build.mk",
        f"BASE={base}",
        f"LAYER={layer_of(bug)}",
        f"OUT={out}",
    )
    return f"{out}/{program}"


def find_key_steps(bug: Bug, steps: list[Step]) -> dict[str, int]:
    """解释里提到的每一步是经过的第几步；经过里没有这一步就是 0。"""
    return {
        words: max((i for i, step in enumerate(steps, 1) if words in step.caption), default=0)
        for words in KEY_STEP.findall(bug.why)
    }


def catch_by_exploring(bug: Bug) -> Outcome:
    scenario = explorer.scenario_named(bug.target, build(bug, "explorer"))
    result, in_full = hunt.search(scenario, settings.limits()), settings.wants_every_step()
    if result.verdict != bug.expected:
        found = finding.explain(result, in_full)
        return Outcome(False, found.story, remark=found.summary)

    recording = record(result.schedule, explorer.NO_FORKS)
    numbers = find_key_steps(bug, story.steps_told(recording, in_full))
    why = KEY_STEP.sub(lambda found: str(numbers[found[1]] or "?"), bug.why)
    told = finding.tell(result, recording, in_full, numbers.values())
    return Outcome(all(numbers.values()), told, why)


def catch_by_testing(bug: Bug) -> Outcome:
    if subprocess.run(["sh", "stages/packages.sh", "check", "libcmocka-dev"]).returncode != 0:
        raise SystemExit(1)
    results = runner.run([build(bug, "test"), "--only", bug.target], TEST_SECONDS)
    failed = next((result for result in results if result.has_failed), None)
    if failed is None:
        return Outcome(False, remark=f"测试 {bug.target} 通过了。")
    lines = [Line(f"检查没有通过：“{failed.promise}”。")]
    if failed.assertion:
        place = Place(*failed.assertion, "")
        lines.append(Line(f"不成立的断言是 {place.source()}", place))
    if failed.ending == "hung":
        lines.append(Line(f"卡住了，{TEST_SECONDS} 秒还没结束。"))
    introduction = f"测试 {bug.target} 抓住了这个错误。"
    return Outcome(True, Story([introduction], [], [], lines), bug.why)


def catch(bug: Bug) -> Outcome:
    catchers = {"场景": catch_by_exploring, "测试": catch_by_testing}
    try:
        return catchers[bug.catcher](bug)
    except bugs.DoesNotApply as error:
        return Outcome(False, remark=str(error))


def show_one(bug: Bug) -> int:
    print(f"{bug.name}：{bug.title}\n\n{bugs.show_patch(bug)}\n", flush=True)
    outcome = catch(bug)
    print(outcome.text() + "\n")
    if not outcome.is_caught:
        print("这个错误没有照预想的那样被抓住。")
        return 1
    why = [captions.spaced(outcome.why.replace("\n", ""))]
    if bug.origin:
        why.append(f"libuv 真的犯过这个错误，修正它的提交是 {bug.origin}。")
    print("\n".join(map(layout.wrap, why)))
    about = {"name": bug.name, "title": bug.title, "patch": list(bugs.patch_rows(bug)), "why": why}
    settings.save_result(outcome.story, bug.stage, about)
    return 0


def try_all(chosen: list[Bug]) -> int:
    verdicts = []
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for bug, outcome in zip(chosen, pool.map(catch, chosen)):
            verdicts.append(outcome.is_caught)
            mark = "✓" if outcome.is_caught else "✗"
            print(f"  {mark} {bug.stage:<14}{bug.name:<28}{bug.title}", flush=True)
            if not outcome.is_caught:
                print(textwrap.indent(outcome.text(), "      "))
    return terminal.tally(verdicts)


def menu(chosen: list[Bug]) -> str:
    return "\n".join(f"  {bug.name:<28}{bug.title}" for bug in chosen)


def stage_goal(bug: Bug) -> str:
    return f"stage-{int(bug.stage[:2])}"


def find(name: str, chosen: list[Bug]) -> Bug:
    bug = next((bug for bug in bugs.all_bugs() if bug.name == name), None)
    if bug is None:
        alternatives = f"可选的有：\n{menu(chosen)}" if chosen else ""
        raise SystemExit(f"没有名叫“{name}”的错误。{alternatives}")
    if bug not in chosen:
        raise SystemExit(f"{name} 是 {bug.stage} 的错误，请改用 make {stage_goal(bug)}。")
    return bug


def main(command: str, *stages: str) -> int:
    chosen = [bug for bug in bugs.all_bugs() if bug.stage in stages or not stages]
    name = terminal.setting("BUG").lower().replace("_", "-")
    if not name and not stages:
        return try_all(chosen)
    if not name and not chosen:
        print("这个阶段没有准备故意写错的版本。")
        return 0
    if not name:
        example = f"make {stage_goal(chosen[0])} break BUG={chosen[0].name}"
        print(f"{menu(chosen)}\n\n挑一个试试：{example}")
        return 0

    bug = find(name, chosen)
    if command == "break":
        return show_one(bug)
    if terminal.setting("FILE"):
        return commands.examine_file(command, bug.stage, str(layer_of(bug)))
    if bug.catcher != "场景":
        raise SystemExit(f"探索器看不到 {name}，请改用 make {stage_goal(bug)} break BUG={name}。")
    if command != "explore" and not terminal.setting("SCENARIO"):
        os.environ["SCENARIO"] = bug.target
    if command == "step":
        print(f"{bug.name}：{bug.title}\n\n{bugs.show_patch(bug)}\n")
    return commands.main(command, f"{bug.stage}={build(bug, 'explorer')}")


if __name__ == "__main__":
    terminal.run_main(main)

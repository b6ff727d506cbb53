"""录下一个挑战：写错的代码和正确的代码，各是一张图。"""

import json
from dataclasses import asdict, dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from tests.tools import overlay
from tests.tools.bugs import bugs, catch
from tests.tools.explore.report import explorer, hunt, program
from tests.tools.explore.report.explorer import Scenario, Schedule
from tests.tools.explore.report.symbols import symbols_of
from . import frames
from .challenges import CHALLENGES, Challenge
from .graph import Graph


@dataclass(frozen=True)
class Subject:
    """一个挑战的两份代码。它们只有一个文件不同。"""

    wrong: Scenario
    right: Scenario
    wrong_file: Path
    right_file: Path
    command: str  # 在终端里单步走写错的那一份


def bug_of(challenge: Challenge) -> bugs.Bug:
    return next(bug for bug in bugs.all_bugs() if bug.name == challenge.bug)


def stage_of(challenge: Challenge) -> str:
    """完整的程序不属于哪个阶段。"""
    return bug_of(challenge).stage if challenge.bug else ""


def build_bug(challenge: Challenge) -> Subject:
    bug = bug_of(challenge)
    scenario = challenge.scenario or bug.target
    [file] = bugs.patched_files(bug)
    return Subject(
        explorer.scenario_named(scenario, catch.build(bug, "explorer")),
        explorer.scenario_named(scenario, catch.build_correct("explorer", bug.stage) + "/explorer"),
        bug.directory / "layer" / file,
        overlay.files_of(bug.stage)[file],
        f"make stage-{int(bug.stage[:2])} step BUG={bug.name} SCENARIO={scenario}",
    )


def build_programs(challenge: Challenge) -> Subject:
    out = Path("build/challenges", challenge.name)
    wrong, right = Path(challenge.wrong), Path(challenge.right)
    return Subject(
        program.build([wrong], out / "wrong"),
        program.build([right], out / "right"),
        wrong,
        right,
        f"make step FILE={wrong}",
    )


def same_variables(schedule: Schedule, other: Scenario) -> tuple[int, ...]:
    """schedule 里有竞争的变量，在另一个程序里的地址。对它们的读写，在两边就都是单独的一步。"""
    ours, theirs = symbols_of(schedule.scenario.program), symbols_of(other.program)
    names = {variable.name for variable in ours.variables if variable.address in schedule.racy}
    return tuple({variable.address for variable in theirs.variables if variable.name in names})


def as_program(schedule: Schedule, challenge: Challenge, file: Path) -> dict[str, Any]:
    words = challenge.limits.split()
    limits = dict(zip(words[::2], map(int, words[1::2])))
    graph = Graph(schedule, challenge)
    places = [card for node in graph.nodes for card in node["picture"]["threads"]]
    return {
        "root": graph.entrance["to"],
        "typed": graph.entrance["typed"],
        "can_fail": any("failure" in node for node in graph.nodes),
        "prologue": graph.prologue,
        "threads": graph.threads,
        "limits": limits,
        "file": str(file),
        "sources": frames.sources([*places, {"file": str(file)}]),
    }


def pack(data: object) -> list[Any]:
    """把 data 摊成一张表，相同的部分只存一次；列表和字典里放的是表里的序号。最后一项是 data。"""
    parts: dict[str, int] = {}
    packed: dict[int, int] = {}  # 一个局面有许多条路通到它，不能每次都重新摊一遍。

    def number_of(value: object) -> int:
        if id(value) not in packed:
            part = value
            if isinstance(value, dict):
                part = {key: number_of(item) for key, item in value.items()}
            elif isinstance(value, (list, tuple)):
                part = [number_of(item) for item in value]
            packed[id(value)] = parts.setdefault(json.dumps(part), len(parts))
        return packed[id(value)]

    number_of(data)
    return [json.loads(part) for part in parts]


def following(challenge: Challenge) -> dict[str, str] | None:
    for this, later in pairwise(CHALLENGES.values()):
        if this is challenge:
            return {"name": later.name, "title": later.title}
    return None


def record_challenge(challenge: Challenge) -> list[Any]:
    subject = build_bug(challenge) if challenge.bug else build_programs(challenge)
    # 和 make step 一样，有竞争的读写也是调度点。
    schedule = replace(hunt.search(subject.wrong).schedule, choices=())
    twin = Schedule(subject.right, (), same_variables(schedule, subject.right))
    wrong = as_program(schedule, challenge, subject.wrong_file)
    right = as_program(twin, challenge, subject.right_file)
    if right["can_fail"] or not wrong["can_fail"]:
        raise SystemExit(f"挑战 {challenge.name}：规则之内，应当只有写错的代码会出错。")

    old, new = subject.wrong_file.read_text("utf-8"), subject.right_file.read_text("utf-8")
    patch = list(bugs.diff_rows(subject.right_file.name, old, new))
    broken = [n for n, text in enumerate(old.splitlines(), 1) if challenge.line in text]
    if not broken:
        raise SystemExit(f"挑战 {challenge.name}：{subject.wrong_file} 里没有 {challenge.line}")
    wrong["marked"] = broken[-1:]
    right["marked"] = [int(number) for number, sign, _ in patch if sign == "+"]
    details = {"patch": patch, "command": subject.command, "next": following(challenge)}
    return pack(asdict(challenge) | details | {"wrong": wrong, "right": right})

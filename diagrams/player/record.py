"""用探索器录下播放器要放的执行，由 doc/book/players.py 调用。

    record.py 目录 播放器…    把数据写成 目录/播放器.js，并刷新 diagrams/播放器.svg
"""

import json
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import repeat
from pathlib import Path
from typing import Any

from tests.tools.bugs import bugs
from tests.tools.bugs.catch import KEY_STEP, find_key_steps
from tests.tools.explore.report import captions, explorer, story
from tests.tools.explore.report.commands import record
from tests.tools.explore.report.explorer import Scenario, Schedule
from tests.tools.explore.report.recording import Recording
from . import frames, timeline
from .runs import PLAYERS

Run = dict[str, Any]


def build(stage: str, bug: bugs.Bug | None = None) -> str:
    """构建探索器。错误的版本借用正确版本的目标文件，所以要排在它后面。"""
    base = f"build/explore/{stage}"
    out = bug.directory / "explorer" if bug else base
    command = ["make", "-s", *["-f", "tests/tools/bugs/build.mk"] * bool(bug),
               "-f", "tests/tools/explore/build.mk", "explorer", "WAKEUP=eventfd",
               f"STAGE={stage}", f"OUT={out}", f"BASE={base}",
               f"LAYER={bugs.write_layer(bug) if bug else ''}"]
    if stage.startswith("01-"):
        command.append("SCENARIOS=tests/tools/explore/scenarios/ring.c")
    if subprocess.run(command, env={**os.environ, "MAKEFLAGS": ""}).returncode != 0:
        raise SystemExit(f"{bug.name if bug else stage} 编译不过，录不了播放器。")
    return f"{out}/explorer"


def scenario_named(name: str, program: str) -> Scenario:
    for scenario in explorer.scenarios(program):
        if scenario.name == name:
            return scenario
    raise SystemExit(f"diagrams/player/runs.py: {program} 里没有场景 {name}")


def follow(scenario: Scenario, cues: tuple[tuple[str, str], ...]) -> Recording:
    """照着 cues 调度：每一条都在它说的那一步之后的第一个岔口换人。"""
    recording, start = record(Schedule(scenario)), 0
    for words, thread in cues:
        events = recording.events
        order = {id(event): i for i, event in enumerate(events)}
        forks = [i for i, event in enumerate(events) if event.op == "choice"]
        try:
            seen = next(at for step in recording.steps
                        if (at := order[id(step.events[0])]) >= start and words in step.caption)
            fork = next(i for i in forks if i > seen and events[i].text == "run")
            first = max(i for i in range(fork) if events[i].op != "option") + 1
            pick = [recording.names.threads[e.thread] for e in events[first:fork]].index(thread)
        except (StopIteration, ValueError):
            raise SystemExit(f"diagrams/player/runs.py: 场景 {scenario.name} 里没有“{words}”"
                             f"这一步，或者它之后轮不到{thread}") from None
        choices = recording.schedule.choices.ljust(forks.index(fork), "0") + str(pick)
        recording, start = record(replace(recording.schedule, choices=choices)), fork
    return recording


def as_run(recording: Recording) -> Run:
    pictures = frames.of(recording)
    files = sorted({frame["file"] for frame in pictures if frame.get("file")})
    return {"summary": recording.schedule.scenario.summary, "threads": recording.names.threads,
            "frames": pictures,
            "sources": {file: Path(file).read_text("utf-8").splitlines() for file in files},
            "ending": story.conclusion(recording, frames.steps_of(recording))
            if recording.failure else ["✓ 顺利走完，场景检查的承诺都成立。"]}


def good_run(name: str, program: str) -> Run:
    recording = follow(scenario_named(PLAYERS[name].scenario, program), PLAYERS[name].cues)
    if recording.failure:
        raise SystemExit(f"{name} 里本该正确的执行出了错：\n{story.tell(recording, False)}")
    return as_run(recording) | {"title": "正确的版本"}


def bad_run(name: str, bug: bugs.Bug) -> Run:
    program = build(bug.stage, bug)
    target = bug.target if bug.catcher == "场景" else PLAYERS[name].scenario
    recording = record(explorer.search(scenario_named(target, program), 2, 5_000_000).schedule)
    numbers = find_key_steps(bug, frames.steps_of(recording))
    if not (recording.failure and all(numbers.values())):
        raise SystemExit(f"{bug.name} 没有照预想的那样出错；用 make break BUG={bug.name} 查看。")
    why = KEY_STEP.sub(lambda found: str(numbers[found[1]]), bug.why).replace("\n", "")
    return as_run(recording) | {"title": bug.title, "bug": bug.name, "why": captions.spaced(why),
                                "patch": bugs.show_patch(bug).splitlines()}


def refresh(path: Path, svg: str) -> None:
    if not path.exists() or path.read_text("utf-8") != svg:
        path.write_text(svg, "utf-8")
        print(f"已按现在的代码重画 {path}，请把它一起提交。")


def record_stage(number: str, names: list[str], folder: Path) -> None:
    [stage] = (path.name for path in Path("stages").glob(f"{number}-*"))
    program = build(stage)
    for name in (name for name in names if name.startswith(number)):
        runs = [good_run(name, program)]
        runs += [bad_run(name, bugs.load(Path("tests/tools/bugs", stage, f"{bug}.diff")))
                 for bug in PLAYERS[name].bugs]
        refresh(Path(f"diagrams/{name}.svg"), timeline.draw(runs[0]["threads"], runs[0]["frames"]))
        # 做成脚本而不是 JSON 文件：file:// 的页面不能 fetch。
        data = json.dumps(runs, ensure_ascii=False, separators=(",", ":"))
        (folder / f"{name}.js").write_text(
            f"mountPlayer(document.currentScript.parentNode, {data});\n", "utf-8")


def main(folder: str, *names: str) -> None:
    if unknown := set(names) - PLAYERS.keys():
        sys.exit(f"diagrams/player/runs.py 里没有播放器 {'、'.join(sorted(unknown))}")
    numbers = sorted({name[:2] for name in names}, reverse=True)  # 费时的先做。
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(record_stage, numbers, repeat(list(names)), repeat(Path(folder))))


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except bugs.DoesNotApply as error:
        sys.exit(str(error))

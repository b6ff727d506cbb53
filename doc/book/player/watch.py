"""录下给读者看的执行：正确的照着 runs.py 走，写错的由探索器去找。"""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tests.tools.bugs import bugs, catch
from tests.tools.explore.report import captions, hunt, layout, story
from tests.tools.explore.report.explorer import Scenario, Schedule, scenario_named
from tests.tools.explore.report.recording import Recording, record
from . import frames, timeline
from .forks import Fork, forks_of
from .frames import Frame
from .runs import DELAY, PLAYERS, Good, Player

Run = dict[str, Any]
RUNS = "doc/book/player/runs.py"


def fork_after(words: str, start: int, question: str, recording: Recording) -> Fork:
    """从第 start 件事起找到含有 words 的一步，返回它之后的第一个问 question 的岔口。"""
    index_of = {id(event): i for i, event in enumerate(recording.events)}
    said = [index_of[id(step.events[0])] for step in recording.steps if words in step.caption]
    seen = min((index for index in said if index >= start), default=len(index_of))
    for fork in forks_of(recording.events):
        if fork.index > seen and fork.is_choice and fork.question == question:
            return fork
    raise SystemExit(f"{RUNS}: 没有“{words}”这一步，或者它之后没有岔口")


def follow(scenario: Scenario, cues: Sequence[tuple[str, str]]) -> Recording:
    """照着 cues 调度：每一条都在它说的那一步之后的第一个岔口生效。"""
    recording, start = record(Schedule(scenario)), 0
    for words, thread in cues:
        if thread == DELAY:
            fork, pick = fork_after(words, start, "delay", recording), 1
        else:
            fork = fork_after(words, start, "run", recording)
            options = [recording.names.threads[option.thread] for option in fork.options]
            if thread not in options:
                raise SystemExit(f"{RUNS}: “{words}”之后轮不到{thread}")
            pick = options.index(thread)
        made = [event.value for event in recording.events[: fork.index] if event.op == "choice"]
        recording, start = record(Schedule(scenario, (*made, pick))), fork.index
    return recording


def as_run(recording: Recording, limits: dict[str, int]) -> Run:
    scenario, pictures = recording.schedule.scenario, frames.of(recording, limits)
    if faults := list(frames.misplaced_changes(pictures)):
        raise SystemExit("\n  ".join([f"场景 {scenario.name} 的画面会误导读者：", *faults]))
    for name, limit in limits.items():
        if max(frame["counters"][name] for frame in pictures) != limit:
            raise SystemExit(f"{RUNS}: {name} 的上限看来不是 {limit}")
    verdict, *details = frames.outcome(recording)
    pictures[-1].update(caption=verdict, details=details)
    return {
        "summary": scenario.summary,
        "threads": recording.names.threads,
        "frames": pictures,
        "limits": limits,
        "sources": frames.sources(pictures),
    }


def frames_saying(words: str, pictures: list[Frame]) -> list[Frame]:
    if found := [frame for frame in pictures if words in frame.get("caption", "")]:
        return found
    raise SystemExit(f"播放器要在“{words}”这一步加说明，可是录下的执行里没有这一步。")


def good_run(good: Good, player: Player, program: str) -> Run:
    recording = follow(scenario_named(good.scenario, program), good.cues)
    if recording.failure:
        raise SystemExit(f"本该正确的执行出了错：\n{layout.text(story.tell(recording))}")
    run = as_run(recording, player.limits)
    rest = run["frames"]
    for words, note in good.notes:
        frame = frames_saying(words, rest)[0]
        frame["note"], rest = note, rest[rest.index(frame) + 1 :]
    return run | {"title": good.title}


def explain(bug: bugs.Bug, pictures: list[Frame]) -> str:
    """解释里的每句话，记到它提到的那几步上。返回填上了序号的解释。"""
    told = [frame for frame in pictures if frame.get("label", "").isdecimal()]

    def numbered(text: str) -> str:
        return captions.spaced(
            catch.KEY_STEP.sub(lambda found: str(frames_saying(found[1], told)[-1]["label"]), text)
        )

    why = bug.why.replace("\n", "")
    for sentence in re.findall("[^。]+。", why):
        for words in catch.KEY_STEP.findall(sentence):
            frames_saying(words, told)[-1]["note"] = numbered(sentence)
    return numbered(why)


def mark_fork(bug: bugs.Bug, pictures: list[Frame]) -> None:
    """“本该：{甲}……”指最后一个含有甲的步骤；{甲}{乙} 指从它起第一个含有乙的。"""
    cues = catch.KEY_STEP.findall(bug.instead)
    if not cues:
        raise SystemExit(f"{bug.name} 还缺一行“本该：{{哪一步}}正确的代码会怎么做”。")
    fork = frames_saying(cues[0], pictures)[-1]
    for words in cues[1:]:
        fork = frames_saying(words, pictures[pictures.index(fork) :])[0]
    fork.update(note=catch.KEY_STEP.sub("", bug.instead), is_fork=True)


def bad_run(bug: bugs.Bug, player: Player) -> Run:
    target = bug.target if bug.catcher == "场景" else player.goods[0].scenario
    result = hunt.search(scenario_named(target, catch.build(bug, "explorer")))
    if not result.is_bug:
        raise SystemExit(f"{bug.name} 没有出错；用 make break BUG={bug.name} 查看。")
    run = as_run(record(result.schedule), player.bug_limits.get(bug.name, player.limits))
    why = explain(bug, run["frames"])
    mark_fork(bug, run["frames"][:-1])
    patch = list(bugs.patch_rows(bug))
    return run | {"title": bug.title, "bug": bug.name, "why": why, "patch": patch}


def refresh(path: Path, svg: str) -> None:
    if not path.exists() or path.read_text("utf-8") != svg:
        path.write_text(svg, "utf-8")
        print(f"已按现在的代码重画 {path}，请把它一起提交。")


def record_player(name: str) -> list[Run]:
    """录下一个播放器的各次执行，顺便刷新它的时间线。"""
    player = PLAYERS[name]
    [stage] = (path.name for path in Path("stages").glob(f"{name[:2]}-*"))
    program = catch.build_correct("explorer", stage) + "/explorer"
    runs = [good_run(good, player, program) for good in player.goods]
    runs += [
        bad_run(bugs.load(Path("tests/tools/bugs", stage, f"{bug}.diff")), player)
        for bug in player.bugs
    ]
    refresh(Path(f"diagrams/{name}.svg"), timeline.draw(runs[0]["threads"], runs[0]["frames"]))
    return runs

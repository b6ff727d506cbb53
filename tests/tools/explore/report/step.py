"""让读者来当调度器。"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from unicodedata import normalize

from . import captions, ending, layout, story
from .explorer import PROGRAM_STEPS, Event, Schedule, replay
from .hunt import INCONCLUSIVE
from .recording import Recording

HELP = "输入编号选一个线程；回车选第 1 个，u 撤销，q 退出。"
# 一个编号，或者把它连选许多次：1x40。
PICK = re.compile(r"([0-9]{1,3})(?:x([1-9][0-9]{0,5}))?")
# 提示里，同一个编号连着这么多次，就用上面的写法。
LONG_RUN = 20
# 一次最多列出最近的这么多步。
MAX_NEW_ROWS = 60

# 关于写缓冲的两个是非题：问题，以及“否”和“是”的说法。
DECISIONS = {
    "delay": ("{0}要写 {1}，这个值怎么办？", "立即落地", "留在写缓冲里"),
    "land": ("{0}要读了，写缓冲里的 {1} 呢？", "继续留着", "先落地"),
}


@dataclass
class Turn:
    """走完已有的选择之后的局面。"""

    recording: Recording
    options: list[Event]  # 执行已经结束时是空的
    question: str  # run：接下来谁运行；wake：唤醒谁；其余见 DECISIONS


def advance(schedule: Schedule) -> Turn:
    made = len(schedule.choices)
    events = replay(schedule, range(made, made + 1))
    fork = next((i for i, event in enumerate(events) if event.op == "choice"), None)
    if fork is None:
        return Turn(Recording(schedule, events), [], "")
    first = fork
    while events[first - 1].op == "option":
        first -= 1
    return Turn(Recording(schedule, events, fork), events[first:fork], events[fork].text)


def show_steps(recording: Recording, already_shown: int) -> None:
    steps = story.without_repeats(recording.steps)
    start = max(already_shown, len(steps) - MAX_NEW_ROWS)
    rows = [story.row_of(number, step) for number, step in enumerate(steps[start:], start + 1)]
    table = layout.Table(recording.names.threads, rows)
    if rows:
        print("\n".join(["", table.header(), *map(table.row, rows)]))
    print()


def show_state(recording: Recording) -> None:
    state, threads = recording.state, recording.names.threads
    holders = [(name, "没有人" if t is None else threads[t]) for name, t in state.locks.items()]
    holders += [(f"{name} 的读锁", threads[thread]) for thread, name in state.readers]
    lines = {
        "队列": [f"{name} = {captions.listing(nodes)}" for name, nodes in state.queues.items()],
        "变量": [f"{name} = {value}" for name, value in state.counters.items()],
        "持锁": [f"{name}：{holder}" for name, holder in holders],
        "缓冲": [f"{threads[thread]}：{store}" for thread, store in state.buffers],
    }
    for title, parts in lines.items():
        if parts:
            print(layout.wrap(f"  {title}  {'，'.join(parts)}", " " * 8))


def describe_option(turn: Turn, option: Event, position: Event) -> str:
    names = turn.recording.names
    if option.value:
        doing = "正要" + captions.pending(position, names)
    elif turn.question == "wake":
        doing = captions.waiting(position, names)
    else:
        meaning = {"wake": "虚假唤醒", "yield": "不让了"}.get(position.text, "等到超时")
        doing = f"（它{captions.waiting(position, names)}，选它就是{meaning}）"
    return captions.spaced(names.threads[option.thread] + doing)


def show_options(turn: Turn) -> None:
    names = turn.recording.names
    if turn.question in DECISIONS:
        question, no, yes = DECISIONS[turn.question]
        about = next(event for event in reversed(turn.recording.events) if event.op == "about")
        who, what = names.threads[about.thread], names.field(about.target)
        print(f"{captions.spaced(question.format(who, what))}\n  [1] {no}\n  [2] {yes}")
        return
    positions = {event.thread: event for event in turn.recording.positions()}
    print("这次唤醒落到谁头上？" if turn.question == "wake" else "接下来轮到谁？")
    for number, option in enumerate(turn.options, 1):
        position = positions.pop(option.thread)
        print(f"  [{number}] {describe_option(turn, option, position)}")
        place = names.place(position)
        if place.line and option.value:
            print(f"      {place}  {captions.printable(place.source())}")
    if turn.question == "run":
        for wait in ending.describe_waits(list(positions.values()), turn.recording):
            print(f"      {wait.text}（{wait.place}）" if wait.place else f"      {wait.text}")


def show(turn: Turn, already_shown: int) -> None:
    recording = turn.recording
    show_steps(recording, already_shown)
    if turn.options:
        show_state(recording)
        show_options(turn)
    elif recording.failure:
        lines = ending.conclusion(recording, story.without_repeats(recording.steps))
        print(layout.conclusion(lines, "?" if recording.failure in INCONCLUSIVE else "✗"))
    else:
        print("✓ 这种交错顺利走完了。")


def commands() -> Iterator[str]:
    """一行可以写好几个命令。全角的数字和字母也认。"""
    while True:
        print("> ", end="", flush=True)
        line = sys.stdin.readline()
        if not sys.stdin.isatty() or not line:
            print(captions.printable(line.strip()))
        if not line:
            return
        yield from normalize("NFKC", line).lower().replace(",", " ").split() or ["1"]


def pick(turn: Turn, number: int, times: int) -> Turn:
    """连选同一个编号，直到选够了，或者没有这个选项了。"""
    schedule = turn.recording.schedule
    if number == 1 and times > 1:  # 第一条路总是有的，不必一步一步地问。
        made = len(schedule.choices)
        events = replay(schedule, range(made, made + min(times, PROGRAM_STEPS)))
        forks = sum(event.op == "choice" for event in events)
        return advance(replace(schedule, choices=schedule.choices + (0,) * forks))
    while times > 0 and number <= len(turn.options):
        schedule = replace(schedule, choices=(*schedule.choices, number - 1))
        turn, times = advance(schedule), times - 1
    return turn


def play(schedule: Schedule, solution: tuple[int, ...] | None) -> None:
    """solution 是一种会出错的交错的全部选择，用来给提示。"""
    turn = advance(schedule)
    print("\n".join(story.introduction(turn.recording)))
    print(HELP + ("想不出怎样让它出错，就输入 h。" if solution is not None else ""))
    show(turn, 0)
    for command in commands():
        shown = len(story.without_repeats(turn.recording.steps))
        choices, picked = turn.recording.schedule.choices, PICK.fullmatch(command)
        if command == "q":
            return
        if command == "u" and choices:
            turn = advance(replace(schedule, choices=choices[:-1]))
        elif picked and 1 <= int(picked[1]) <= len(turn.options):
            turn = pick(turn, int(picked[1]), int(picked[2] or 1))
        else:
            print(advice(command, choices, solution, len(turn.options)))
            continue
        show(turn, shown)


def spell(choices: tuple[int, ...]) -> str:
    words = []
    for choice, run in groupby(choices):
        times = len(list(run))
        words += [f"{choice + 1}x{times}"] if times >= LONG_RUN else [str(choice + 1)] * times
    return " ".join(words)


def advice(
    command: str, choices: tuple[int, ...], solution: tuple[int, ...] | None, option_count: int
) -> str:
    if command == "h" and solution is not None:
        agreed = next((i for i, (a, b) in enumerate(zip(choices, solution)) if a != b), None)
        if agreed is not None:
            return f"探索器找到的那条路已经错过了：先撤销 {len(choices) - agreed} 次。"
        rest = spell(solution[len(choices) :])
        return f"从这里起依次选 {rest}，就会出错。" if rest else "已经走到出错的地方了。"
    if command == "u":
        return "还没有做过选择，没有可以撤销的。"
    if option_count == 0:
        return "执行已经结束。u 撤销，q 退出。"
    return f"没有“{captions.printable(command)}”这个选项，编号是 1 到 {option_count}。{HELP}"

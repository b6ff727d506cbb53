"""让读者来当调度器。"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from unicodedata import normalize

from . import captions, story
from .explorer import Event, Schedule, replay
from .recording import Recording

HELP = "输入编号选一个线程；回车选第 1 个，u 撤销，q 退出。"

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
    events = replay(schedule)
    forks = [i for i, event in enumerate(events) if event.op == "choice"][len(schedule.choices) :]
    if not forks:
        return Turn(Recording(schedule, events), [], "")
    first = fork = forks[0]
    while events[first - 1].op == "option":
        first -= 1
    return Turn(Recording(schedule, events, fork), events[first:fork], events[fork].text)


def show_steps(recording: Recording, already_shown: int) -> None:
    threads = recording.names.threads
    steps = story.without_repeats(recording.steps)
    if len(steps) > already_shown:
        print("\n" + story.header(threads))
    for number, step in enumerate(steps[already_shown:], already_shown + 1):
        print(story.row(number, step, len(threads)))
    print()


def show_state(recording: Recording) -> None:
    state = recording.state
    lines = {
        "队列": [f"{name} = {captions.listing(nodes)}" for name, nodes in state.queues.items()],
        "计数": [f"{name} = {value}" for name, value in state.counters.items()],
        "持锁": [
            f"{name}：{'没有人' if holder is None else recording.names.threads[holder]}"
            for name, holder in state.locks.items()
        ],
        "缓冲": [f"{recording.names.threads[thread]}：{store}" for thread, store in state.buffers],
    }
    for title, parts in lines.items():
        if parts:
            print(f"  {title}  {'，'.join(parts)}")


def show_options(turn: Turn) -> None:
    names = turn.recording.names
    if turn.question in DECISIONS:
        (question, no, yes), about = DECISIONS[turn.question], turn.options[0]
        print(
            captions.spaced(question.format(names.threads[about.thread], names.field(about.target)))
        )
        print(f"  [1] {no}\n  [2] {yes}")
        return
    positions = {event.thread: event for event in turn.recording.positions()}
    print("这次唤醒落到谁头上？" if turn.question == "wake" else "接下来轮到谁？")
    for number, option in enumerate(turn.options, 1):
        position = positions.pop(option.thread)
        if option.value:
            doing = "正要" + captions.pending(position, names)
        elif turn.question == "wake":
            doing = captions.waiting(position, names)
        else:
            doing = "虚假唤醒" if position.text == "wake" else "等到超时"
            doing = f"（它{captions.waiting(position, names)}，选它就是{doing}）"
        place = names.place(position)
        print(f"  [{number}] " + captions.spaced(f"{names.threads[option.thread]}{doing}"))
        if place.line and option.value:
            print(f"      {place}  {place.source()}")
    if turn.question == "run":
        for position in positions.values():
            print("    " + captions.spaced(story.describe_wait(position, turn.recording)))


def show(turn: Turn, already_shown: int) -> None:
    recording = turn.recording
    show_steps(recording, already_shown)
    if turn.options:
        show_state(recording)
        show_options(turn)
    elif recording.failure:
        print("\n".join(story.conclusion(recording, story.without_repeats(recording.steps))))
    else:
        print("✓ 这种交错顺利走完了。")


def commands() -> Iterator[str]:
    """一行可以写好几个命令。全角的数字和字母也认。"""
    while True:
        print("> ", end="", flush=True)
        line = sys.stdin.readline()
        if not sys.stdin.isatty() or not line:
            print(line.strip())
        if not line:
            return
        yield from normalize("NFKC", line).lower().replace(",", " ").split() or ["1"]


def play(schedule: Schedule, solution: str | None) -> None:
    """solution 是一种会出错的交错的全部选择，用来给提示。"""
    turn = advance(schedule)
    print("\n".join(story.introduction(turn.recording)))
    print(HELP + ("想不出怎样让它出错，就输入 h。" if solution is not None else ""))
    show(turn, 0)
    for command in commands():
        shown = len(story.without_repeats(turn.recording.steps))
        if command == "q":
            return
        if command == "u" and schedule.choices:
            schedule = replace(schedule, choices=schedule.choices[:-1])
        elif command in map(str, range(1, len(turn.options) + 1)):
            schedule = replace(schedule, choices=schedule.choices + str(int(command) - 1))
        else:
            print(advice(command, schedule.choices, solution, len(turn.options)))
            continue
        turn = advance(schedule)
        show(turn, shown)


def advice(command: str, choices: str, solution: str | None, option_count: int) -> str:
    if command == "h" and solution is not None:
        agreed = next((i for i, (a, b) in enumerate(zip(choices, solution)) if a != b), None)
        if agreed is not None:
            return f"探索器找到的那条路已经错过了：先撤销 {len(choices) - agreed} 次。"
        rest = " ".join(str(int(choice) + 1) for choice in solution[len(choices) :])
        return f"从这里起依次选 {rest}，就会出错。" if rest else "已经走到出错的地方了。"
    if command == "u":
        return "还没有做过选择，没有可以撤销的。"
    if option_count == 0:
        return "执行已经结束。u 撤销，q 退出。"
    return f"没有“{command}”这个选项，编号是 1 到 {option_count}。{HELP}"

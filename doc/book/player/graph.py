"""录下一个场景在抢占次数之内的所有走法，相同的局面只录一次。

局面是 {picture, question, moves, failure}：画面；要选的是谁运行（run）还是唤醒谁（wake）；
各种走法，执行结束了就是空的；出了什么错。

走法是 {thread, pick, cost, deed, caption, typed, to}：走这一步的线程；读者选的线程，唤醒时
两者不同；算几次抢占；它要做的事；它做了什么；在 make step 里要输入什么；下一个局面，
怎么走都会超出抢占次数的就没有。
"""

from collections import deque
from dataclasses import dataclass, replace
from typing import Any

from tests.tools.explore.report import explorer
from tests.tools.explore.report.explorer import Schedule
from . import frames, script
from .challenges import Challenge
from .forks import Fork, Option, forks_of
from .frames import Frame
from .tape import Tape

Node = dict[str, Any]
Move = dict[str, Any]

UNBORN = {"state": "absent", "text": "还没有创建", "hand": [], "aside": []}


@dataclass
class Branch:
    """还没有录的一条路：照着 choices 走，最后一个选择就是 move。"""

    choices: tuple[int, ...]
    spent: int
    move: Move


def is_spurious(option: Option, fork: Fork) -> bool:
    is_asleep = fork.positions[option.thread].text == "wake" and not option.is_ready
    return fork.question == "run" and is_asleep


def move_of(number: int, fork: Fork, tape: Tape) -> Move:
    option = fork.options[number]
    thread = fork.runner if fork.question == "wake" else option.thread
    position = fork.positions[thread]
    doing = tape.pending(position)
    return {
        "thread": thread,
        "pick": option.thread,
        "cost": option.cost,
        "deed": f"{thread} {fork.question} {tape.place(position).function} {doing}",
        "caption": doing,
        "typed": [number + 1] if fork.is_choice else [],
    }


def arrive(move: Move, caption: str, node: Node) -> None:
    move.update(to=node, caption=caption or move["caption"])


class Graph:
    def __init__(self, schedule: Schedule, challenge: Challenge) -> None:
        """抢占少的路先录，所以每个局面都是以最少的抢占到达的。"""
        self.schedule, self.challenge = schedule, challenge
        self.known: dict[int, Node] = {}
        self.nodes: list[Node] = []
        # 各次执行用到的线程、锁和变量有多有少，画面上却得始终是同样的几个。
        self.threads: list[str] = []
        self.shown: set[str] = set()
        self.initial: Frame = {"queues": {}, "counters": {}, "locks": {}}
        self.prologue = ""

        self.entrance: Move = {"typed": [], "caption": ""}  # 做完开头的杂事，通向第一个局面
        self.branches = deque([Branch((), 0, self.entrance)])
        while self.branches:
            self.follow(self.branches.popleft())
        for node in self.nodes:
            node["picture"] = self.evened_out(node["picture"])

    def follow(self, branch: Branch) -> None:
        """走上这条路，此后不再换人，直到结束或者遇到录过的局面。"""
        schedule = replace(self.schedule, choices=branch.choices)
        events = explorer.replay(schedule)
        forks = forks_of(events)
        made = [fork for fork in forks if fork.is_choice][: len(branch.choices)]
        start = made[-1].index if made else 0
        ahead = [fork for fork in forks if fork.index > start]
        known = next((fork for fork in ahead if fork.state in self.known), None)
        end = known.index if known else len(events)
        tape = Tape(schedule, events, end, self.challenge.quiet)
        self.note_what_appears(tape)

        tape.play_to(start)
        choices, move = branch.choices, branch.move
        for fork in (fork for fork in ahead if fork.index < end):
            if not tape.is_chore(fork):
                caption = tape.play_to(fork.index)
                node = self.add_fork(fork, tape, choices, branch.spent)
                arrive(move, caption, node)
                move = node["moves"][0]
            elif fork.is_choice:
                move["typed"].append(1)
            if fork.is_choice:
                choices += (0,)
        caption = tape.play_to(end)
        arrive(move, caption, self.known[known.state] if known else self.add_ending(tape))

    def add_fork(self, fork: Fork, tape: Tape, choices: tuple[int, ...], spent: int) -> Node:
        """第一种走法由调用者接着录，其余的留到以后。虚假唤醒不算走法。"""
        moves = [move_of(0, fork, tape)]
        for number, option in enumerate(fork.options[1:], 1):
            if is_spurious(option, fork):
                continue
            moves.append(move_of(number, fork, tape))
            branch = Branch((*choices, number), spent + option.cost, moves[-1])
            if not option.cost:
                self.branches.appendleft(branch)
            elif branch.spent <= self.challenge.preemptions:
                self.branches.append(branch)
        node = {"picture": tape.picture(fork), "question": fork.question, "moves": moves}
        self.known[fork.state] = node
        self.nodes.append(node)
        return node

    def add_ending(self, tape: Tape) -> Node:
        tape.board.finish(tape.recording)
        node: Node = {"picture": tape.board.picture(), "moves": []}
        if tape.recording.failure:
            node["failure"] = frames.outcome(tape.recording)[0]
        self.nodes.append(node)
        return node

    def note_what_appears(self, tape: Tape) -> None:
        picture = tape.board.picture()
        for part, values in self.initial.items():
            values.update(picture[part])
        self.shown.update(filter(tape.is_mentioned, script.on_board(tape.recording)))
        self.threads = max(self.threads, tape.names.threads, key=len)
        self.prologue = tape.recording.prologue or frames.BEGINNING

    def evened_out(self, picture: Frame) -> Frame:
        filled = {part: values | picture[part] for part, values in self.initial.items()}
        unborn = [UNBORN] * (len(self.threads) - len(picture["threads"]))
        return frames.trimmed(filled, self.shown) | {"threads": picture["threads"] + unborn}

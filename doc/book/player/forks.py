"""一次执行里，调度器做决定的各个地方。"""

from dataclasses import dataclass
from itertools import takewhile

from tests.tools.explore.report.explorer import Event


@dataclass(frozen=True)
class Option:
    thread: int
    is_ready: bool  # 不是的话，选它就是让它提前醒来
    cost: int  # 算几次抢占


@dataclass(frozen=True)
class Fork:
    index: int  # 是这次执行的第几件事
    state: int  # 局面的散列值：相同的局面，往后的走法也相同
    question: str  # run：接下来谁运行；wake：唤醒谁
    runner: int  # 走到这里的线程
    options: list[Option]
    positions: dict[int, Event]  # 每个没结束的线程停在哪里

    @property
    def is_choice(self) -> bool:
        """只有一个选项的，不占 Schedule 里的选择。"""
        return len(self.options) > 1


def forks_of(events: list[Event]) -> list[Fork]:
    forks = []
    for index, event in enumerate(events):
        if event.op not in ("choice", "forced"):
            continue
        earlier = (events[i] for i in reversed(range(index)))
        report = list(takewhile(lambda each: each.op in ("at", "option"), earlier))[::-1]
        options = [Option(e.thread, bool(e.value), e.target) for e in report if e.op == "option"]
        positions = {e.thread: e for e in report if e.op == "at"}
        forks.append(Fork(index, event.target, event.text, event.thread, options, positions))
    return forks

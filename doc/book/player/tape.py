"""把一次执行从一个岔口放到下一个岔口，给出其间的字幕和岔口上的画面。"""

from collections import deque

from tests.tools.explore.report import captions
from tests.tools.explore.report.explorer import Event, Schedule
from tests.tools.explore.report.recording import Recording, Step
from tests.tools.explore.report.symbols import Place
from . import script
from .forks import Fork
from .frames import Board, Frame

# 不值得点一下的事，跟着这个线程的上一步一起做掉：这些操作，和这些函数里的一切。
CHORES = {"init", "destroy", "close", "uv_loop_init", "uv_async_init", "uv_loop_close"}


class FineRecording(Recording):
    """count++ 的读和写即使挨在一起，也算两步：读者可以在它们中间换人。"""

    def statement_of(self, event: Event) -> object:
        return id(event) if event.target in self.schedule.racy else super().statement_of(event)


class Tape:
    def __init__(self, schedule: Schedule, events: list[Event], until: int, quiet: str) -> None:
        """只整理前 until 件事。quiet 是不给读者看的变量。"""
        self.recording = FineRecording(schedule, events, until)
        self.names = self.recording.names
        self.unmentioned = [".busy", quiet] if quiet else [".busy"]
        self.rest = deque(script.with_drops(self.recording.steps, self.names))
        self.index_of = {id(event): i for i, event in enumerate(events)}
        self.latest: dict[int, Step] = {}  # 每个线程最近做的事
        self.board = Board(self.recording)
        self.board.state = self.rest[0].before  # 全局变量的初值，到第一步才读得到。

    def is_mentioned(self, text: str) -> bool:
        return not any(words in text for words in self.unmentioned)

    def play_to(self, index: int) -> str:
        """放到第 index 件事之前，返回字幕。补上的步骤不在 events 里，跟着它的前一步放。"""
        deeds = []
        while self.rest and self.index_of.get(id(self.rest[0].events[0]), 0) < index:
            step = self.rest.popleft()
            self.board.take(step)
            # 被抢占和等待，线程的框里已经写着。
            if step.op not in ("preempted", "blocked") and self.is_mentioned(step.caption):
                deeds.append(step)
                self.latest[step.thread] = step
        notable = [step for step in deeds if script.is_worth_showing(step, set(), ())]
        return "；".join(dict.fromkeys(map(script.caption, notable or deeds)))

    def is_chore(self, fork: Fork) -> bool:
        first = fork.options[0]
        if fork.question != "run" or first.thread != fork.runner or not first.is_ready:
            return False
        position = fork.positions[fork.runner]
        doing = {position.text, *(place.function for place in self.names.stack(position))}
        return bool(doing & CHORES) or not self.is_mentioned(self.names.field(position.target))

    def pending(self, position: Event) -> str:
        return captions.spaced(captions.pending(position, self.names))

    def place(self, position: Event) -> Place:
        """还没有开始运行的线程，停在它的入口函数前面。"""
        if position.text != "start":
            return self.names.place(position)
        entries = {e.thread: e.value for e in self.recording.events if e.op == "entry"}
        inside = entries[position.thread] + 1
        self.names.symbols.load_places([inside])
        return self.names.symbols.places[inside]

    def status(self, fork: Fork, thread: int) -> tuple[str, str] | None:
        """调度器知道谁能走、要做什么，比播放器从步骤里推出来的准。None 表示没有可添的。"""
        position = fork.positions[thread]
        option = next((option for option in fork.options if option.thread == thread), None)
        if fork.question == "wake":
            return ("running", "正在唤醒别人") if thread == fork.runner else None
        if option and option.is_ready:
            state = "running" if thread == fork.runner else "ready"
            return state, captions.spaced("正要" + self.pending(position))
        if option and position.text == "nap":
            return "asleep", "在 sleep，选它就是时间到了"
        if thread in self.board.state.sleepers:
            return None
        if position.text == "wake":
            return "waiting", "已被唤醒，在等锁"
        state = "asleep" if position.text == "epoll" else "waiting"
        return state, captions.spaced(captions.waiting(position, self.names))

    def picture(self, fork: Fork) -> Frame:
        """在播放器的画面上，添上每个线程的下一步和它的位置。"""
        picture = self.board.picture()
        for thread, position in fork.positions.items():
            card = picture["threads"][thread]
            card.update(script.locate(position, self.place(position), self.names))
            if status := self.status(fork, thread):
                card["state"], card["text"] = status
            card["aside"] += self.value_in_hand(position)
        return picture

    def value_in_hand(self, position: Event) -> list[str]:
        """线程读了一个变量，正要写回去：它手里是读到的那个值。"""
        latest, name = self.latest.get(position.thread), self.names.field(position.target)
        if not latest or position.text != "write" or name not in latest.state.counters:
            return []
        has_read = latest.op == "read" and latest.events[-1].target == position.target
        return [f"读到的是 {latest.state.counters[name]}"] if has_read else []

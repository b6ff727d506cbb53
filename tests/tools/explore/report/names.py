"""给一次执行里的线程、对象和位置起读者认得的名字。"""

import os
import re
from collections import Counter
from functools import cache
from itertools import pairwise, takewhile

from .explorer import Event, Scenario
from .objects import Objects
from .symbols import Place, Variable, symbols_of

# 线程池的这些文件，和程序里这样的函数，只是薄薄的包装，位置要记在它们的调用者头上。
PLUMBING = {"queue.h", "sync.c", "thread.c", "fatal.h", "submit.c"}
WRAPPER = re.compile(r"(Pthread|Sem|Mutex|Cond)_\w+|[PV]|(un)?lock")
STARTS_WORKERS = {"uv__threadpool_start", "uv__post"}
NICKNAMES = {
    "run_slow_work_message": "标记",
    "exit_message": "退出消息",
    "uv__inbox_bottom": "INBOX_EMPTY",
}
ELSEWHERE = "别处"
NOWHERE = Place("", 0, "")


class Names:
    def __init__(self, scenario: Scenario, events: list[Event]) -> None:
        self.scenario = scenario
        self.symbols = symbols_of(scenario.program)
        self.symbols.load_places(frame for event in events for frame in event.frames)
        self.objects = Objects(self.symbols, events)
        self.scenario_files = ("tests/tools/", os.path.relpath(scenario.file))
        self.stores = {(e.thread, e.target): e for e in events if e.op == "buffer"}
        self.threads = self.name_threads(events)
        self.thread_at = {e.target: self.threads[e.value] for e in events if e.op == "create"}
        self.labels = {e.target: e.text for e in events if e.op == "label"}
        self.intents = {e.target: e.text for e in events if e.op == "intent"}
        self.place_of_stack = cache(self.find_place)

    def is_scenario(self, place: Place) -> bool:
        return not self.scenario.is_program and place.file.startswith(self.scenario_files)

    def is_own(self, place: Place) -> bool:
        """是不是读者自己写的代码。那里的变量都值得一看；书里的线程池只看挑出来的几个。"""
        ours = ("stages/",) if self.scenario.is_program else ("stages/", "tests/", "build/break/")
        is_main_file = self.scenario.is_program and place.file == self.scenario_files[1]
        return bool(place.line) and (is_main_file or not place.file.startswith(ours))

    def name_threads(self, events: list[Event]) -> list[str]:
        """线程叫它的入口函数的名字；同名的不止一个，就按创建的先后编号。"""
        has_loop = any(
            place.function == "uv_loop_init" and self.is_scenario(caller)
            for event in events
            for place, caller in pairwise(self.stack(event))
        )
        entries = {e.thread: self.symbols.functions.get(e.value) for e in events if e.op == "entry"}
        titles = []
        for event in (e for e in events if e.op == "create"):
            is_worker = any(place.function in STARTS_WORKERS for place in self.stack(event))
            titles.append("工作线程" if is_worker else entries[event.value] or "线程")

        names = ["循环线程" if has_loop else "主线程"]
        totals, seen = Counter(titles), Counter[str]()
        for title in titles:
            seen[title] += 1
            is_numbered = totals[title] > 1 or title == "工作线程"
            separator = "#" if title[-1].isdigit() else " "
            names.append(f"{title}{separator}{seen[title]}" if is_numbered else title)
        return names

    def origin(self, event: Event) -> Event:
        """落地没有自己的源码，算在写下那个值的地方。"""
        is_landing = event.op == "land" or event.op in ("preempted", "at") and event.text == "land"
        return self.stores[event.thread, event.target] if is_landing else event

    def stack(self, event: Event) -> list[Place]:
        """从里到外。"""
        return [self.symbols.places[frame] for frame in self.origin(event).frames]

    def is_plumbing(self, place: Place) -> bool:
        if self.scenario.is_program and self.is_own(place):
            return False
        return os.path.basename(place.file) in PLUMBING

    def find_place(self, frames: tuple[int, ...], is_call: bool) -> Place:
        places = (self.symbols.places[frame] for frame in frames)
        stack = [place for place in places if place.line and not self.is_plumbing(place)]
        if is_call and len(stack) > 1 and WRAPPER.fullmatch(stack[0].function):
            del stack[0]
        return [*stack[:1], *takewhile(self.is_scenario, stack)][-1] if stack else NOWHERE

    def place(self, event: Event) -> Place:
        """事情发生在哪一行。在场景的小工具里发生的，算在用到它的那一行头上。"""
        is_call = event.op not in ("read", "write", "load", "store", "update", "because")
        return self.place_of_stack(self.origin(event).frames, is_call)

    def variable(self, address: int) -> Variable | None:
        return next(reversed(self.objects.containing(address)), None)

    def field(self, address: int) -> str:
        """最里层的名字，例如 loop.wq_mutex。"""
        if variable := self.variable(address):
            return variable.name
        if allocation := self.objects.allocation_of(address):
            block = f"{self.place(allocation)} 分配的内存"
            return (
                block
                if address == allocation.target
                else f"{block}（偏移 {address - allocation.target}）"
            )
        return "一个没有名字的对象" if address else "NULL"

    def spanning(self, address: int, size: int) -> str:
        """装得下这么多字节的最里层的名字。"""
        fitting = [v for v in self.objects.containing(address) if v.contains(address + size - 1)]
        return fitting[-1].name if fitting else self.field(address)

    def owner(self, address: int) -> str:
        """最外层的名字，例如 A。"""
        variables = self.objects.containing(address)
        return variables[0].name if variables else self.field(address)

    def pointee(self, address: int) -> str:
        """指针指着什么。指着任务里的节点，就说它指着那个任务。"""
        if address == 0:
            return "NULL"
        if address in self.symbols.functions:
            return self.symbols.functions[address]
        variables = self.objects.containing(address)
        if not variables:
            return ELSEWHERE if address >> 16 else str(address)
        starting_here = (v for v in variables if v.address == address)
        outermost = next(starting_here, variables[0]) if self.scenario.is_program else variables[0]
        name = next((v for v in variables if v.kind == "queue"), outermost).name
        return NICKNAMES.get(name, re.sub(r"\.\w*node$", "", name))

    def fill(self, text: str, address: int) -> str:
        """把场景的文字里的 %s 换成对象的名字。"""
        return text.replace("%s", self.owner(address)) if address else text

"""给一次执行里的线程、对象和位置起读者认得的名字。"""

import os
import re
from itertools import pairwise, takewhile

from .explorer import Event, Scenario
from .symbols import Place, Variable, symbols_of

# 这些文件只是薄薄的包装，位置要记在它们的调用者头上。
PLUMBING = {"queue.h", "sync.c", "thread.c", "fatal.h", "submit.c"}
STARTS_WORKERS = {"uv__threadpool_start", "uv__post"}
NICKNAMES = {
    "run_slow_work_message": "标记",
    "exit_message": "退出消息",
    "uv__inbox_bottom": "INBOX_EMPTY",
}


class Names:
    def __init__(self, scenario: Scenario, events: list[Event]) -> None:
        self.symbols = symbols_of(scenario.program)
        self.symbols.load_places(frame for event in events for frame in event.frames)
        self.scenario_files = ("tests/tools/", os.path.relpath(scenario.file))
        self.stores = {(e.thread, e.target): e for e in events if e.op == "buffer"}
        self.threads = self.name_threads(events)
        self.thread_at = {e.target: self.threads[e.value] for e in events if e.op == "create"}
        self.labels = {e.target: e.text for e in events if e.op == "label"}
        self.intents = {e.target: e.text for e in events if e.op == "intent"}
        self.first_use = {e.target: e for e in reversed(events) if e.op not in ("read", "write")}

    def is_scenario(self, place: Place) -> bool:
        return place.file.startswith(self.scenario_files)

    def name_threads(self, events: list[Event]) -> list[str]:
        has_loop = any(
            place.function == "uv_loop_init" and self.is_scenario(caller)
            for event in events
            for place, caller in pairwise(self.stack(event))
        )
        names = ["循环线程" if has_loop else "主线程"]
        workers, others = iter("1234567"), iter("甲乙丙丁戊己庚")
        for event in (e for e in events if e.op == "create"):
            is_worker = any(place.function in STARTS_WORKERS for place in self.stack(event))
            names.append(f"工作线程 {next(workers)}" if is_worker else f"线程{next(others)}")
        return names

    def stack(self, event: Event) -> list[Place]:
        """从里到外。落地没有自己的源码，算在写下那个值的地方。"""
        is_landing = event.op == "land" or event.op in ("preempted", "at") and event.text == "land"
        origin = self.stores[event.thread, event.target] if is_landing else event
        return [self.symbols.places[frame] for frame in origin.frames]

    def place(self, event: Event) -> Place:
        """事情发生在哪一行。在场景的小工具里发生的，算在用到它的那一行头上。"""
        stack = [
            place
            for place in self.stack(event)
            if place.line and os.path.basename(place.file) not in PLUMBING
        ]
        return [*stack[:1], *takewhile(self.is_scenario, stack)][-1] if stack else Place("", 0, "")

    def variable(self, address: int) -> Variable | None:
        return next(reversed(self.symbols.containing(address)), None)

    def field(self, address: int) -> str:
        """最里层的名字，例如 loop.wq_mutex。不是全局变量，就看源码里怎么称呼它。"""
        if variable := self.variable(address):
            return variable.name
        source = self.place(self.first_use[address]).source() if address in self.first_use else ""
        spelled = re.search(r"[(,] ?&([\w.>\[\]-]+)", source)
        return spelled[1] if spelled else "某个局部变量或堆上的对象"

    def owner(self, address: int) -> str:
        """最外层的名字，例如 A。"""
        variables = self.symbols.containing(address)
        return variables[0].name if variables else self.field(address)

    def pointee(self, address: int) -> str:
        """指针指着什么。指着任务里的节点，就说它指着那个任务。"""
        if address == 0:
            return "NULL"
        if address in self.symbols.functions:
            return self.symbols.functions[address]
        variables = self.symbols.containing(address)
        if not variables:
            return "别处"
        name = next((v for v in variables if v.kind == "queue"), variables[0]).name
        return NICKNAMES.get(name, re.sub(r"\.\w*node$", "", name))

    def fill(self, text: str, address: int) -> str:
        """把场景的文字里的 %s 换成对象的名字。"""
        return text.replace("%s", self.owner(address))

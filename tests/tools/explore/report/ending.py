"""一次失败的执行，最后是哪里出了错。"""

import re
from dataclasses import dataclass, replace

from . import captions
from .explorer import Event
from .hunt import INCONCLUSIVE
from .names import ELSEWHERE
from .recording import Recording, Step
from .snapshot import TAKES_LOCK, Snapshot
from .symbols import Place

# 卡住的线程最多列出几个。
MAX_WAITERS = 12
# 头文件会把这些名字换掉。
SPELLINGS = {
    "__sigsetjmp": "pthread_cleanup_push 或 sigsetjmp",
    "__sigsetjmp_cancel": "pthread_cleanup_push",
    "_setjmp": "setjmp",
    "__sysv_signal": "signal",
}


@dataclass(frozen=True)
class Line:
    text: str
    place: Place | None = None


def describe_state(state: Snapshot, recording: Recording) -> str:
    """只说不空的队列、被拿着的锁，和不是 0 的计数器；读者自己的变量，是 0 也说。"""
    threads, machine = recording.names.threads, recording.machine
    own = {variable.name for variable in machine.own.values()}
    own |= {recording.names.field(semaphore) for semaphore in machine.semaphores}
    if recording.hides_pool:
        counters = {name: value for name, value in state.counters.items() if name in own}
        state = replace(state, queues={}, counters=counters)
    parts = [
        f"{name} = {captions.listing(nodes)}"
        for name, nodes in state.queues.items()
        if nodes or name == "wq"
    ]
    parts += [f"{name} = {value}" for name, value in state.counters.items() if value or name in own]
    parts += [f"{threads[thread]}拿着 {lock}" for thread, lock in state.holdings()]
    parts += [f"{threads[thread]}的写缓冲里有 {store}" for thread, store in state.buffers]
    return captions.spaced("，".join(parts))


def describe_wait(event: Event, recording: Recording) -> Line:
    names, machine = recording.names, recording.machine
    text = captions.waiting(event, names)
    holders = [thread for thread, lock in machine.readers if lock == event.target]
    if (holder := machine.holders.get(event.target)) is not None:
        holders = [holder]
    if holders:
        who = ["自己" if thread == event.thread else names.threads[thread] for thread in holders]
        text += f"，它在{captions.enumeration(who)}手里"
        if holders[0] not in (position.thread for position in recording.positions()):
            text += "，而那个线程已经结束了"
    elif event.text == "wake" and event.thread not in recording.state.sleepers:
        text = "已被唤醒，可是拿不到锁"
    return Line(captions.spaced(names.threads[event.thread] + text), names.place(event))


def describe_waits(positions: list[Event], recording: Recording) -> list[Line]:
    lines = [describe_wait(event, recording) for event in positions[:MAX_WAITERS]]
    if len(positions) > MAX_WAITERS:
        lines.append(Line(f"另有 {len(positions) - MAX_WAITERS} 个线程也在等。"))
    return lines


def describe_suspect(event: Event, recording: Recording, steps: list[Step]) -> Line:
    who, place = recording.names.threads[event.thread], recording.names.place(event)
    for number, step in enumerate(steps, 1):
        if any(event is other for other in step.events):
            text = f"第 {number} 步，{who}{step.caption}"
            held = [lock for thread, lock in step.state.holdings() if thread == event.thread]
            if recording.failure == "race":
                text += "，拿着 " + "、".join(held) if held else "，没有拿锁"
            return Line(text, place)
    return Line(f"{who}用过它", place)


def describe_abandoned(thread: int, recording: Recording, steps: list[Step]) -> list[Line]:
    names, machine = recording.names, recording.machine
    held = [lock for lock, holder in machine.holders.items() if holder == thread]
    held += [lock for holder, lock in machine.readers if holder == thread]
    number = max(
        i
        for i, step in enumerate(steps, 1)
        if step.op in (*TAKES_LOCK, "rdlock") and step.events[0].target == held[0]
    )
    who, lock_name = names.threads[thread], names.field(held[0])
    return [
        Line(f"锁没有放开：{who}结束时还拿着 {lock_name}，别的线程再也拿不到它。"),
        Line(f"锁是第 {number} 步拿到的。", steps[number - 1].place),
    ]


def describe_locals(cause: Event, recording: Recording) -> list[Line]:
    """出事的那一行和它前面的条件里，提到的局部变量是多少。"""
    place = recording.names.place(cause)
    nearby = [replace(place, line=line) for line in range(max(place.line - 2, 1), place.line)]
    sources = [place.source(), *(other.source() for other in nearby if other.has("if", "while"))]
    words = set(re.findall(r"(?<![.>\w])\w+", " ".join(sources)))
    values = [
        f"{variable.name} = {recording.machine.current(variable)}"
        for variable in recording.names.objects.locals_of(cause)
        if variable.name in words and variable.kind in ("number", "pointer")
    ]
    values = [value for value in values if not value.endswith(ELSEWHERE)]
    is_shown = values and recording.names.is_own(place)
    return [Line(f"{place.function} 的局部变量：{'，'.join(values)}。")] if is_shown else []


def excuse(recording: Recording) -> Line:
    """探索器为什么走不下去。"""
    cause = recording.events[-1]
    where, who = recording.names.place(cause), recording.names.threads[cause.thread]
    if recording.failure == "status":
        text = f"{who}让程序以状态 {cause.value} 退出了。"
        text += "如果这表示出错，请看上面的经过；如果是缺少参数，请用 ARGS= 给它"
    elif recording.failure == "input":
        text = "程序要读标准输入。请把输入写在一个文件里，再加上 INPUT=那个文件"
    elif recording.failure == "long":
        text = "程序运行得太久，或者本来就不结束"
    elif cause.text == "inline_asm":
        text = "用到了内联汇编，探索器看不见它的读写。这不说明代码有错；请改用 <stdatomic.h> 再试"
    elif recording.failure == "unknown":
        name = SPELLINGS.get(cause.text, cause.text.removesuffix("64"))
        text = f"调用了 {name}，探索器模拟不了。这不说明代码有错；请去掉这个调用再试"
    else:
        text = f"用到了{cause.text}，探索器模拟不了。这不说明代码有错；请换一种写法再试"
    return Line(f"没有结论：{text}。", where)


def headline(recording: Recording) -> str:
    names, cause = recording.names, recording.events[-1]
    who, name = names.threads[cause.thread], names.field(cause.target)
    function = names.place(cause).function
    match recording.failure:
        case "deadlock":
            return "卡死了：每个线程都在等，没有谁还能往下走。"
        case "race":
            return f"数据竞争：对 {name} 的两次访问里有写，却没有同步给它们定下先后。"
        case "lost":
            return f"丢失更新：一个线程读了 {name} 还没写回，别人就改了它；这次修改随后被盖掉了。"
        case "freed" if recording.suspects[0].op == "destroy":
            return f"释放后使用：{name} 已经销毁了，{who}还在用它。"
        case "freed":
            return f"释放后使用：{names.owner(cause.target)} 已经不在了，{who}还在用它。"
        case "assert" if cause.value:
            return f"检查没有通过：“{names.fill(cause.text, cause.target)}”。"
        case "assert" if cause.text.partition(" && ")[0] in ("0", "false"):
            return f"断言失败：{who}执行到了 assert({cause.text})。"
        case "assert":
            return f"断言失败：{who}发现 {cause.text} 不成立。"
        case "crash":
            return f"崩溃：{who}{cause.text}。"
        case "misuse":
            return f"用法错误：{who}{cause.text.replace('%s', name)}。"
        case "spin":
            return f"死循环：{who}在 {function} 里一圈圈地转，永远停不下来。"
        case "endless":
            return f"停不下来：走了 {cause.value} 步，{who}还在 {function} 一带兜圈子。"
    raise ValueError(f"不认识的结局：{recording.failure}")


def verdict(recording: Recording, steps: list[Step]) -> list[Line]:
    """结论，和它的证据。"""
    cause = recording.events[-1]
    if recording.failure == "abandoned":
        return describe_abandoned(cause.thread, recording, steps)
    if recording.failure == "deadlock":
        return [Line(headline(recording)), *describe_waits(recording.positions(), recording)]
    if recording.suspects:
        suspects = [describe_suspect(event, recording, steps) for event in recording.suspects]
        return [Line(headline(recording)), *suspects]

    lines = [Line(headline(recording), recording.names.place(cause))]
    if recording.failure in ("assert", "crash"):
        lines += describe_locals(cause, recording)
    if recording.failure == "spin" and recording.schedule.scenario.is_program:
        others = [event for event in recording.positions() if event.thread != cause.thread]
        lines += describe_waits(others, recording)
    return lines


def describe_races(recording: Recording) -> list[str]:
    """有竞争的变量，这次执行里要是只有一个线程碰过，它就不是起因。"""
    names, racy = recording.names, recording.schedule.racy
    shared = [address for address in racy if len(names.objects.visitors.get(address, ())) > 1]
    listed = captions.enumeration(list(dict.fromkeys(map(names.field, shared or racy))), 3)
    if shared:
        return [f"起因是数据竞争：对 {listed} 的读写没有同步。"]
    return [f"另外，别的交错里还有数据竞争：对 {listed} 的读写没有同步。"] if racy else []


def circumstances(recording: Recording) -> list[Line]:
    """出错时别的线程和各个变量是什么样，以及起因。"""
    threads, lines = recording.names.threads, []
    culprit = recording.events[-1].thread
    waiting = [e.thread for e in recording.positions() if e.text == "start" and e.thread != culprit]
    if waiting:
        unborn = captions.enumeration([threads[thread] for thread in waiting])
        lines.append(f"{unborn}还没有开始运行。")
    locks_are_told = recording.failure in ("deadlock", "race", "abandoned")
    state = replace(recording.state, locks={}, readers=[]) if locks_are_told else recording.state
    if description := describe_state(state, recording):
        lines.append(f"此时 {description}。")
    if early := [threads[e.thread] for e in recording.events if e.op == "early"]:
        moral = "机器一忙就会这样：等多久都不能代替同步。"
        lines.append(f"{early[-1]}等够时间时，别的线程还没来得及走。{moral}")
    if recording.failure not in ("race", "freed"):
        lines += describe_races(recording)
    return [Line(text) for text in lines]


def conclusion(recording: Recording, steps: list[Step]) -> list[Line]:
    """第一行是结论。steps 是讲出来的各步，序号从 1 数起。"""
    if recording.failure in INCONCLUSIVE:
        lines = [excuse(recording)]
    else:
        lines = verdict(recording, steps) + circumstances(recording)
    return [
        Line(captions.spaced(line.text), line.place if line.place and line.place.line else None)
        for line in lines
    ]

"""把一次失败的执行讲成故事：一个线程一列，最后说哪里出了错。"""

import re
from collections.abc import Collection
from dataclasses import replace

from tests.tools.terminal import pad, width
from . import captions
from .explorer import Event
from .recording import Recording, Step
from .snapshot import TAKES_LOCK, Snapshot

MAX_ROWS = 32
TEXT_WIDTH = 88
PLACE_WIDTH = 20
COLUMN_WIDTH = 16


def wrap(text: str, indent: str = "") -> str:
    """折行。不拆开西文的词和“名字 = 值”，也不让标点落在行首。"""
    lines = [""]
    for word in re.findall(r"[（“]?(?:[!-~]+ = (?:\[.*?\]|\d+)|[!-~]+|.)[，。；：、）”]* *", text):
        if width(lines[-1] + word.rstrip()) > TEXT_WIDTH:
            lines.append(indent)
        lines[-1] += word
    return "\n".join(line.rstrip() for line in lines)


def header(threads: list[str]) -> str:
    columns = "".join(pad(name, COLUMN_WIDTH) for name in threads)
    return f" 步  {pad('位置', PLACE_WIDTH)}{columns}".rstrip()


def row(number: int, step: Step, thread_count: int, is_key: bool = False) -> str:
    """一行只有一个线程在动，所以它的话可以伸进右边的列。"""
    lanes = ""
    for thread in range(thread_count):
        if thread == step.thread:
            lanes = pad(lanes, thread * COLUMN_WIDTH)
            lanes += f">>> {step.caption}" if step.op == "preempted" else step.caption
        elif width(lanes) < thread * COLUMN_WIDTH or thread == 0:
            lanes = pad(lanes, thread * COLUMN_WIDTH) + "|"
    return f"{number:>3}{'*' if is_key else ' '} {pad(str(step.place) + ' ', PLACE_WIDTH)}{lanes}"


def describe_state(state: Snapshot, threads: list[str]) -> str:
    """只说不空的队列、被拿着的锁和不是 0 的计数器。"""
    parts = [
        f"{name} = {captions.listing(nodes)}"
        for name, nodes in state.queues.items()
        if nodes or name == "wq"
    ]
    parts += [f"{name} = {value}" for name, value in state.counters.items() if value]
    parts += [
        f"{threads[holder]}拿着 {name}" for name, holder in state.locks.items() if holder is not None
    ]
    parts += [f"{threads[thread]}的写缓冲里有 {store}" for thread, store in state.buffers]
    return captions.spaced("，".join(parts))


def without_repeats(steps: list[Step]) -> list[Step]:
    """空转的线程会把同样几步重复许多遍，留下两遍就够了。"""
    kept: list[Step] = []
    keys: list[object] = []
    for step in steps:
        kept.append(step)
        keys.append((step.thread, step.place, step.caption))
        for n in range(1, min(len(keys) // 3, 12) + 1):
            if keys[-n:] == keys[-2 * n : -n] == keys[-3 * n : -2 * n]:
                del kept[-n:], keys[-n:]
                break
    return kept


def steps_told(recording: Recording, in_full: bool) -> list[Step]:
    return without_repeats([step for step in recording.steps if in_full or not step.is_routine])


def first_shown(steps: list[Step], key_steps: Collection[int]) -> int:
    """故事太长就略去开头，但抢占和关键的几步总要留下。"""
    preemptions = [i for i, step in enumerate(steps) if step.op == "preempted"]
    start = min(len(steps) - MAX_ROWS, *(i - 3 for i in [*preemptions, *key_steps]), len(steps))
    return start if start > 3 else 0


def describe_wait(event: Event, recording: Recording) -> str:
    names = recording.names
    text = captions.waiting(event, names)
    holder = recording.machine.holders.get(event.target)
    if holder is not None:
        text += "，它在" + ("自己" if holder == event.thread else names.threads[holder]) + "手里"
    elif event.text == "wake" and event.thread not in recording.state.sleepers:
        text = "已被唤醒，可是拿不到锁"
    return f"  {names.threads[event.thread]}{text}（{names.place(event)}）"


def describe_suspect(event: Event, recording: Recording, steps: list[Step]) -> str:
    number, step = next(
        (i, step)
        for i, step in reversed(list(enumerate(steps, 1)))
        if any(e is event for e in step.events) or i == 1
    )
    held = [name for name, holder in step.state.locks.items() if holder == event.thread]
    locks = "拿着 " + "、".join(held) if held else "没有拿锁"
    return f"  第 {number} 步，{recording.names.threads[event.thread]}{step.caption}" + (
        f"，{locks}" if recording.failure == "race" else ""
    )


def describe_abandoned(thread: int, recording: Recording, steps: list[Step]) -> list[str]:
    names = recording.names
    lock = next(lock for lock, holder in recording.machine.holders.items() if holder == thread)
    number, step = max(
        (i, step)
        for i, step in enumerate(steps, 1)
        if step.op in TAKES_LOCK and step.events[0].target == lock
    )
    return [
        f"锁没有放开：{names.threads[thread]}结束时还拿着 {names.field(lock)}，" "别的线程再也拿不到它。",
        f"  锁是第 {number} 步拿到的（{step.place}）。",
    ]


def ending(recording: Recording, steps: list[Step]) -> list[str]:
    """哪里出了错。"""
    names, cause = recording.names, recording.events[-1]
    who, where = names.threads[cause.thread], names.place(cause)
    suspects = [describe_suspect(event, recording, steps) for event in recording.suspects]
    match recording.failure:
        case "deadlock":
            return [
                "卡死了：每个线程都在等，没有谁还能往下走。",
                *(describe_wait(event, recording) for event in recording.positions()),
            ]
        case "race":
            return [f"数据竞争：对 {names.field(cause.target)} 的两次访问里有写，" "却没有同步给它们定下先后。", *suspects]
        case "freed":
            return [f"释放后使用：{names.owner(cause.target)} 已经不在了，{who}还在用它。", *suspects]
        case "assert":
            return [f"违背了承诺：“{names.fill(cause.text, cause.target)}”（{where}）。"]
        case "crash":
            return [f"崩溃：{who}在 {where} 附近{cause.text}。"]
        case "misuse":
            misuse = cause.text.replace("%s", names.field(cause.target))
            return [f"用法错误：{who}在 {where} {misuse}。"]
        case "spin":
            return [f"死循环：{who}在 {where.function} 里一圈圈地转，永远停不下来（{where}）。"]
        case "abandoned":
            return describe_abandoned(cause.thread, recording, steps)
        case "endless":
            return [f"停不下来：走了 {cause.value} 步，" f"{who}还在 {where.function} 一带兜圈子（{where}）。"]
    raise ValueError(f"不认识的结局：{recording.failure}")


def excuse(recording: Recording) -> str:
    """探索器为什么走不下去。"""
    cause = recording.events[-1]
    where = recording.names.place(cause)
    deed, cure = ("调用了", "去掉这个调用") if recording.failure == "unknown" else ("用到了", "换一种写法")
    name = cause.text.removesuffix("64")  # 头文件会把 fopen 换成 fopen64。
    return wrap(
        captions.spaced(f"? 没有结论：{where} {deed}{name}，探索器模拟不了。" f"这不说明代码有错；请{cure}再试。"), "  "
    )


def conclusion(recording: Recording, steps: list[Step]) -> list[str]:
    if recording.failure in ("unknown", "unsupported"):
        return [excuse(recording)]
    lines = ending(recording, steps)
    lines[0] = "✗ " + lines[0]
    threads = recording.names.threads
    if unborn := [
        threads[e.thread]
        for e in recording.positions()
        if e.text == "start" and e.thread != recording.events[-1].thread
    ]:
        lines.append(f"  {'、'.join(unborn)}还没有开始运行。")
    locks_are_told = recording.failure in ("deadlock", "race", "abandoned")
    state = replace(recording.state, locks={}) if locks_are_told else recording.state
    if description := describe_state(state, threads):
        lines.append(f"  此时 {description}。")
    racy = dict.fromkeys(recording.names.field(address) for address in recording.schedule.racy)
    if racy and not recording.suspects:
        some = "、".join(list(racy)[:3]) + ("等" if len(racy) > 3 else "")
        lines.append(f"  这段代码有数据竞争：对 {some}的读写没有同步。")
    return [captions.spaced(line) for line in lines]


def introduction(recording: Recording) -> list[str]:
    scenario = recording.schedule.scenario
    pool = f"（{scenario.workers} 个工作线程）" if scenario.workers else ""
    return [
        f"场景 {scenario.name}{pool}：{scenario.summary}。",
        *([f"开场时，{recording.prologue}"] if recording.prologue else []),
    ]


def legend(steps: list[Step], key_steps: Collection[int]) -> str:
    parts = ["一列是一个线程，时间从上往下走"]
    if any(step.op == "preempted" for step in steps):
        parts.append(">>> 是它还能走却被换下")
    if key_steps:
        parts.append("* 是关键的几步")
    return "；".join(parts) + "。"


def tell(recording: Recording, in_full: bool, key_steps: Collection[int] = ()) -> str:
    """key_steps 是要标出来的那几步的序号，从 1 数起。"""
    threads = recording.names.threads
    steps = steps_told(recording, in_full)
    start = 0 if in_full else first_shown(steps, key_steps)
    lines = [*introduction(recording), legend(steps, key_steps), "", header(threads)]
    if start:
        lines.append(f"     （前 {start} 步从略，加 FULL=1 可以看到）")
        so_far = describe_state(steps[start - 1].state, threads)
        lines.append(wrap(f"     此时 {so_far}。", " " * 5))
    lines += [
        row(i, step, len(threads), i in key_steps) for i, step in enumerate(steps, 1) if i > start
    ]
    return "\n".join([*lines, "", *(wrap(line, "    ") for line in conclusion(recording, steps))])

"""把一件事说成一句话。"""

import re

from .explorer import Event
from .names import Names
from .snapshot import BROKEN, Machine, Snapshot

# 已经做了的事。{0} 是对象，{1} 是数值。
DONE = {
    "lock": "拿到 {0}",
    "unlock": "放开 {0}",
    "sleep": "放开 {0}，睡下",
    "wake": "醒来，拿到 {0}",
    "misfire": "没人叫也醒了（虚假唤醒），拿到 {0}",
    "expire": "睡到超时，拿到 {0}",
    "init": "初始化 {0}",
    "destroy": "销毁 {0}",
    "sem_post": "信号量 {0} 加到 {1}",
    "sem_wait": "信号量 {0} 减到 {1}",
    "timeout": "没等到信号量 {0}",
    "once": "第一个进入 uv_once",
    "once_done": "uv_once 做完了",
    "name": "跑起来了",
    "nap": "睡够了时间",
    "close": "关闭描述符",
    "fd_write": "写 eventfd，它变得可读",
    "fd_read": "读空 eventfd",
    "fd_empty": "读 eventfd，它本来就是空的",
}

# 还没做的事，接在“正要”后面。
PENDING = {
    "start": "开始运行",
    "lock": "拿 {0}",
    "unlock": "放开 {0}",
    "sleep": "睡下",
    "wake": "醒来",
    "signal": "唤醒别人",
    "init": "初始化 {0}",
    "destroy": "销毁 {0}",
    "sem_post": "给信号量 {0} 加一",
    "sem_wait": "给信号量 {0} 减一",
    "once": "进入 uv_once",
    "once_done": "离开 uv_once",
    "create": "创建线程",
    "join": "回收线程",
    "name": "给自己起名",
    "close": "关闭描述符",
    "fd_write": "写 eventfd",
    "fd_read": "读 eventfd",
    "epoll": "从 epoll_wait 返回",
    "load": "看 {0}",
    "update": "改 {0}",
    "land": "让 {0} 落地",
    "read": "读 {0}",
    "write": "写 {0}",
    "free": "释放 {1}",
    "count": "数工作线程",
    "kill": "发信号",
    "sigmask": "改信号的屏蔽",
    "sigaction": "换处理函数",
    "send": "写套接字",
    "recv": "读套接字",
}

# 走不动的线程在等什么。
WAITING = {
    "lock": "等 {0}",
    "wake": "睡在 {0} 上",
    "sem_wait": "等信号量 {0}",
    "once": "等别人做完 uv_once",
    "epoll": "睡在 epoll_wait 里",
    "kill": "等对方解除对信号的屏蔽",
    "spin": "自旋，等别人先走",
    "nap": "睡一会儿",
    "settle": "等别的线程都停下",
}


def spaced(text: str) -> str:
    """中文和西文之间恰好一个空格，中文和中文之间没有。"""
    han = "[\u4e00-\u9fff]"
    text = re.sub(f"(?<={han}) (?={han})", "", text)
    return re.sub(f"(?<={han})(?=[A-Za-z0-9])|(?<=[A-Za-z0-9])(?={han})", " ", text)


def listing(nodes: list[str]) -> str:
    return f"[{', '.join(nodes)}]"


def pending(event: Event, names: Names) -> str:
    if event.text == "announce":
        return names.fill(names.intents[event.target], event.target)
    return PENDING.get(event.text, "往下走").format(
        names.field(event.target), names.owner(event.target)
    )


def waiting(event: Event, names: Names) -> str:
    if event.text == "await":
        return "等" + names.fill(names.labels[event.target], event.target)
    if event.text == "join":
        return f"等{names.thread_at[event.target]}结束"
    return WAITING.get(event.text, "等待").format(names.field(event.target))


def access(event: Event, before: str, after: str, machine: Machine) -> str:
    """一次读、写或原子操作。before 和 after 是它前后的值。"""
    name = machine.names.field(event.target)
    if event.op == "buffer":
        return f"把 {name} 写成 {after}，这个值留在写缓冲里"
    if event.op == "land":
        return f"写缓冲里的 {name} = {after} 落地了"
    if event.op in ("read", "load") or event.op == "update" and before == after:
        is_stale = any(
            e.target == event.target and e.thread != event.thread for e in machine.buffered
        )
        return f"看到 {name} 是 {before}" + "（新值还在别人的写缓冲里）" * is_stale
    if before != after and (event.op == "update" or before.lstrip("-").isdigit()):
        return f"把 {name} 从 {before} 改成 {after}"
    return f"把 {name} 写成 {after}"


def queue_change(before: Snapshot, after: Snapshot) -> str:
    """两张快照之间，队列发生了什么。没有变化就是空串。"""
    parts = []
    for name, new in after.queues.items():
        old = before.queues[name]
        added = [node for node in new if node not in old]
        removed = [node for node in old if node not in new]
        if BROKEN in added and len(added) == 2:
            parts.append(f"把 {added[0]} 排进 {name}，指针才改了一半")
        elif BROKEN in added:
            parts.append(f"改写 {name} 的指针之后，从表头出发绕不回来了 → {listing(new)}")
        elif BROKEN in removed:
            parts.append(f"改完剩下的指针，{name} 又是一个环了 → {listing(new)}")
        elif len(added) == 1 and not removed:
            parts.append(f"把 {added[0]} 排进 {name} → {listing(new)}")
        elif removed and not added:
            parts.append(f"从 {name} 取出 {'、'.join(removed)} → {listing(new)}")
        elif old != new:
            parts.append(f"{name} 变成了 {listing(new)}")
    return "；".join(parts)


def action(event: Event, names: Names) -> str:
    """读写以外的事。不值一提的是空串。"""
    if event.op == "signal":
        woken = [name for i, name in enumerate(names.threads) if event.value >> i & 1]
        return "唤醒" + "、".join(woken) if woken else "发出唤醒（此刻没有人睡着）"
    if event.op == "create":
        return "创建" + names.threads[event.value]
    if event.op == "join":
        return f"等到{names.thread_at[event.target]}结束"
    if event.op == "await":
        return "等到" + names.fill(names.labels[event.target], event.target)
    if event.op == "epoll":
        return "epoll_wait 返回：" + ("可读" if event.value else "没有事件")
    if event.op == "free":
        return "释放 " + (names.owner(event.target) if names.variable(event.target) else "一块内存")
    if event.op == "say":
        return names.fill(event.text, event.target)
    if event.op == "exit":
        return "线程结束" if event.thread else ""
    if event.op == "print":
        return "打印：" + event.text.strip() if event.text.strip() else ""
    if event.op == "blocked":
        return "" if event.text == "wake" else waiting(event, names) + "……"
    if event.op == "preempted":
        return f"被抢占（正要{pending(event, names)}）"
    return DONE.get(event.op, "").format(names.field(event.target), event.value)

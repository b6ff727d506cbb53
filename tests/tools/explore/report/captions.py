"""把一件事说成一句话。"""

import re

from .explorer import Event
from .names import Names
from .snapshot import BROKEN, Machine, Snapshot

MAX_PRINTED = 72

# 已经做了的事。{0} 是对象，{1} 是数值。
DONE = {
    "lock": "拿到 {0}",
    "unlock": "放开 {0}",
    "sleep": "放开 {0}，睡下",
    "wake": "醒来，拿到 {0}",
    "misfire": "没人叫也醒了（虚假唤醒），拿到 {0}",
    "expire": "睡到超时，拿到 {0}",
    "refused": "没拿到 {0}",
    "rdlock": "拿到 {0} 的读锁",
    "rdunlock": "放开 {0} 的读锁",
    "arrive": "第 {1} 个来到屏障 {0}",
    "open": "到齐了，{0} 放行",
    "init": "初始化 {0}",
    "destroy": "销毁 {0}",
    "sem_look": "看到信号量 {0} 是 {1}",
    "skip": "……又读写了许多次……",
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

# 读者的代码里可能有好几个条件变量，所以要说出是哪一个：{2}。
DONE_IN_OWN_CODE = {
    "sleep": "放开 {0}，在 {2} 上睡下",
    "wake": "从 {2} 上醒来，拿到 {0}",
    "once": "第一个进入 {0}",
    "once_done": "{0} 做完了",
}

# 还没做的事，接在“正要”后面。
PENDING = {
    "start": "开始运行",
    "lock": "拿 {0}",
    "unlock": "放开 {0}",
    "rdlock": "拿 {0} 的读锁",
    "arrive": "来到屏障 {0}",
    "barrier": "离开屏障 {0}",
    "nap": "醒来",
    "file": "读写文件",
    "strtok": "调用 strtok",
    "quit": "结束整个进程",
    "sleep": "睡下",
    "wake": "醒来",
    "signal": "唤醒别人",
    "init": "初始化 {0}",
    "destroy": "销毁 {0}",
    "sem_post": "给信号量 {0} 加一",
    "sem_wait": "给信号量 {0} 减一",
    "once": "进入 {once}",
    "once_done": "离开 {once}",
    "create": "创建线程",
    "join": "回收线程",
    "name": "给自己起名",
    "close": "关闭描述符",
    "fd_write": "写 eventfd",
    "fd_read": "读 eventfd",
    "epoll": "从 epoll_wait 返回",
    "ppoll": "从 ppoll 返回",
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
    "rdlock": "等 {0} 的读锁",
    "barrier": "在屏障 {0} 前等人到齐",
    "fd_read": "等 eventfd 可读",
    "yield": "让别人先走",
    "wake": "睡在 {0} 上",
    "sem_wait": "等信号量 {0}",
    "once": "等别人做完 {once}",
    "epoll": "睡在 epoll_wait 里",
    "ppoll": "睡在 ppoll 里",
    "kill": "等对方解除对信号的屏蔽",
    "spin": "自旋，等别人先走",
    "nap": "睡一会儿",
    "settle": "等别的线程都停下",
}


def spaced(text: str) -> str:
    """中文和西文之间恰好一个空格，中文和中文之间没有。"""
    han = "[\u4e00-\u9fff]"
    text = re.sub(f"(?<={han}) (?={han})", "", text)
    return re.sub(f"(?<={han})(?=[A-Za-z0-9_*])|(?<=[A-Za-z0-9_])(?={han})", " ", text)


def listing(nodes: list[str]) -> str:
    return f"[{', '.join(nodes)}]"


def enumeration(names: list[str], most: int = 4) -> str:
    more = f"等 {len(names)} 个" if len(names) > most else ""
    return "、".join(names[:most]) + more


def printable(text: str) -> str:
    """程序打印的话和它的源码，不该操纵读者的终端。"""
    return "".join(c if c.isprintable() else " " for c in text)


def printed(events: list[Event]) -> str:
    text = " ".join(printable("".join(event.text for event in events)).split())
    if len(text) > MAX_PRINTED:
        text = text[:MAX_PRINTED] + "……"
    return f"打印：{text}" if text else ""


def once_name(event: Event, names: Names) -> str:
    return names.field(event.target) if names.is_own(names.place(event)) else "uv_once"


def pending(event: Event, names: Names) -> str:
    if event.text == "announce":
        return names.fill(names.intents[event.target], event.target)
    return PENDING.get(event.text, "往下走").format(
        names.field(event.target), names.owner(event.target), once=once_name(event, names)
    )


def waiting(event: Event, names: Names) -> str:
    if event.text == "await":
        return "等" + names.fill(names.labels[event.target], event.target)
    if event.text == "join":
        return f"等{names.thread_at[event.target]}结束"
    return WAITING.get(event.text, "等待").format(
        names.field(event.target), once=once_name(event, names)
    )


def access(event: Event, before: str, after: str, machine: Machine) -> str:
    """一次读、写或原子操作。before 和 after 是它前后的值。"""
    name = machine.names.field(event.target)
    if event.op == "buffer":
        return f"把 {name} 写成 {after}，这个值留在写缓冲里"
    if event.op == "land":
        return f"写缓冲里的 {name} = {after} 落地了"
    if event.op == "update" and before == after:
        return f"看到 {name} 是 {before}，原样写回"
    if event.op in ("read", "load"):
        is_stale = any(
            e.target == event.target and e.thread != event.thread for e in machine.buffered
        )
        remark = "（新值还在别人的写缓冲里）" if is_stale else ""
        return f"看到 {name} 是 {before}{remark}"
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


def action(event: Event, names: Names, is_suspect: bool) -> str:
    """读写和打印以外的事。不值一提的是空串。"""
    name, is_own = names.field(event.target), names.is_own(names.place(event))
    if event.op == "signal":
        woken = enumeration([names.threads[thread] for thread in event.woken])
        where = f"在 {name} 上" if is_own else ""
        return where + (f"唤醒{woken}" if woken else "发出唤醒（此刻没有人睡着）")
    if is_suspect and event.op in ("sem_post", "sem_wait"):
        return PENDING[event.op].format(name)
    if event.op == "use":
        return f"要用 {name}" if is_suspect else ""
    if event.op == "create":
        return "创建" + names.threads[event.value]
    if event.op == "join":
        return f"等到{names.thread_at[event.target]}结束"
    if event.op == "await":
        return "等到" + names.fill(names.labels[event.target], event.target)
    if event.op == "epoll":
        return "epoll_wait 返回：" + ("可读" if event.value else "没有事件")
    if event.op == "ppoll":
        return "ppoll 返回：" + ("可读" if event.value else "超时")
    if event.op == "free":
        return "释放 " + names.owner(event.target)
    if event.op == "say":
        return names.fill(event.text, event.target)
    if event.op == "exit":
        return "线程结束" if event.thread else ""
    if event.op == "blocked":
        return "" if event.text == "wake" else waiting(event, names) + "……"
    if event.op == "preempted" and event.text == "quit":
        return "就要结束整个进程，别的线程抢在了前面"
    if event.op == "preempted":
        return f"被抢占（正要{pending(event, names)}）"
    if is_own and event.op in DONE_IN_OWN_CODE:
        return DONE_IN_OWN_CODE[event.op].format(name, event.value, names.field(event.value))
    return DONE.get(event.op, "").format(name, event.value)

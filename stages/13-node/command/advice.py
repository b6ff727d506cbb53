"""每种原因怎么说，怎么办。每条办法都真的照着改过、再运行过；记录里看不出的，就说看不出。"""
from collections import Counter
from typing import Callable, Iterator, NamedTuple

from . import causes
from .analysis import Analysis
from .causes import NOTICEABLE
from .model import Pool, Spread
from .words import duration, percent, printable, shortened

DOUBTS = {
    "unknown": "不知道占着线程的请求是在计算还是在等（采样太少，或者是旧版的记录）",
    "other_thread": "占着线程的请求在等别的线程，那边同时做得了几件，记录里看不出",
    "disk": "占着线程的请求在写磁盘，磁盘同时做得了几件，记录里看不出",
    "alone": "只有一个线程，看不出插件的任务能不能同时执行",
    "idle": "这段时间里没有请求在执行",
    "mismatch": "按原来的线程数重放，结果和记录对不上",
}


class Cause(NamedTuple):
    headline: str
    account: Callable[[Analysis], str]  # 时间花在哪里，一句话
    advice: Callable[[Analysis], Iterator[str]]


def request(pool: Pool, index: int) -> str:
    return f"{pool.kinds[pool.kind[index]]} {shortened(printable(pool.texts[index]), 200)}".rstrip()


def main_kinds(facts: Analysis, amounts: Counter[int]) -> list[tuple[str, int]]:
    ranked = facts.by_kind(amounts).most_common(3)
    return [(facts.pool.kinds[kind], part) for kind, part in ranked if part >= ranked[0][1] / 5]


def names(facts: Analysis, amounts: Counter[int]) -> str:
    return "、".join(name for name, _ in main_kinds(facts, amounts))


def harm(facts: Analysis, cause: str) -> str:
    delay = facts.delays[cause]
    if len(delay.lost) == 1:
        return f"1 个请求等了 {duration(delay.longest)}"
    return (
        f"{len(delay.lost)} 个请求平均等了 {duration(delay.total / len(delay.lost))}，"
        f"最久 {duration(delay.longest)}"
    )


def share_of_run(facts: Analysis, cause: str) -> str:
    total = min(facts.span, facts.delays[cause].periods.total)
    return f"{duration(facts.span)}里有 {duration(total)}"


def pool_account(facts: Analysis) -> str:
    held = facts.culprits["pool"]
    shares = [
        f"{name}（{percent(part, sum(held.values()))}）" for name, part in main_kinds(facts, held)
    ]
    return (
        f"时间花在排队上：{share_of_run(facts, 'pool')}，{facts.pool.nthreads} 个线程被 "
        f"{'、'.join(shares)}占满，{harm(facts, 'pool')}。"
    )


def lookups_account(facts: Analysis) -> str:
    return (
        f"时间花在等名额上：域名查询最多同时执行 {causes.lookup_cap(facts.pool.nthreads)} 个，"
        f"{share_of_run(facts, 'lookups')}名额不够用，{harm(facts, 'lookups')}。"
    )


def loop_account(facts: Analysis) -> str:
    thread = facts.pool.thread[facts.delays["loop"].worst]
    whose = "循环线程" if thread == facts.pool.pid else f"线程 {thread} 上的循环"
    when, damage = share_of_run(facts, "loop"), harm(facts, "loop")
    return f"时间花在等循环线程上：{when}，请求已经做完，{whose}却顾不上，{damage}。"


def cpu_account(facts: Analysis) -> str:
    usage = facts.usage("cpu")
    return (
        f"时间花在等 CPU 上：进程能用 {facts.pool.cores:g} 个核，"
        f"{names(facts, facts.culprits['cpu'])} 想运行的时间里有 "
        f"{percent(causes.workers_starving(usage), 1)} 轮不到，{harm(facts, 'cpu')}。"
    )


def stuck_account(facts: Analysis) -> str:
    delay = facts.delays["stuck"]
    return (
        f"时间花在做不完的请求上：{facts.pool.nthreads} 个线程里有 {len(delay.lost)} 个被卡住，"
        f"最久的已经 {duration(delay.longest)}，是 {request(facts.pool, delay.worst)}。"
    )


def fewer_at_once(facts: Analysis) -> Iterator[str]:
    if facts.limit is None:
        return
    who = names(facts, facts.culprits[facts.limit.cause])
    spare = "，再把 UV_THREADPOOL_SIZE 设为 2" if facts.pool.nthreads == 1 else ""
    reason = "其余的在程序里排队，别的请求就不必陪着等"
    yield f"同时只放 {facts.limit.number} 个 {who} 进线程池{spare}。{reason}。"


def expectation(waits: dict[int, Spread]) -> str:
    if not waits:
        return ""
    longest = max(wait.longest for wait in waits.values())
    outlook = f"最久 {duration(longest)}" if longest >= NOTICEABLE else "基本消失"
    return f"：同样的负载，预计排队{outlook}"


def more_threads(facts: Analysis) -> Iterator[str]:
    size = facts.sizing.suggested
    if size is not None:
        yield f"把 UV_THREADPOOL_SIZE 设为 {size}{expectation(facts.sizing.predictions[size])}。"
    else:
        reason = DOUBTS.get(facts.sizing.doubt, "在重放里，CPU 先用完了，或者多少个都不够")
        yield f"说不准该要几个线程：{reason}。"
        yield "可以多给些线程再跟踪一次，用 uvpool report 对比前后两次。"


def pool_advice(facts: Analysis) -> Iterator[str]:
    who, used = names(facts, facts.culprits["pool"]), facts.cores_used("pool")
    if facts.sizing.suggested:
        yield from more_threads(facts)
    elif facts.is_pool_flooded:
        yield "一次提交的请求太多了。"
    elif facts.holders_doing == "lock":
        yield f"加线程没有用：{who} 多数时间在等锁，实际只用上 {used:.1f} 个核。"
        yield "要更快，就别让它们共用一把锁，例如多开几个数据库连接。"
    elif facts.holders_doing == "helpers":
        yield f"加线程没有用：{who} 把活交给了别的线程，进程已经用掉 {used:.1f} 个核。"
    elif facts.holders_doing == "computing" and not facts.sizing.doubt:
        yield f"加线程不会算得更快：{who} 在计算，而 CPU 已经没有富余。"
    else:
        yield from more_threads(facts)
    yield from fewer_at_once(facts)


def lookups_advice(facts: Analysis) -> Iterator[str]:
    yield from more_threads(facts)
    yield "名额是线程数的一半，与别的请求无关。少查也有用：复用连接，缓存结果。"


def loop_advice(facts: Analysis) -> Iterator[str]:
    if facts.is_loop_flooded:
        yield "一次提交的请求太多了。"
    elif facts.lock_sharers:
        yield f"循环线程那时是睡着的，多半也在等 {names(facts, facts.lock_sharers)} 的锁。"
    else:
        yield "等循环线程的时间，加线程省不掉。用 node --cpu-prof 找出它在忙什么，挪进 Worker。"
        yield "是一段很长的代码占着它的话，也可以切成 10 毫秒以内的小段。"
        return
    yield from fewer_at_once(facts)


def cpu_advice(facts: Analysis) -> Iterator[str]:
    pool, usage, got = facts.pool, facts.usage("cpu"), facts.cores_used("cpu")
    yield from fewer_at_once(facts)
    if facts.is_oversubscribed and causes.loop_starving(usage) >= causes.STARVING:
        share = percent(causes.loop_starving(usage), 1)
        yield f"循环线程也有 {share} 的时间在等 CPU，不用线程池的请求同样受了连累。"
    if got < pool.cores * 2 / 3 and pool.usage:
        yield f"进程只分到 {got:.1f} 个核，看看这台机器上还有谁在用 CPU。"
    elif not facts.is_oversubscribed:
        yield "和它们抢 CPU 的不在线程池里，加线程没有用。"


def stuck_advice(facts: Analysis) -> Iterator[str]:
    yield "先查卡住的请求在等什么：它不返回，线程就收不回来，超时和取消都没有用。"
    if "fs." in names(facts, facts.culprits["stuck"]):
        yield "如果是命名管道，用 O_NONBLOCK 打开再交给 net.Socket，就不占线程。"


CAUSES = {
    "stuck": Cause("有请求卡住了", stuck_account, stuck_advice),
    "pool": Cause("线程池满了", pool_account, pool_advice),
    "lookups": Cause("域名查询的名额不够", lookups_account, lookups_advice),
    "loop": Cause("循环线程太忙", loop_account, loop_advice),
    "cpu": Cause("CPU 不够用", cpu_account, cpu_advice),
}

"""把算出来的数写成结论。终端和网页说的是同样的话；量不到的，就说不知道。"""
import errno
import os
from typing import Iterator, NamedTuple

from .analysis import Analysis
from .kinds import LOOKUPS
from .records import CANCELLED, RUNNING, WAITING, Pool
from .words import duration, percent, printable, shortened

NOTICEABLE = 10_000_000  # 排队不到 10 毫秒，不算久。
MIN_SAMPLES = 5
MOSTLY = 0.7
STOP_REASONS = {
    errno.EFBIG: "记录文件到了大小的上限",
    errno.ENOSPC: "磁盘满了",
    errno.EDQUOT: "磁盘配额用完了",
    errno.EPROTO: "遇到了认不出的请求",
}


class Section(NamedTuple):
    title: str
    lines: list[str]


def is_crowded(facts: Analysis) -> bool:
    """满的时间够长，或者有请求因此久等。"""
    waited = sum(facts.waited_while_full)
    has_victims = facts.longest_wait >= NOTICEABLE and waited >= sum(facts.total_wait) / 10
    return facts.full >= NOTICEABLE and (has_victims or facts.full >= facts.span / 100)


def headline(facts: Analysis) -> str:
    if is_crowded(facts):
        text = "线程池满了" if facts.full >= facts.span / 2 else "线程池有时是满的"
    else:
        text = "线程池只是短暂地满过" if facts.full else "线程池没有满过"
    return text + "，域名查询被慢 I/O 的名额卡住了" * (facts.capped >= NOTICEABLE)


def evidence(facts: Analysis) -> str:
    nthreads, span = facts.pool.header.nthreads, duration(facts.span)
    if facts.full:
        text = (
            f"{span}里有 {duration(facts.full)}（{percent(facts.full, facts.span)}），"
            f"{nthreads} 个线程全被占着"
        )
    else:
        text = f"{span}里，{nthreads} 个线程最多同时用到 {facts.peak_busy} 个"
    return f"{text}；排队最久的请求等了 {duration(facts.longest_wait)}。"


def identity(pool: Pool) -> str:
    cancelled = pool.state.count(CANCELLED)
    command = shortened(pool.command, 60)
    return (
        f"进程 {pool.header.pid}（{command}）{'还在运行，至今' if pool.is_alive else '共'}"
        f"有 {len(pool)} 个请求" + (f"，其中 {cancelled} 个被取消。" if cancelled else "。")
    )


def gaps(facts: Analysis) -> Iterator[str]:
    header = facts.pool.header
    if header.stopped:
        reason = STOP_REASONS.get(header.error, f"无法加长记录文件（{os.strerror(header.error)}）")
        yield (f"{reason}，此后的 {header.dropped} 个请求没有记录；" f"这份报告只涵盖前 {duration(facts.span)}。")


def ranked(amounts: list[float]) -> list[int]:
    return sorted(
        (kind for kind, amount in enumerate(amounts) if amount), key=lambda kind: -amounts[kind]
    )


def holders(amounts: list[float]) -> list[int]:
    return [kind for kind in ranked(amounts)[:4] if amounts[kind] >= max(amounts) / 50]


def who_waited(facts: Analysis) -> Iterator[str]:
    """等的是同一批人的，合成一行；排在自己后面的另起一行。"""
    names, waited = facts.pool.kinds, facts.waited_while_full
    groups: dict[tuple[bool, str], list[int]] = {}
    for kind in ranked(waited):
        blamed = holders(facts.behind[kind])
        shares = "、".join(
            f"{names[holder]}（{percent(facts.behind[kind][holder], waited[kind])}）"
            for holder in blamed
        )
        groups.setdefault((kind in blamed, shares), []).append(kind)
    for (_, shares), members in list(groups.items())[:8]:
        yield (
            f"{'、'.join(names[kind] for kind in members)} 合计等了 "
            f"{duration(sum(waited[kind] for kind in members))}，占着线程的是 {shares}"
        )
    if not any(waited):
        yield "线程池满着的时候，没有请求在排队。"


def what_holders_did(facts: Analysis) -> Iterator[str]:
    pool = facts.pool
    computing = blocked = 0.0
    for kind in holders(facts.held):
        line = f"{pool.kinds[kind]} 占了线程的 {percent(facts.held[kind], facts.full)}"
        samples = pool.computing[kind] + pool.blocked[kind]
        if samples < MIN_SAMPLES:
            yield line + "，采样太少，不知道是在计算还是阻塞着"
            continue
        yield line + (
            f"，其中 {percent(pool.computing[kind], samples)} 的时间在计算，"
            f"{percent(pool.blocked[kind], samples)} 阻塞着（{samples} 次采样）"
        )
        computing += facts.held[kind] / facts.full * pool.computing[kind] / samples
        blocked += facts.held[kind] / facts.full * pool.blocked[kind] / samples
    yield from advice(pool, computing, blocked)


def advice(pool: Pool, computing: float, blocked: float) -> Iterator[str]:
    if computing + blocked < MOSTLY:
        yield "判断不了加线程有没有用；让程序多运行一会儿再看。"
    elif blocked >= MOSTLY * (computing + blocked):
        yield "加线程有用：阻塞的线程不占 CPU，调大 UV_THREADPOOL_SIZE，别的请求就不必等它们。"
        yield "但阻塞本身不会变短；这样的请求越积越多的话，新线程也会被占满。"
    elif computing >= MOSTLY * (computing + blocked):
        yield from advice_for_computing(pool)
    else:
        yield "计算和阻塞都不少。加线程能让别的请求不必等阻塞着的；至于计算："
        yield from advice_for_computing(pool)


def advice_for_computing(pool: Pool) -> Iterator[str]:
    nthreads, cores = pool.header.nthreads, pool.header.cores
    runnable = pool.on_cpu + pool.awaiting_cpu
    starved = f"，线程想运行时有 {percent(pool.awaiting_cpu, runnable)} 的时间在等 CPU" if runnable else ""
    if nthreads < cores and pool.awaiting_cpu <= runnable / 4:
        yield f"加线程有用：进程能用 {cores} 个核，线程只有 {nthreads} 个{starved}。"
    else:
        yield f"加线程不会算得更快：进程能用 {cores} 个核{starved}。"
        yield "想让别的请求不排队，就限制计算的并发，或者把它挪出线程池；线程多过在途的计算也行。"


def lookups(facts: Analysis) -> Iterator[str]:
    if facts.capped:
        yield (f"查询最多同时占 {facts.cap} 个线程。它们合计有 {duration(facts.capped)}" "是在等这个名额，而当时还有线程闲着。")
    if facts.capped >= NOTICEABLE:
        yield ("名额是线程数的一半，调大 UV_THREADPOOL_SIZE 有用；" "更好的办法是少查：复用连接，缓存结果。")
    if not facts.capped and set(LOOKUPS) & set(facts.pool.kinds):
        yield f"没有查询在线程闲着的时候等慢 I/O 的名额（{facts.cap} 个）。"


def other_waits(facts: Analysis) -> Iterator[str]:
    total = sum(facts.total_wait)
    rest = total - sum(facts.waited_while_full) - facts.capped
    if facts.longest_wait >= NOTICEABLE and rest > total / 3 and not facts.pool.header.stopped:
        yield (f"{percent(rest, total)} 的排队发生在线程池没满的时候：" "有的线程正在交回结果、抢锁，或者醒了却还没轮到 CPU。")


def unfinished(pool: Pool) -> Iterator[str]:
    for state, doing, since, shown in (
        (RUNNING, "执行", pool.started, 8),
        (WAITING, "排队", pool.queued, 5),
    ):
        found = sorted(
            (i for i in pool.unfinished if pool.state[i] == state), key=since.__getitem__
        )
        for index in found[:shown]:
            yield (
                f"已{doing} {duration(pool.end - since[index])}："
                f"{pool.kinds[pool.kind[index]]} "
                f"{shortened(printable(pool.text(index)), 200)}"
            ).rstrip()
        if len(found) > shown:
            yield f"……还有 {len(found) - shown} 个在{doing}"


def sections(facts: Analysis) -> list[Section]:
    pool = facts.pool
    moment = "此刻" if pool.is_alive else "进程结束时"
    found = [("记录不完整", gaps(facts))]
    if is_crowded(facts):
        found += [("谁在等谁", who_waited(facts)), ("占着线程的在做什么", what_holders_did(facts))]
    found += [
        ("域名查询", lookups(facts)),
        ("别的等待", other_waits(facts)),
        (
            f"{moment}，{pool.state.count(RUNNING)} 个请求在执行，" f"{pool.state.count(WAITING)} 个在排队",
            unfinished(pool),
        ),
    ]
    return [Section(title, lines) for title, each in found if (lines := list(each))]


def table(facts: Analysis) -> list[list[str]]:
    """每行是种类、个数，以及排队和执行的中位数、99% 和最长，单位是毫秒。"""

    def milliseconds(nanoseconds: int) -> str:
        value = nanoseconds / 1e6
        return f"{value:.{3 if value < 1 else 1 if value < 100 else 0}f}"

    return [
        [
            facts.pool.kinds[kind],
            str(facts.counts[kind]),
            *map(milliseconds, facts.waits[kind]),
            *(map(milliseconds, facts.runs[kind]) if facts.ran[kind] else "---"),
        ]
        for kind in by_weight(facts)
    ]


def by_weight(facts: Analysis) -> list[int]:
    return sorted(facts.counts, key=lambda kind: -facts.total_run[kind] - facts.total_wait[kind])

"""把分析写成给人看的结论。终端和网页说的是同样的话。"""
from collections import Counter, defaultdict
from typing import Iterator, NamedTuple, Optional

from .advice import CAUSES, DOUBTS, request
from .analysis import Analysis
from .causes import STALL, activity, knows_return
from .model import RUNNING, WAITING, Pool, Spread
from .words import clock, command_line, duration, milliseconds, path_tail, percent, shortened

LISTED = 5
PHASES = "排队", "执行", "等循环"
DOING = {"computing": "计算", "io": "等 I/O", "other_thread": "等别的线程", "unknown": "-"}


class Table(NamedTuple):
    heads: list[str]  # 一个表头可以有两行
    rows: list[list[str]]
    text_columns: int = 1  # 前几列是文字，其余的是数字


class Section(NamedTuple):
    title: str
    lines: list[str]
    table: Optional[Table] = None


class Finding(NamedTuple):
    """对一个进程要说的话。"""

    pool: Pool
    is_trouble: bool
    headline: str
    lead: str  # 时间花在哪里，一句话
    identity: str
    sections: list[Section]
    kinds: Section
    order: list[int]  # 各个种类，最重的在前


def headline(facts: Analysis) -> str:
    if facts.causes:
        return "，".join(CAUSES[cause].headline for cause in facts.causes)
    return "有请求执行得很慢" if facts.is_trouble else "线程池没有问题"


def longest_waits(pool: Pool) -> tuple[int, int]:
    """排队最久多久，等循环线程最久多久。"""
    wait = max((totals.wait.longest for totals in pool.totals), default=0)
    return wait, max((totals.back.longest for totals in pool.totals), default=0)


def lead(facts: Analysis) -> str:
    pool = facts.pool
    if facts.causes:
        return CAUSES[facts.causes[0]].account(facts)
    if facts.is_trouble:
        slowest = facts.slowest[0]
        time = duration(facts.run_time(slowest))
        return f"时间花在执行上：{request(pool, slowest)} 用了 {time}。"
    wait, back = longest_waits(pool)
    for_loop = f"，等循环线程最久 {duration(back)}" if knows_return(pool) else ""
    return f"{duration(pool.end - pool.began)}里，请求排队最久 {duration(wait)}{for_loop}。"


def identity(pool: Pool) -> str:
    text = f"进程 {pool.pid}（{shortened(command_line(pool.arguments), 60)}）"
    if pool.is_alive:
        text += "还在运行，"
    if pool.wall_offset is not None:
        text += f"从 {clock(pool.began + pool.wall_offset)} 起"
    text += f"共有 {pool.submitted} 个请求"
    if cancelled := sum(totals.cancelled for totals in pool.totals):
        text += f"，其中 {cancelled} 个被取消"
    return text + "。"


def what_to_do(facts: Analysis) -> list[str]:
    if facts.is_trouble and not facts.causes:
        return ["去查这个文件或者主机为什么慢。没有请求因为它久等，加线程没有用。"]
    lines = [line for cause in facts.causes for line in CAUSES[cause].advice(facts)]
    return list(dict.fromkeys(lines))


def other_causes(facts: Analysis) -> Iterator[str]:
    for cause in facts.causes[1:]:
        yield CAUSES[cause].account(facts).partition("：")[2]
    wait, back = longest_waits(facts.pool)
    if wait >= STALL and not {"pool", "lookups", "loop"}.intersection(facts.causes):
        yield f"有请求排了 {duration(wait)}的队，原因看不出：那时还有线程闲着，或者没有留下细节。"
    if back >= STALL and "loop" not in facts.causes:
        usual = "程序启动、结果成批地到来、没轮到 CPU，都会这样"
        yield f"有结果等了循环线程 {duration(back)}，但不像是被哪段代码长期占着：{usual}。"


def coverage(pool: Pool) -> Iterator[str]:
    yield from pool.gaps
    if not knows_return(pool):
        yield "这是第 1 版的记录，没有等循环线程的时间，所以看不出循环线程忙不忙。"
    if not pool.is_complete:
        spans = "、".join(
            f"第 {(begin - pool.began) / 1e9:.1f} 秒起的 {duration(end - begin)}"
            for begin, end in pool.spans
        )
        yield f"只有{spans}留着细节，结论出自这里；“各种请求”是全程的。"


def lines_of_code(facts: Analysis) -> Section:
    """静态文件每个都是一个路由，所以一行代码的路由太多时，就并成一行。"""
    counts, shares = facts.line_counts(), facts.line_shares()
    routes = Counter((line.kind, line.site) for line in counts)
    groups = defaultdict(list)
    for line in counts:
        many = routes[line.kind, line.site]
        groups[line._replace(route=f"{many} 个路由") if many > LISTED else line].append(line)
    weights = {key: sum(shares.get(line, 0) for line in lines) for key, lines in groups.items()}
    rows = [
        [
            key.route or "-",
            path_tail(key.site or "-", 36),
            facts.pool.kinds[key.kind],
            str(sum(counts[line] for line in groups[key])),
            percent(weights[key], 1),
        ]
        for key in sorted(weights, key=weights.__getitem__, reverse=True)[:LISTED]
        if weights[key] >= 0.01
    ]
    unmatched = facts.sites.count(None)
    note = f"有 {unmatched} 个请求对不上调用处，多半是 Node 自己或者插件的 C++ 代码提交的。"
    table = Table(["路由", "调用处", "种类", "个数", "占线程"], rows, 3)
    return Section("是哪一行", [note] if unmatched else [], table if rows else None)


def figures(times: Spread) -> list[str]:
    if not times.number:
        return ["-", "-", "-"]
    return [milliseconds(time) for time in (times.median, times.p99, times.longest)]


def three_heads(what: str) -> list[str]:
    return [f"{what}\n{figure}" for figure in ("中位", "99%", "最长")]


def predictions(facts: Analysis) -> Section:
    sizing, title = facts.sizing, "换了线程数，预计排队多久（毫秒）"
    if facts.asked_sizes and sizing.doubt:
        return Section(title, [f"不作预测：{DOUBTS[sizing.doubt]}。"])
    if not sizing.predictions:
        return Section(title, [])
    order = facts.kinds_by_weight()
    rows = [
        [facts.pool.kinds[kind], str(size), *figures(waits[kind])]
        for kind in order
        for size, waits in sizing.predictions.items()
        if kind in waits
    ]
    notes = []
    if len(rows) < len(order) * len(sizing.predictions):
        notes.append("没有列出的说不准：每次运行都会差很多，或者那时等的是 CPU。")
    if sizing.replayed < facts.pool.submitted - sum(t.cancelled for t in facts.pool.totals):
        notes.append(f"只重放了最糟的那一段，共 {sizing.replayed} 个请求。")
    table = Table(["种类", "线程数", "中位", "99%", "最长"], rows)
    return Section(title, notes, table if rows else None)


def slowest(facts: Analysis) -> Iterator[str]:
    worst_of_each: dict[str, int] = {}
    for index in facts.slowest:
        worst_of_each.setdefault(request(facts.pool, index), facts.run_time(index))
        if len(worst_of_each) == LISTED:
            break
    for name, time in worst_of_each.items():
        yield f"{duration(time)}：{name}"


def unfinished(pool: Pool) -> Section:
    lines = []
    for state, doing, since in (RUNNING, "执行", pool.started), (WAITING, "排队", pool.queued):
        found = sorted(
            (i for i in pool.unfinished if pool.state[i] == state), key=since.__getitem__
        )
        for index in found[:LISTED]:
            lines.append(f"已{doing} {duration(pool.end - since[index])}：{request(pool, index)}")
        if len(found) > LISTED:
            lines.append(f"……还有 {len(found) - LISTED} 个在{doing}")
    counts = Counter(pool.state[i] for i in pool.unfinished)
    moment = "此刻" if pool.is_alive else "进程结束时"
    return Section(f"{moment}，{counts[RUNNING]} 个请求在执行，{counts[WAITING]} 个在排队", lines)


def kinds(facts: Analysis) -> Section:
    pool, rows = facts.pool, []
    for kind in facts.kinds_by_weight():
        totals = pool.totals[kind]
        back = totals.back if knows_return(pool) else Spread()
        rows.append(
            [
                pool.kinds[kind],
                DOING[activity(totals.doing)],
                str(totals.submitted),
                *figures(totals.wait),
                *figures(totals.run),
                *figures(back),
            ]
        )
    heads = ["种类", "在做", "个数"]
    for phase in PHASES:
        heads += three_heads(phase)
    return Section("各种请求（毫秒）", [], Table(heads, rows, 2))


def describe(facts: Analysis) -> Finding:
    sections = [
        Section("怎么办", what_to_do(facts)),
        lines_of_code(facts),
        Section("另外", list(other_causes(facts))),
        predictions(facts),
        Section("执行最久的", list(slowest(facts))),
        unfinished(facts.pool),
        Section("记录不完整", list(coverage(facts.pool))),
    ]
    return Finding(
        facts.pool,
        facts.is_trouble,
        headline(facts),
        lead(facts),
        identity(facts.pool),
        [section for section in sections if section.lines or section.table],
        kinds(facts),
        facts.kinds_by_weight(),
    )

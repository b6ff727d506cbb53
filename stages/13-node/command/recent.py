"""report --last：只留下记录的最后一段。"""
from array import array
from dataclasses import fields, replace

from .model import CANCELLED, DONE, RUNNING, Doing, Pool, Span, Totals, Usage, spread
from .words import duration


def totals_of(pool: Pool, requests: list[int]) -> Totals:
    ran = [i for i in requests if pool.state[i] in (DONE, RUNNING)]
    return Totals(
        len(requests),
        sum(pool.state[i] == CANCELLED for i in requests),
        spread(pool.started[i] - pool.queued[i] for i in requests),
        spread(pool.ended[i] - pool.started[i] for i in ran),
        spread(pool.collected[i] - pool.ended[i] for i in ran if pool.state[i] == DONE),
        Doing(*map(sum, zip(*(pool.doing[i] for i in ran if i in pool.doing)))),
    )


def keep(pool: Pool, kept: list[int]) -> Pool:
    """只留这些请求。指向请求的下标都要重新编号。"""
    new_index = {old: new for new, old in enumerate(kept)}
    part = replace(
        pool,
        texts=[pool.texts[i] for i in kept],
        doing={new_index[i]: doing for i, doing in pool.doing.items() if i in new_index},
        unfinished=[new_index[i] for i in pool.unfinished],
        uncollected=[new_index[i] for i in pool.uncollected],
    )
    for field in fields(pool):
        column = getattr(pool, field.name)
        if isinstance(column, array) and column:
            setattr(part, field.name, array(column.typecode, (column[i] for i in kept)))
    part.parent = array("i", (new_index.get(i, -1) for i in part.parent))
    return part


def since(pool: Pool, moment: int) -> Pool:
    """moment 之后还在途中的请求。"""
    if moment <= pool.began:
        return pool
    part = keep(pool, [i for i, collected in enumerate(pool.collected) if collected >= moment])
    part.began = moment
    part.spans = [Span(max(begin, moment), end) for begin, end in pool.spans if end > moment]
    part.usage = [row for row in pool.usage if row.end > moment]
    part.total_usage = Usage(*map(sum, zip(*part.usage)))._replace(begin=moment, end=pool.end)
    by_kind: list[list[int]] = [[] for _ in pool.kinds]
    for index, kind in enumerate(part.kind):
        by_kind[kind].append(index)
    part.totals = [totals_of(part, requests) for requests in by_kind]
    detailed = sum(end - begin for begin, end in part.spans)
    if not pool.is_complete and detailed < pool.end - moment:
        part.gaps = [
            *pool.gaps,
            f"最后 {duration(pool.end - moment)}里只有 {duration(detailed)}留着细节，"
            "数字只算了这部分。调大 --limit 可以多留一些。",
        ]
    return part


def last(pools: list[Pool], length: int) -> list[Pool]:
    """从最后一次见到有进程活着时往回数。更早结束的进程不在其中。"""
    now = max((pool.end + (pool.wall_offset or 0) for pool in pools), default=0)
    moments = [(pool, now - length - (pool.wall_offset or 0)) for pool in pools]
    return [since(pool, moment) for pool, moment in moments if pool.end > moment]

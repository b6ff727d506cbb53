"""时间线的数据：压缩过的 JSON，由 page-requests.js 解开。时刻都从 pool.began 算起。"""
import base64
import json
import zlib
from typing import Hashable, Iterable, Sequence, TypeVar

from . import sites
from .model import Pool, Span
from .words import printable

Value = TypeVar("Value", bound=Hashable)


def window(pool: Pool, room: int) -> Span:
    """放不下时，只画耽误最久的那个请求前后的一段。"""

    def delay(i: int) -> int:
        return pool.started[i] - pool.queued[i] + pool.collected[i] - pool.ended[i]

    worst = max(range(len(pool)), key=delay)
    first = min(max(0, worst - room // 2), len(pool) - room)
    return Span(pool.queued[first], pool.queued[first + room - 1])


def shown_part(pool: Pool, room: int) -> tuple[Sequence[int], list[Span]]:
    """画哪些请求，以及它们在哪些时间段里一个不缺。"""
    if len(pool) <= room:
        return range(len(pool)), pool.spans
    begin, end = window(pool, room)
    shown = [i for i in range(len(pool)) if pool.collected[i] >= begin and pool.queued[i] <= end]
    clipped = (Span(max(span.begin, begin), min(span.end, end)) for span in pool.spans)
    return shown, [span for span in clipped if span.begin < span.end]


def numbered(values: Iterable[Value]) -> tuple[list[int], list[Value]]:
    """每个值的编号，和各个编号的值。"""
    codes: dict[Value, int] = {}
    return [codes.setdefault(value, len(codes)) for value in values], list(codes)


def requests(pool: Pool, shown: Sequence[int]) -> dict[str, object]:
    """时刻都写成和前一个时刻的差：数小，压得紧。"""
    queued = [pool.queued[i] for i in shown]
    text, texts = numbered(pool.texts[i] for i in shown)
    origins = sites.of_requests(pool) or [None] * len(pool)
    site, known_sites = numbered(origins[i] for i in shown)
    return {
        "queued": [time - earlier for time, earlier in zip(queued, [pool.began, *queued])],
        "started": [pool.started[i] - pool.queued[i] for i in shown],
        "ended": [pool.ended[i] - pool.started[i] for i in shown],
        "collected": [pool.collected[i] - pool.ended[i] for i in shown],
        "kind": [pool.kind[i] for i in shown],
        "worker": [pool.worker[i] for i in shown],
        "state": [pool.state[i] for i in shown],
        "uncollected": numbers_among(shown, set(pool.uncollected)),
        "text": text,
        "texts": list(map(printable, texts)),
        "site": site,
        "sites": known_sites,
    }


def numbers_among(shown: Sequence[int], wanted: set[int]) -> list[int]:
    return [number for number, i in enumerate(shown) if i in wanted]


def packed(pool: Pool, order: list[int], room: int) -> str:
    shown, spans = shown_part(pool, room)
    data = requests(pool, shown) | {
        "kinds": pool.kinds,
        "order": order,
        "nthreads": pool.nthreads,
        "end": pool.end - pool.began,
        "wallMs": None if pool.wall_offset is None else (pool.began + pool.wall_offset) / 1e6,
        "isCut": len(shown) < len(pool),
        "spans": [(begin - pool.began, end - pool.began) for begin, end in spans],
        "loop": [
            (row.begin - pool.began, row.end - pool.began, row.loop_busy / row.loop_samples)
            for row in pool.usage
            if row.loop_samples
        ],
    }
    text = json.dumps(data, separators=(",", ":"))
    return base64.b64encode(zlib.compress(text.encode(), 1)).decode()

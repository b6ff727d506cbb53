"""写出 Chrome 的 trace-event 格式，给 Perfetto 看。时间的单位是微秒。"""
import json
from functools import lru_cache
from typing import Iterator

from .records import CANCELLED, DONE, RUNNING, Pool
from .words import printable


@lru_cache(maxsize=4096)
def quoted(text: bytes) -> str:
    return json.dumps(printable(text), ensure_ascii=False)


def labels(pool: Pool) -> Iterator[str]:
    threads = ["没有执行的请求", *(f"工作线程 {n + 1}" for n in range(pool.header.nthreads))]
    named = [("process_name", 0, pool.command), *(("thread_name", *t) for t in enumerate(threads))]
    for what, tid, name in named:
        yield json.dumps(
            {"ph": "M", "name": what, "pid": pool.header.pid, "tid": tid, "args": {"name": name}},
            ensure_ascii=False,
        )


def requests(pool: Pool, origin: int) -> Iterator[str]:
    """一百万个请求都交给 json.dumps 太慢，所以只有文字经过它。"""
    heads = [f'{{"name":{json.dumps(name)},"pid":{pool.header.pid},' for name in pool.kinds]
    for index, (queued, started, ended, kind, worker, state) in enumerate(
        zip(pool.queued, pool.started, pool.ended, pool.kind, pool.worker, pool.state)
    ):
        if state == DONE or state == RUNNING:
            shape = f'"ph":"X","cat":"request","tid":{worker},"dur":{(ended - started) / 1e3:.3f}'
        else:
            shape = f'"ph":"i","cat":"{"cancelled" if state == CANCELLED else "waiting"}","tid":0'
        mark = ',"unfinished":true' if state == RUNNING else ""
        yield (
            f'{heads[kind]}{shape},"ts":{(started - origin) / 1e3:.3f},"args":{{"wait_us":'
            f'{(started - queued) / 1e3:.3f},"detail":{quoted(pool.text(index))}{mark}}}}}'
        )


def document(pools: list[Pool]) -> Iterator[str]:
    origin = min((pool.header.began for pool in pools), default=0)
    yield '{"displayTimeUnit":"ms","traceEvents":['
    separator = "\n"
    for pool in pools:
        for events in labels(pool), requests(pool, origin):
            for event in events:
                yield separator + event
                separator = ",\n"
    yield "\n]}\n"

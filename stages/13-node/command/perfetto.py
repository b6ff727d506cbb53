"""写出 Chrome 的 trace-event 格式，给 Perfetto 看。时间的单位是微秒。"""
import json
from functools import lru_cache
from typing import Iterator

from .causes import knows_return
from .model import CANCELLED, DONE, RUNNING, Pool
from .words import command_line, printable, timestamp


@lru_cache(maxsize=4096)
def quoted(text: bytes) -> str:
    return json.dumps(printable(text), ensure_ascii=False)


def labels(pool: Pool) -> Iterator[str]:
    threads = ["没有执行的请求", *(f"工作线程 {n + 1}" for n in range(pool.nthreads))]
    named = [("process_name", 0, command_line(pool.arguments))]
    named += [("thread_name", tid, name) for tid, name in enumerate(threads)]
    for what, tid, name in named:
        yield json.dumps(
            {"ph": "M", "name": what, "pid": pool.pid, "tid": tid, "args": {"name": name}},
            ensure_ascii=False,
        )


def requests(pool: Pool, origin: int) -> Iterator[str]:
    """几十万个请求都交给 json.dumps 太慢，所以只有文字经过它。"""
    heads = [f'{{"name":{json.dumps(name)},"pid":{pool.pid},' for name in pool.kinds]
    for index, state in enumerate(pool.state):
        started, ended, worker = pool.started[index], pool.ended[index], pool.worker[index]
        if state == DONE or state == RUNNING:
            shape = f'"ph":"X","cat":"request","tid":{worker},"dur":{(ended - started) / 1e3:.3f}'
        else:
            shape = f'"ph":"i","cat":"{"cancelled" if state == CANCELLED else "waiting"}","tid":0'
        args = f'"wait_us":{(started - pool.queued[index]) / 1e3:.3f}'
        if knows_return(pool):
            args += f',"return_us":{(pool.collected[index] - ended) / 1e3:.3f}'
        args += f',"detail":{quoted(pool.texts[index])}'
        if state == RUNNING:
            args += ',"unfinished":true'
        head = heads[pool.kind[index]]
        yield f'{head}{shape},"ts":{(started - origin) / 1e3:.3f},"args":{{{args}}}}}'


def document(pools: list[Pool]) -> Iterator[str]:
    """ts 从最早的线程池启动时算起；那是几点，写在 otherData 里。"""
    origin = min((pool.began + (pool.wall_offset or 0) for pool in pools), default=0)
    about = {}
    if pools and all(pool.wall_offset is not None for pool in pools):
        about = {"origin": timestamp(origin), "origin_unix_us": origin // 1000}
    yield f'{{"displayTimeUnit":"ms","otherData":{json.dumps(about)},"traceEvents":['
    separator = "\n"
    for pool in pools:
        for events in labels(pool), requests(pool, origin - (pool.wall_offset or 0)):
            for event in events:
                yield separator + event
                separator = ",\n"
    yield "\n]}\n"

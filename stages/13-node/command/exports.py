"""给程序读的结论：JSON，和 Prometheus 的文本格式。名字写在 doc/trace.md 里，不能再改。"""
import json
from collections import Counter
from typing import Iterator, Optional

from . import findings
from .advice import CAUSES
from .analysis import Analysis
from .causes import activity, knows_return
from .model import RUNNING, WAITING, Pool, Spread
from .words import command_line, printable, timestamp

Object = dict[str, object]
Sample = tuple[str, dict[str, str], float]  # 名字，标签，值

VERSION = 1
METRICS = {
    "threads": "线程池的线程数",
    "suggested_threads": "建议的线程数",
    "alive": "进程是否还在运行",
    "cause": "这种原因是否耽误了请求",
    "window_start_timestamp_seconds": "这些数字从什么时候算起",
    "window_end_timestamp_seconds": "这些数字算到什么时候",
    "requests": "这段时间里的请求数",
    "queued_requests": "最后一刻在排队的请求数",
    "running_requests": "最后一刻在执行的请求数",
    "wait_seconds": "排队的时间",
    "run_seconds": "执行的时间",
    "return_seconds": "做完之后等循环线程的时间",
    "missing_processes": "没能跟踪，或者记录读不了的进程数",
}


def figures(times: Spread, unit: float) -> dict[str, float]:
    found = {"p50": times.median, "p99": times.p99, "max": times.longest}
    return {name: round(time, -3) / unit for name, time in found.items()}


def wall_time(pool: Pool, moment: int) -> Optional[str]:
    return None if pool.wall_offset is None else timestamp(moment + pool.wall_offset)


def kind_object(pool: Pool, kind: int) -> Object:
    totals = pool.totals[kind]
    return {
        "name": pool.kinds[kind],
        "count": totals.submitted,
        "cancelled": totals.cancelled,
        "doing": activity(totals.doing),
        "wait_ms": figures(totals.wait, 1e6),
        "run_ms": figures(totals.run, 1e6),
        "return_ms": figures(totals.back, 1e6) if knows_return(pool) else None,
    }


def request_object(pool: Pool, index: int) -> Object:
    return {
        "kind": pool.kinds[pool.kind[index]],
        "detail": printable(pool.texts[index]),
        "queued_at": wall_time(pool, pool.queued[index]),
        "wait_ms": (pool.started[index] - pool.queued[index]) / 1e6,
        "run_ms": (pool.ended[index] - pool.started[index]) / 1e6,
    }


def cause_object(facts: Analysis, cause: str) -> Object:
    delay, shares = facts.delays[cause], facts.by_kind(facts.culprits[cause])
    return {
        "cause": cause,
        "requests": len(delay.lost),
        "max_ms": delay.longest / 1e6,
        "worst": request_object(facts.pool, delay.worst),
        "culprits": [
            {"kind": facts.pool.kinds[kind], "share": round(part / sum(shares.values()), 3)}
            for kind, part in shares.most_common()
        ],
    }


def site_objects(facts: Analysis) -> Iterator[Object]:
    shares = facts.line_shares()
    for line, count in sorted(
        facts.line_counts().items(), key=lambda item: -shares.get(item[0], 0)
    ):
        yield {
            "kind": facts.pool.kinds[line.kind],
            "route": line.route,
            "site": line.site,
            "count": count,
            "share": round(shares.get(line, 0), 3),
        }


def prediction_objects(facts: Analysis) -> Iterator[Object]:
    for size, waits in facts.sizing.predictions.items():
        kinds = [
            {"name": facts.pool.kinds[kind], "wait_ms": figures(times, 1e6)}
            for kind, times in waits.items()
        ]
        yield {"threads": size, "requests": facts.sizing.replayed, "kinds": kinds}


def process_object(facts: Analysis) -> Object:
    pool = facts.pool
    running = [i for i in pool.unfinished if pool.state[i] == RUNNING]
    return {
        "pid": pool.pid,
        "command": command_line(pool.arguments),
        "threads": pool.nthreads,
        "cores": pool.cores,
        "alive": pool.is_alive,
        "start": wall_time(pool, pool.began),
        "end": wall_time(pool, pool.end),
        "causes": facts.causes,
        "summary": findings.lead(facts),
        "advice": findings.what_to_do(facts),
        "delays": [cause_object(facts, cause) for cause in facts.causes],
        "suggested_threads": facts.sizing.suggested,
        "suggested_limit": facts.limit.number if facts.limit else None,
        "kinds": [kind_object(pool, kind) for kind in facts.kinds_by_weight()],
        "sites": list(site_objects(facts)),
        "unmatched": facts.sites.count(None) if facts.sites else None,
        "predictions": list(prediction_objects(facts)),
        "slowest": [request_object(pool, i) for i in facts.slowest[: findings.LISTED]],
        "running": [request_object(pool, i) for i in running],
        "queued": len(pool.unfinished) - len(running),
        "notes": list(findings.coverage(pool)),
    }


def as_json(analyses: list[Analysis], notes: list[str]) -> str:
    processes = [process_object(facts) for facts in analyses]
    document = {"version": VERSION, "processes": processes, "notes": notes}
    return json.dumps(document, ensure_ascii=False, indent=2)


def kind_samples(pool: Pool) -> Iterator[Sample]:
    unfinished = Counter((pool.kind[i], pool.state[i]) for i in pool.unfinished)
    for kind, (name, totals) in enumerate(zip(pool.kinds, pool.totals)):
        yield "requests", {"kind": name}, totals.submitted
        yield "queued_requests", {"kind": name}, unfinished[kind, WAITING]
        yield "running_requests", {"kind": name}, unfinished[kind, RUNNING]
        phases = {"wait_seconds": totals.wait, "run_seconds": totals.run}
        if knows_return(pool):
            phases["return_seconds"] = totals.back
        for metric, times in phases.items():
            for stat, value in figures(times, 1e9).items():
                yield metric, {"kind": name, "stat": stat}, value


def samples(facts: Analysis) -> Iterator[Sample]:
    pool = facts.pool
    yield "threads", {}, pool.nthreads
    yield "alive", {}, int(pool.is_alive)
    if facts.sizing.suggested:
        yield "suggested_threads", {}, facts.sizing.suggested
    for cause in CAUSES:
        yield "cause", {"cause": cause}, int(cause in facts.causes)
    if pool.wall_offset is not None:
        yield "window_start_timestamp_seconds", {}, (pool.began + pool.wall_offset) / 1e9
        yield "window_end_timestamp_seconds", {}, (pool.end + pool.wall_offset) / 1e9
    yield from kind_samples(pool)


def label(name: str, value: str) -> str:
    """文字里已经没有控制字符，JSON 剩下的两种转义正好也是 Prometheus 的。"""
    return f"{name}={json.dumps(value, ensure_ascii=False)}"


def as_prometheus(analyses: list[Analysis], missing: int) -> str:
    """指标会离开这台机器，所以标签里没有路径和命令行。进程号重复时，只留最近的那个进程。"""
    by_age = sorted(analyses, key=lambda facts: facts.pool.end + (facts.pool.wall_offset or 0))
    series: dict[str, list[str]] = {metric: [] for metric in METRICS}
    series["missing_processes"].append(f"uvpool_missing_processes {missing}")
    for pid, facts in {facts.pool.pid: facts for facts in by_age}.items():
        for metric, labels, value in samples(facts):
            inside = ",".join(label(*pair) for pair in {"pid": str(pid), **labels}.items())
            series[metric].append(f"uvpool_{metric}{{{inside}}} {value}")
    lines = []
    for metric, meaning in METRICS.items():
        if series[metric]:
            lines += [f"# HELP uvpool_{metric} {meaning}", f"# TYPE uvpool_{metric} gauge"]
            lines += series[metric]
    return "\n".join(lines)

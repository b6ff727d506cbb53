"""为读者自己的线程池生成小场景：几个线程，哪几个任务，什么时候关闭，每一种组合都有。

手写的场景只能想到书里的设计会犯的错。这里的每个场景是 pool/plot.h 里的几个动作。
"""

from collections.abc import Iterator
from itertools import product

SIZES = (1, 2, 3)
MAX_JOBS = 3
HEADER = "/* 由 tests/tools/exercise/plots.py 生成。 */\n#include <../../exercise/pool/plot.h>"


def job_lists(size: int) -> Iterator[list[str]]:
    """普通任务和慢任务的各种排列。比线程多一个，就足以让任务排队了。"""
    for count in range(1, min(size + 1, MAX_JOBS) + 1):
        for kinds in product(("plain", "slow"), repeat=count):
            names = {"plain": iter(["A", "B", "C"]), "slow": iter(["S1", "S2", "S3"])}
            yield [next(names[kind]) for kind in kinds]


def each(action: str, jobs: list[str]) -> list[str]:
    return [f"{action}(&{job})" for job in jobs]


def plots(size: int, jobs: list[str]) -> Iterator[tuple[str, str, str, list[str]]]:
    """属于约定的哪一步，名字，说明，各个动作。"""
    step = "slow" if "S1" in jobs else "size"
    posting = f"提交 {'、'.join(jobs)}"
    holding, in_turn = each("post_held", jobs), f"release_in_turn({size})"

    yield step, "cold", f"{posting}，再一个一个地放行", [*holding, in_turn]
    yield step, "warm", f"线程睡过一觉之后{posting}，再同时放行", [
        "warm_up()",
        *holding,
        f"expect_full_use({size})",
        *each("release", jobs),
        "explore_settle()",
        "expect_all_done()",
    ]
    yield "close", "now", f"{posting}，马上关闭", [*each("post", jobs), "closer(NULL)"]
    yield "close", "idle", f"{posting}，等线程都睡下再关闭", [
        *each("post", jobs),
        "explore_settle()",
        "closer(NULL)",
    ]
    yield "close", "busy", f"{posting}，趁它们还没做完就关闭，再一个一个地放行", [
        *holding,
        "uv_thread_t other = spawn(closer, NULL)",
        "expect_refusal()",
        in_turn,
        "join(other)",
    ]
    yield "close", "race", f"{posting}；提交最后一个的同时关闭", [
        *each("post", jobs[:-1]),
        f"uv_thread_t other = spawn(try_post, &{jobs[-1]})",
        "close_pool(NULL)",
        "join(other)",
        "expect_all_done()",
    ]


def source() -> str:
    """小的场景在前：先找到的错误，经过也最短。"""
    casts = [(size, jobs) for size in SIZES for jobs in job_lists(size)]
    lines = [HEADER]
    for size, jobs in sorted(casts, key=lambda cast: cast[0] + len(cast[1])):
        for step, name, summary, actions in plots(size, jobs):
            lines += ["", f'SCENARIO({step}_{size}_{"".join(jobs)}_{name}, {size}, "{summary}") {{']
            lines += [f"  {action};" for action in actions]
            lines += ["}"]
    return "\n".join(lines) + "\n"

"""探索一个场景或程序得到的全部结果。终端、评分、make break 和书用的都是它。"""

from collections.abc import Collection
from dataclasses import dataclass, replace

from . import ending, explorer, hunt, story
from .ending import Line
from .explorer import Limits, Scenario
from .hunt import Result
from .recording import Recording, record
from .story import Story
from .symbols import symbols_of

# 这些失败不是数据竞争造成的，又不是每次都发生，就是竞态条件。
DEPENDS_ON_ORDER = ("deadlock", "assert", "crash", "misuse", "spin")
CHECKED = "查的是卡死、崩溃、数据竞争和 assert；打印出来的结果对不对，要写成 assert 才查得到。"


@dataclass(frozen=True)
class Finding:
    result: Result
    story: Story | None  # 出错的经过。程序以别的状态退出时，虽然没有结论，也有经过
    summary: str  # 没有经过可讲时：通过了，或者为什么没有结论


def tell(
    result: Result, recording: Recording, in_full: bool, key_steps: Collection[int] = ()
) -> Story:
    """出错的经过，再加上只有比较了别的交错才知道的事。"""
    told = story.tell(recording, in_full, key_steps)
    if result.verdict in DEPENDS_ON_ORDER and result.has_good_run and not result.schedule.racy:
        remark = Line("这是竞态条件：换一种交错就不出错。这次执行里没有数据竞争。")
        return replace(told, conclusion=[*told.conclusion, remark])
    return told


def describe_pass(result: Result) -> str:
    scenario = result.schedule.scenario
    covered = f"抢占不超过 {result.preemptions} 次的交错都试过了"
    lines = [f"没有发现问题：{covered}，一共 {result.runs} 种。"]
    if not scenario.is_program:
        return lines[0]
    lines.append(CHECKED)
    if result.threads == 1:
        lines.append("程序没有创建线程。它是不是要用 ARGS= 给参数？")
    if result.is_cut_short and not scenario.workers:
        lines.append("有的交错里，进程结束时还有线程没做完。是不是少了 pthread_join？")
    return "\n".join(lines)


def describe_coverage(result: Result) -> str:
    systematic = f"抢占 {result.preemptions} 次的没有试完"
    if result.preemptions == 0:
        systematic = "连不抢占的交错也没有试完"
    else:
        systematic = f"抢占少于 {result.preemptions} 次的交错都试过了，{systematic}"
    return f"{systematic}（{result.runs} 种）；另外随机地试了 {result.random_runs} 种。都没有出错。"


def describe_long(result: Result) -> str:
    symbols = symbols_of(result.schedule.scenario.program)
    symbols.load_places(result.stack)
    places = [symbols.places[frame] for frame in result.stack if symbols.places[frame].line]
    where = f"，那时它在 {places[0].file}:{places[0].line} 附近" if places else ""
    return "\n".join(
        [
            f"没有结论：程序运行得太久，或者本来就不结束{where}。",
            f"试了 {result.runs + result.random_runs} 种交错的开头一段，都没有出错。",
            "想得到结论，请让每个循环只转两三圈就结束，包括 while (1)。",
        ]
    )


def describe_budget(result: Result) -> str:
    scenario = result.schedule.scenario
    if not scenario.is_program:
        return (
            f"没有结论：场景 {scenario.name} 试了 {result.runs} 种交错，"
            f"还没有搜完抢占 {result.preemptions} 次的。请调大 BUDGET，或者调小 PREEMPTIONS。"
        )
    pool = "，加上 UV_THREADPOOL_SIZE=2" if scenario.workers > 2 else ""
    return "\n".join(
        [
            "没有结论：交错太多，没有搜完。这不说明代码有错。",
            describe_coverage(result),
            f"想得到结论，请把程序改小：线程留两三个（现在是 {result.threads} 个），"
            f"循环转两三圈{pool}。"
            "并发的错误在这么小的程序里大多照样出现。也可以调大 TIMEOUT，或者调小 PREEMPTIONS。",
        ]
    )


def explain(result: Result, in_full: bool = False) -> Finding:
    summaries = {"ok": describe_pass, "long": describe_long, "budget": describe_budget}
    if result.verdict in summaries:
        return Finding(result, None, summaries[result.verdict](result))
    if result.verdict == "derailed":
        return Finding(result, None, f"没有结论：{explorer.Derailed()}")
    recording = record(result.schedule, explorer.NO_FORKS)
    if result.is_bug or result.verdict == "status":
        return Finding(result, tell(result, recording, in_full), "")
    [excuse] = ending.conclusion(recording, [])
    where = f"\n位置是 {excuse.place.file}:{excuse.place.line}。" if excuse.place else ""
    return Finding(result, None, excuse.text + where)


def examine(scenario: Scenario, limits: Limits = Limits(), in_full: bool = False) -> Finding:
    return explain(hunt.search(scenario, limits), in_full)

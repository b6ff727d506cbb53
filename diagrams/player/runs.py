"""每个播放器放哪几次执行。名字以阶段的序号开头，也是时间线 SVG 的文件名。"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Player:
    scenario: str
    bugs: list[str]  # tests/tools/bugs/ 里的名字；出错的交错由探索器去找
    # 正确的版本走哪种交错。平时不换人；（文字，线程）表示在含这些字的一步之后，一有机会就换它。
    cues: tuple[tuple[str, str], ...] = ()


PLAYERS = {
    "01-run": Player("ring", ["stale-prev", "move-by-copy"]),
    "02-run": Player("racing_start", ["flag-for-once", "no-handshake"],
                     (("第一个进入", "线程甲"),)),
    "03-run": Player("one_by_one", ["unlock-before-wait", "while-to-if"]),
    "04-run": Player("busy_shutdown", ["no-exit-relay", "signal-if-empty"],
                     (("把 B 排进", "工作线程 1"), ("取出 A", "工作线程 2"), ("取出 B", "工作线程 2"),
                      ("放开", "工作线程 1"), ("睡下", "工作线程 2"))),
    "05-run": Player("overtake", ["no-cap", "marker-lost"],
                     (("把 S2 排进", "工作线程 1"), ("开始执行 S1", "主线程"))),
    "06-run-send": Player("send_twice", ["clear-pending-late"]),
    "06-run-work": Player("free_request", ["send-after-unlock"]),
    "07-run": Player("cancel_one", ["cancel-no-wake", "nested-locks"]),
}

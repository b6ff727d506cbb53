"""每个播放器放哪几次执行。名字以阶段的序号开头，也是时间线 SVG 的文件名。"""

from collections.abc import Sequence
from dataclasses import dataclass, field

DELAY = "写缓冲"


@dataclass(frozen=True)
class Good:
    """正确的代码的一次执行。"""

    scenario: str
    # 走哪种交错。平时不换人；（文字，线程）表示在含这些字的一步之后，一有机会就换它。
    # 线程写成 DELAY，表示让下一次写留在写缓冲里。
    cues: Sequence[tuple[str, str]] = ()
    # 关键的几步，按先后排列：（那一步里的文字，为什么）。
    notes: Sequence[tuple[str, str]] = ()
    title: str = "正确的版本"


@dataclass(frozen=True)
class Player:
    goods: list[Good]  # 第一个画成时间线
    bugs: list[str]  # tests/tools/bugs/ 里的名字；出错的交错由探索器去找
    # 计数器的上限，每次执行都得恰好用满它；改了上限的错误另外写。
    limits: dict[str, int] = field(default_factory=dict)
    bug_limits: dict[str, dict[str, int]] = field(default_factory=dict)


PLAYERS = {
    "01-run": Player(
        [
            Good(
                "ring",
                notes=[
                    (
                        "自成一环",
                        "空队列不是 NULL，而是指着自己的表头，所以第一次插入也不必特殊对待。",
                    ),
                    ("摘下 B", "只改了两个邻居。B 还指着 A 和 C，却已经没有人指着它。"),
                    (
                        "整队搬给",
                        "队首和队尾改指新表头，旧表头自成一环。队列再长，也只改这几个指针。",
                    ),
                    ("取出队首", "和单纯的摘下不同：A 指着自己，一看就知道它不在任何队列里。"),
                ],
            )
        ],
        ["stale-prev", "move-by-copy"],
    ),
    "02-run": Player(
        [
            Good(
                "racing_start",
                [("第一个进入", "start_and_count")],
                [
                    (
                        "等别人做完",
                        "初始化正做到一半。另一个线程既不能再做一遍，也不能先走，只能等。",
                    ),
                    ("等信号量", "线程创建了，却还没有运行过，所以主线程要等它们一个个报到。"),
                    ("uv_once 做完了", "两个工作线程都报了到，另一个线程这才可以往下走。"),
                ],
            )
        ],
        ["flag-for-once", "no-handshake"],
    ),
    "03-run": Player(
        [
            Good(
                "one_by_one",
                notes=[
                    (
                        "唤醒工作线程",
                        "idle_threads 不是 0，所以唤醒。锁还在主线程手里，被唤醒的线程得再等一等。",
                    ),
                    (
                        "执行完 A",
                        "这一阶段的工作线程拿着锁执行任务，这时谁也提交不了。下一章会改掉它。",
                    ),
                    (
                        "睡下",
                        "从看到队列是空的直到睡下，锁不离手，提交者插不进来，唤醒也就丢不了。",
                    ),
                ],
            )
        ],
        ["unlock-before-wait", "while-to-if"],
    ),
    "04-run": Player(
        [
            Good(
                "busy_shutdown",
                [
                    ("把 B 排进", "工作线程 1"),
                    ("取出 A", "工作线程 2"),
                    ("取出 B", "工作线程 2"),
                    ("放开", "工作线程 1"),
                    ("睡下", "工作线程 2"),
                ],
                [
                    (
                        "唤醒工作线程 2",
                        "队列里已经有 A，照样唤醒：该看的是有没有人闲着，而不是队列空不空。",
                    ),
                    (
                        "正要执行完 B",
                        "A 和 B 同时在两个线程手里，mutex 却没有人拿：任务是在锁外执行的。",
                    ),
                    ("把退出消息排进", "退出消息只有一条，也只唤醒一个线程。"),
                    (
                        "唤醒工作线程 2",
                        "队首是退出消息。它不取走，留给下一个线程看，临走前把那个线程叫醒。",
                    ),
                    ("看到 idle_threads 是 0", "没有人还在睡，接力到此为止。"),
                ],
            )
        ],
        ["no-exit-relay", "signal-if-empty"],
    ),
    "05-run": Player(
        [
            Good(
                "overtake",
                [("把 S2 排进", "工作线程 1"), ("开始执行 S1", "主线程")],
                [
                    ("把 S2 排进", "标记已经在 wq 里替慢队列排着队，所以不再排一次，也不唤醒谁。"),
                    (
                        "slow_io_work_running 从 0 改成 1",
                        "标记换出了 S1。两个线程的上限是 (2 + 1) / 2 = 1，名额用完了。",
                    ),
                    (
                        "看到 slow_io_work_running 是 1",
                        "又取到了标记，可是已经到了上限：S2 不能执行，标记只好回到队尾。",
                    ),
                    ("取出 A", "A 最晚提交，却超过了 S2。留出来的那个线程，就是给它的。"),
                    (
                        "看到 slow_io_work_running 是 1",
                        "wq 里只剩标记，名额又已用完：队列不空，却无事可做。",
                    ),
                    (
                        "睡下",
                        "它守着标记睡下，并不是丢了唤醒：工作线程 1 做完 S1，自己会回来取。",
                    ),
                    (
                        "slow_io_work_running 从 1 改成 0",
                        "名额还回来了。不必唤醒谁，它自己正拿着锁，接着就去取标记。",
                    ),
                ],
            )
        ],
        ["no-cap", "marker-lost"],
        {"slow_io_work_running": 1},
        {"no-cap": {"slow_io_work_running": 2}},
    ),
    "06-run-send": Player(
        [
            Good(
                "send_twice",
                notes=[
                    ("写 eventfd", "把 pending 从 0 改成 1 的那个发送者，负责叫醒循环。"),
                    (
                        "看到 H.pending 是 1",
                        "上一次通知还没有处理，这一次就合并进去，不再写描述符。",
                    ),
                    (
                        "H.pending 从 1 改成 0",
                        "先清 pending，后回调。此后再来的发送会重新叫醒循环，不会被抹掉。",
                    ),
                    (
                        "H.pending 从 0 改成 1",
                        "这不是发送：关闭句柄时把 pending 置成 1，以后的发送者就都直接返回。",
                    ),
                ],
            )
        ],
        ["clear-pending-late"],
    ),
    "06-run-buffer": Player(
        [
            Good(
                "store_and_send",
                [("写 eventfd", DELAY)],
                [
                    (
                        "留在写缓冲",
                        "它往下走了，内存里的 progress 却还是 0：release 不要求写立即落地。",
                    ),
                    ("落地了", "下一步的 atomic_fetch_or 是读—改—写，执行它之前，写缓冲必须排空。"),
                    (
                        "看到 H.pending 是 1",
                        "这时直接返回是安全的：回调还没有开始，progress 已经在内存里了。",
                    ),
                ],
            )
        ],
        ["relaxed-check", "load-then-store"],
    ),
    "06-run-work": Player(
        [
            Good(
                "free_request",
                notes=[
                    (
                        "loop.active_reqs 从 0 改成 1",
                        "有请求在途，循环就不会退出。只有循环线程碰这个计数，所以不用锁。",
                    ),
                    ("执行 A", "work_cb 在工作线程里执行，两把锁都不拿。"),
                    (
                        "调用 uv_async_send",
                        "通知在锁里发：一放开 wq_mutex，请求和循环就都可能被释放。",
                    ),
                    ("pending 是 1", "A 的通知还没有处理，B 的就合并进去，不再写描述符。"),
                    ("取出 A、B", "一次取走整个完成队列，回调就都可以在锁外进行。"),
                    ("A 的回调", "请求已经注销，线程池不会再碰它，回调可以放心地释放它。"),
                ],
            )
        ],
        ["send-after-unlock"],
    ),
    "07-run": Player(
        [
            Good(
                "cancel_one",
                title="取消抢先",
                notes=[
                    ("拿到 loop.wq_mutex", "两把锁都在手里，A 哪里也去不了。"),
                    ("A.node.next", "A 还连在 wq 里。只要 work 也没有变，就可以取消。"),
                    (
                        "uv__cancelled",
                        "换上哨兵。交付时凭它给出 UV_ECANCELED，再次取消时也凭它认出 A。",
                    ),
                    (
                        "调用 uv_async_send",
                        "循环只在收到通知时才看完成队列，所以自己也得通知自己。",
                    ),
                    ("看到 wq 是空的", "工作线程是为 A 醒的，却来晚了。它重新检查条件，接着睡。"),
                ],
            ),
            Good(
                "cancel_one",
                [("uv_cancel(A)", "工作线程 1"), ("执行 A", "循环线程")],
                [
                    (
                        "取出 A",
                        "工作线程先拿到了 mutex。A 一出队就自成一环，这就是“正在执行”的记号。",
                    ),
                    ("A.node.next", "取消来晚了：A 的节点自成一环，它已经不在任何队列里。"),
                    ("UV_EBUSY", "什么也没有改。A 会照常做完，在那之前不能释放它。"),
                    ("A 的回调", "不管谁抢先，回调都恰好有一次。这一次的 status 是 0。"),
                ],
                "工作线程抢先",
            ),
        ],
        ["cancel-no-wake", "nested-locks"],
    ),
    "12-run": Player(
        [
            Good(
                "signal_twice",
                [
                    ("处理函数返回", "循环线程"),
                    ("signal_lock 从 0 改成 1", "interrupt_twice"),
                ],
                [
                    ("进入处理函数", "循环线程被打断了，处理函数返回之前，它一步也不能走。"),
                    ("写 eventfd", "处理函数只记一笔，再唤醒循环；回调不在这里执行。"),
                    ("signal_lock 从 0 改成 1", "循环线程先屏蔽了信号才拿锁，第二个信号只好等着。"),
                    ("S 的回调", "回调在循环线程里、在锁外执行，所以可以关闭句柄。"),
                    ("进入处理函数", "锁放开了，屏蔽解除了，第二个信号这才进得来。"),
                ],
            )
        ],
        ["lock-unmasked"],
    ),
}

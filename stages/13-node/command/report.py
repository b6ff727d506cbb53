"""由一个目录里的记录，生成摘要、网页和 trace.json。"""
import struct
import sys
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Iterable, Iterator

from . import findings, layout, page, perfetto, terminal
from .analysis import Analysis
from .records import Pool, Unreadable
from .words import printable, say

OUTPUTS = ("index.html", "trace.json")


def what_was_missed(raw: Path, has_traces: bool) -> Iterator[str]:
    if not raw.is_dir():
        yield f"记录所在的 {printable(raw)} 不见了。"
    elif (raw / "unrecognised").exists():
        yield ("有一个线程池没有认出来，它的请求都没有记录。" "跟踪器认得 libuv 1.44 到 1.52 的线程池，每个进程一个。")
    elif has_traces:
        return
    elif (raw / "loaded").exists():
        yield (
            "没有记录到线程池：在能跟踪的进程里，它至今没有被用到。"
            "套接字、定时器、同步调用和 io_uring 都不经过它。\n"
            "完全静态链接的、换了用户的、清掉了 LD_PRELOAD 的进程跟踪不到。"
            "留在后台的进程还会继续记录，稍后可以用 uvpool report 再看。"
        )
    else:
        yield ("跟踪器没能进入这个程序，不知道它用没用线程池。它可能是完全静态链接的、setuid 的，" "或者用的不是同一种 libc。")


def load(raw: Path) -> tuple[list[Pool], list[str]]:
    """各个进程的记录，以及没能记录的东西。"""
    traces = sorted(raw.glob("*.trace"))
    pools, notes = [], list(what_was_missed(raw, bool(traces)))
    for path in traces:
        try:
            pools.append(Pool(path))
        except (Unreadable, OSError) as reason:
            notes.append(f"读不了 {printable(path.name)}，报告里没有这个进程：" f"{printable(str(reason))}。")
        except (struct.error, LookupError, OverflowError, ValueError):
            notes.append(f"读不了 {printable(path.name)}，报告里没有这个进程：内容损坏了。")
    return pools, notes


def severity(facts: Analysis) -> tuple[float, int]:
    return findings.is_crowded(facts) * facts.full + facts.capped, len(facts.pool)


def write(path: Path, pieces: Iterable[str]) -> bool:
    """只有主人能读；写完了才换掉旧的。"""
    try:
        with TemporaryDirectory(dir=path.parent / layout.RAW) as drafts:
            draft = Path(drafts, path.name)
            draft.touch(0o600)
            with draft.open("w", encoding="utf-8") as file:
                file.writelines(pieces)
            draft.replace(path)
    except OSError as error:
        say(f"uvpool：没能写出 {printable(path)}（{error.strerror}）。" "解决之后，可以用 uvpool report 重新生成。")
        return False
    return True


def make(folder: Path) -> bool:
    pools, notes = load(folder / layout.RAW)
    html, json = (folder / name for name in OUTPUTS)
    # trace.json 最费时，又用不着分析的结果，所以另开一个进程去写。
    exporter = get_context("fork").Process(
        target=lambda: sys.exit(not write(json, perfetto.document(pools)))
    )
    exporter.start()
    analyses = sorted(map(Analysis, pools), key=severity, reverse=True)
    say(terminal.summary(analyses, notes))
    has_page = write(html, page.document(analyses, notes))
    exporter.join()
    if exporter.exitcode and exporter.exitcode < 0:
        say(f"uvpool：没能写出 {printable(json)}，写它的进程被信号 {-exporter.exitcode} 结束了，" "也许是内存不够。")
    is_written = has_page and exporter.exitcode == 0
    if is_written and analyses:
        say(f"时间线：{printable(html)}；给 Perfetto 的：{printable(json)}")
    return is_written

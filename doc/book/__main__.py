"""命令的入口，由 doc/verbs.mk 在仓库的根目录调用。"""
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from . import (
    diagrams,
    faults,
    libuv,
    manuscript,
    players,
    prose,
    reference,
    search,
    snippets,
    stage,
    whole,
)
from .backlinks import Backlinks
from .site import Site

BOOK = Path("build/doc/html")


def build(scratch: Path) -> None:
    copy = libuv.open_copy()
    documents = manuscript.load([])
    with ThreadPoolExecutor() as pool:
        recorded = pool.submit(players.record, documents, scratch / "html/players")
        stages = stage.load(scratch)
        faults.exit_if_any()  # 缺少注释的定义没有页面，后面的步骤无从做起。
        diagrams.check()
        for document in documents:
            snippets.check(document, stages)
        backlinks = Backlinks(documents, stages)
        sources = [
            page
            for kind in (reference, whole)
            for page in kind.pages(list(stages.values()), backlinks)
        ]
        recorded.result()  # 正文要用到重画过的时间线。

    site = Site(scratch / "html", documents)
    text = prose.pages(stages, site, scratch / "prose")
    site.add([libuv.annotate(page, copy, stages) for page in text] + sources)
    search.write(site.folder / "search-data.js", text, stages.values(), backlinks)
    site.write()
    faults.exit_if_any()

    # 全部通过才换掉上一次的书。
    shutil.rmtree(BOOK, ignore_errors=True)
    site.folder.rename(BOOK)
    print(f"书已生成，用浏览器打开：{BOOK / 'index.html'}")


def refresh_snippets(scratch: Path, chosen: list[str]) -> None:
    documents = manuscript.load(chosen)
    stages = stage.load(scratch)
    for document in documents:
        document.rewrite(snippets.stale(document, stages))


def main(verb: str, *chosen: str) -> None:
    BOOK.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=BOOK.parent) as scratch:
        if verb == "doc":
            build(Path(scratch))
        elif verb == "snippets":
            refresh_snippets(Path(scratch), list(chosen))
        else:
            diagrams.update()
    faults.exit_if_any()


main(*sys.argv[1:])

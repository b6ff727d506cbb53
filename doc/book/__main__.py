"""命令的入口，由 doc/verbs.mk 在仓库的根目录调用。"""
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from . import diagrams, faults, libuv, manuscript, players, prose, reference, search, snippets
from . import stage, stage_pages, whole
from .backlinks import Backlinks
from .editions import Editions
from .manuscript import Document
from .page import Page
from .scope import Scope
from .site import Site
from .stage import Stage

BOOK = Path("build/doc/html")


def read_stages(documents: list[Document], scratch: Path) -> dict[str, Stage]:
    stages = stage.load(scratch)
    faults.exit_if_any()  # 缺少注释的定义没有页面，后面的步骤无从做起。
    diagrams.check()
    for document in documents:
        snippets.check(document, stages)
    return stages


def source_pages(editions: Editions, backlinks: Backlinks) -> list[Page]:
    return [
        *stage_pages.pages(editions.stages),
        *whole.pages(editions.stages, backlinks),
        *reference.pages(editions, backlinks),
    ]


def build(scratch: Path) -> None:
    copy = libuv.open_copy()
    site = Site(scratch / "html", manuscript.load([]))
    with ThreadPoolExecutor() as pool:
        recorded = pool.submit(players.record, site.documents, site.folder / "players")
        stages = read_stages(site.documents, scratch)
        scopes = [Scope(document, stages) for document in site.documents]
        editions, backlinks = Editions(list(stages.values())), Backlinks(scopes, stages)
        site.add(source_pages(editions, backlinks))
        recorded.result()  # 正文要用到重画过的时间线。

    text = [prose.page(scope, site) for scope in scopes]
    search.write(site.folder / "search-data.js", text, editions, backlinks)
    site.add(libuv.annotate(page, copy, stages) for page in text)
    site.write(editions.relocate)
    faults.exit_if_any()

    # 全部通过才换掉上一次的书。
    shutil.rmtree(BOOK, ignore_errors=True)
    site.folder.rename(BOOK)
    print(f"书已生成，用浏览器打开：{BOOK / 'index.html'}")


def rebuild(scratch: Path, chosen: list[str]) -> None:
    """在上一次的书里只重排这几篇。源码页和搜索的数据不更新。"""
    copy, documents = libuv.open_copy(), manuscript.load(chosen)
    stages = read_stages(documents, scratch)
    players.record(documents, BOOK / "players")
    site = Site(BOOK, manuscript.load([]))
    for document in documents:
        site.add([libuv.annotate(prose.page(Scope(document, stages), site), copy, stages)])
        print(f"已重排 {BOOK}{document.url}")
    site.write(Editions(list(stages.values())).relocate)


def refresh_snippets(scratch: Path, chosen: list[str]) -> None:
    documents = manuscript.load(chosen)
    stages = stage.load(scratch)
    for document in documents:
        document.rewrite(snippets.stale(document, stages))


def main(verb: str, *chosen: str) -> None:
    BOOK.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=BOOK.parent) as scratch:
        if verb == "diagrams":
            diagrams.update()
        elif verb == "snippets":
            refresh_snippets(Path(scratch), list(chosen))
        elif chosen and BOOK.exists():
            rebuild(Path(scratch), list(chosen))
        else:
            build(Path(scratch))
    faults.exit_if_any()


main(*sys.argv[1:])

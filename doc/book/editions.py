"""哪些阶段可以共用一个说明页。

一个文件多半会原样沿用许多个阶段，它的页面只在第一个阶段写一份。文件没变、它直接或间接
调用的函数却变了的，也另写一份：顺着调用点下去，读者看到的才总是这个阶段的代码。
"""
from . import uses
from .stage import Stage, Symbol


def address(url: str) -> str:
    """地址里阶段之后的部分。同一个定义在各个阶段里，这部分是相同的。"""
    return url.split("/", 2)[2]


def changed_symbols(stage: Stage, before: Stage) -> set[Symbol]:
    def is_rewritten(symbol: Symbol) -> bool:
        old = before.by_url.get(f"/{before.name}/{address(symbol.url)}")
        return old is None or before.code_of(old) != stage.code_of(symbol)

    changed = set(filter(is_rewritten, stage.definitions()))
    callees = [symbol for symbol in changed if symbol.kind == "function"]
    while callees:
        callers = set(uses.users_of(stage, callees.pop())) - changed
        changed |= callers
        callees += callers
    return changed


def unchanged_pages(stage: Stage, before: Stage) -> set[str]:
    kept = {
        name: file
        for name, file in stage.files.items()
        if name in before.files and before.files[name].path == file.path
    }
    pages = {f"{file.page}.html" for file in kept.values()}
    pages |= {address(s.url) for s in stage.structs() if s.file in kept}
    changed = changed_symbols(stage, before)
    pages -= {address(url).partition("#")[0] for url, s in stage.by_url.items() if s in changed}
    listings = {
        f"{file.page}_source.html" for file in kept.values() if f"{file.page}.html" in pages
    }
    return pages | listings


class Editions:
    def __init__(self, stages: list[Stage]) -> None:
        self.stages = stages
        self.homes: dict[str, str] = {}  # 不必再写的页面 → 代替它的那一页
        for before, stage in zip(stages, stages[1:]):
            for page in unchanged_pages(stage, before):
                self.homes[f"/{stage.name}/{page}"] = self.relocate(f"/{before.name}/{page}")

    def relocate(self, url: str) -> str:
        """这个地址上的内容实际在哪里。"""
        page, mark, anchor = url.partition("#")
        return self.homes.get(page, page) + mark + anchor

    def sharing(self, url: str) -> dict[Stage, str]:
        """共用这个地址的各个阶段，和它在其中原本的地址；内容写在别处的，得到空的结果。"""
        twins = {stage: f"/{stage.name}/{address(url)}" for stage in self.stages}
        return {stage: twin for stage, twin in twins.items() if self.relocate(twin) == url}

"""代码片段：文稿里的代码块必须和那个阶段的源码一字不差。"""
from pathlib import Path

from . import csource, faults
from .manuscript import Document, Fence, read_text
from .stage import Stage, Symbol


def program_of(fence: Fence) -> Path | None:
    """片段引的若是一个不属于任何阶段的程序（路径从仓库的根目录写起），就是它的路径。"""
    path = Path(fence.argument.partition(" ")[0])
    return path if fence.kind == "snippet" and len(path.parts) > 1 and path.is_file() else None


def program_pieces(program: Path, names: list[str], where: str) -> list[str]:
    """点了名的那些定义；没有点名，就是整个程序。"""
    text = read_text(program).rstrip()
    definitions = csource.definitions(text)
    if missing := [name for name in names if name not in definitions]:
        faults.report(where, f"{program} 里没有定义 {'、'.join(missing)}")
        return []
    return [definitions[name] for name in names] or [text]


def quoted(document: Document, fence: Fence, stages: dict[str, Stage]) -> list[Symbol]:
    """片段的注释点了名的那些定义。有一个找不到，就报告并返回空表。"""
    if fence.kind != "snippet" or program_of(fence):
        return []
    file, *names = fence.argument.split() or [""]
    folder, _, rest = file.partition("/")
    stage = stages.get(folder, stages[document.stage])
    file = rest if folder in stages else file
    symbols = [
        next((s for s in stage.named(name) if s.file == file and not s.owner), None)
        for name in names
    ]
    missing = [name for name, found in zip(names, symbols) if not found]
    if file not in stage.files:
        problem = f"{stage.name} 里没有文件 {file}"
    elif not names:
        problem = "snippet 在文件名之后还要写出定义的名字"
    elif missing:
        problem = f"{stage.name} 的 {file} 里没有定义 {'、'.join(missing)}"
    else:
        return [symbol for symbol in symbols if symbol]
    faults.report(document.at(fence.number), problem)
    return []


def stale(document: Document, stages: dict[str, Stage]) -> list[tuple[Fence, list[str]]]:
    """和源码不一致的片段，以及它们应有的内容。"""
    found = []
    for fence in document.fences:
        if program := program_of(fence):
            pieces = program_pieces(program, fence.argument.split()[1:], document.at(fence.number))
        else:
            pieces = [stages[s.stage].code_of(s) for s in quoted(document, fence, stages)]
        lines = "\n\n".join(dict.fromkeys(pieces)).split("\n")
        if pieces and lines != fence.lines:
            found.append((fence, lines))
    return found


def check(document: Document, stages: dict[str, Stage]) -> None:
    for fence, _ in stale(document, stages):
        faults.report(
            document.at(fence.number),
            f"片段 {fence.argument} 和源码不一致；运行 make snippets 更新它，再看看正文是否还对",
        )

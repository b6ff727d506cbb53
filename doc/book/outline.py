"""全书的提纲：有哪些文稿，按什么顺序读，每一篇讲的是哪个阶段。"""
from pathlib import Path

from tests.tools.overlay import stage_folders

PREFACE = Path("doc/preface.md")
CORE_STAGE = "07-cancel"
# 插在某一章后面的几页。里面的名字指的是那个阶段的定义。
INTERLUDES = {
    "01-queue": ["primer"],
    "04-worker": ["debugging"],
    CORE_STAGE: ["one-request", "memory-order", "libuv-threadpool", "libuv-async"],
}
# 参考页排在各章之后。这里没有列出的，按文件名排在最后。
REFERENCE = """challenges exercises trace explorer api libuv-map differences versions benchmarks faq
    glossary platforms changelog contributing""".split()
# 参考页讲的是最后一个阶段，只有这几页例外。
EARLIER = {"libuv-map": "10-runloop"}


def is_chapter(path: Path) -> bool:
    return path.parts[0] == "stages"


def stage_being_read(path: Path) -> str:
    """读这一篇的人读到了哪个阶段；前言和参考页不属于哪个阶段，得到空串。"""
    if is_chapter(path):
        return path.parent.name
    return next((stage for stage, pages in INTERLUDES.items() if path.stem in pages), "")


def stage_of(path: Path) -> str:
    """这一篇里的名字，到哪个阶段里去找。"""
    return stage_being_read(path) or EARLIER.get(path.stem, stage_folders()[-1].name)


def url_of(path: Path) -> str:
    if is_chapter(path):
        return f"/{path.parent.name}/index.html"
    return "/index.html" if path == PREFACE else f"/{path.stem}.html"


def manuscripts() -> list[Path]:
    order = [PREFACE]
    for folder in stage_folders():
        order.append(folder / "README.md")
        order += [Path(f"doc/{name}.md") for name in INTERLUDES.get(folder.name, [])]
    order += [Path(f"doc/{name}.md") for name in REFERENCE]
    order += sorted(Path("doc").glob("*.md"))
    return [path for path in dict.fromkeys(order) if path.exists()]

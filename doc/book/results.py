"""文稿里的 make break 和 make explore 给出的结构化结果。

生成书时不运行这些命令：make outputs 把结果存进 doc/stories/，一篇文稿一个文件，一条命令一行。
每一行是探索器写给 RESULT 的那个 JSON（带着它的版本），再加上命令。
"""
import json
from pathlib import Path
from typing import Any

from .manuscript import Document, read_text

Result = dict[str, Any]


def path_of(document: Document) -> Path:
    return Path(
        f"doc/stories/{document.stage if document.is_chapter else document.path.stem}.jsonl"
    )


def load(document: Document) -> dict[str, Result]:
    """命令 → 它的结果。"""
    path = path_of(document)
    entries = map(json.loads, read_text(path).splitlines() if path.exists() else [])
    return {entry.pop("command"): entry for entry in entries}


def save(document: Document, results: dict[str, Result]) -> None:
    path = path_of(document)
    path.unlink(missing_ok=True)
    if results:
        entries = ({"command": command, **result} for command, result in results.items())
        path.parent.mkdir(exist_ok=True)
        path.write_text("".join(json.dumps(e, ensure_ascii=False) + "\n" for e in entries), "utf-8")
    print(f"{path}: 已更新")

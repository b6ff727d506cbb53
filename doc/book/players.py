"""播放器：文稿里一行 player 注释，加上紧跟着的时间线，在书里换成 theme/player.js 画的播放器。"""
import subprocess
import sys
from pathlib import Path

from .manuscript import DIRECTIVE, Document, Line


def named_by(text: str) -> str:
    """这一行要的是哪个播放器；不是 player 注释就是空串。"""
    found = DIRECTIVE.match(text)
    return found[2] if found and found[1] == "player" else ""


def record(documents: list[Document], folder: Path) -> None:
    """录下文稿用到的播放器，放进 folder；过期的时间线也随之重画。"""
    names = [
        name
        for document in documents
        for block in document.blocks
        if isinstance(block, Line) and (name := named_by(block.text))
    ]
    if not names:
        return
    folder.mkdir(parents=True)
    command = [sys.executable, "-B", "-m", "doc.book.player.record", str(folder), *names]
    if subprocess.run(command).returncode != 0:
        sys.exit("播放器没有录成，原因见上。")


def figure(name: str, timeline: str) -> str:
    """数据只由用到它的这一页加载。没有脚本的浏览器看到的是时间线。"""
    return (
        f'<figure class="player" id="player-{name}"><noscript>{timeline}</noscript>'
        f'<script defer src="/players/{name}.js"></script></figure>'
    )

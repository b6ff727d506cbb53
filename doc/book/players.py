"""播放器在文稿里的位置。录制由 player/ 来做，画面由 theme/player*.js 来画。"""
import subprocess
import sys
from pathlib import Path

from .manuscript import Document


def record(documents: list[Document], folder: Path) -> None:
    """录下文稿用到的播放器和挑战，放进 folder；过期的时间线也随之重画。"""
    names = [name for d in documents for name in d.arguments_of("player", "challenge")]
    if not names:
        return
    folder.mkdir(parents=True, exist_ok=True)
    command = [sys.executable, "-B", "-m", "doc.book.player.record", str(folder)]
    if subprocess.run([*command, *dict.fromkeys(names)]).returncode != 0:
        sys.exit("播放器没有录成，原因见上。")


def figure(name: str, timeline: str) -> str:
    """数据只由用到它的这一页加载。没有脚本的浏览器看到的是时间线。"""
    return (
        f'<figure class="player watch" id="player-{name}"><noscript>{timeline}</noscript>'
        f'<script defer src="/players/{name}.js"></script></figure>'
    )

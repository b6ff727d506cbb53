"""运行 Doxygen，取出它生成的页面正文。"""
import re
import shutil
import subprocess
import sys
from pathlib import Path

from tests.tools import overlay
from . import faults
from .manuscript import read_text

HANZI, PUNCTUATION = "[一-鿿]", "[、-〿！-～“”‘’…—]"
STRAY_SPACE = re.compile(
    rf"(?<={HANZI})[ \n]+(?={HANZI})|(?<={PUNCTUATION})[ \n]+"
    rf"|(?<![ \n])[ \n]+(?={PUNCTUATION})"
)


def rejoin(text: str) -> str:
    """Doxygen 把注释里的换行变成空格；汉字之间和全角标点的两边不该有它。"""
    return STRAY_SPACE.sub("", text)


def run(folder: Path, inputs: dict[str, str], origins: dict[str, Path]) -> None:
    """在 folder 里处理 inputs（文件名 → 内容）。警告记在 origins 里的原文件名下。"""
    overlay.write_layer(folder / "src", inputs)
    shutil.copy("doc/Doxyfile", folder)
    shutil.copy("doc/theme/layout.xml", folder)
    done = subprocess.run(["doxygen"], cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode != 0:
        sys.exit(f"Doxygen 运行失败：\n{done.stderr}")

    prefix = f"{folder.resolve()}/src/"
    log = read_text(folder / "warnings.txt").replace(prefix, "")
    for warning in re.findall(r"^\S.*(?:\n[ \t].*)*", log, re.M):
        name, _, rest = warning.partition(":")
        line, _, message = rest.partition(":")
        faults.report(f"{origins.get(name, name)}:{line}", message.strip())


def contents(page: Path) -> str:
    return (
        read_text(page)
        .partition('<div class="contents">')[2]
        .rpartition("</div><!-- contents -->")[0]
    )

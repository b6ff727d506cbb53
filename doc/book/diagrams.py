"""图：由 .dot 生成 SVG，检查两者是否一致，把 SVG 放进页面。

不同版本的 graphviz 画出的 SVG 不一样，所以不比较图，而是在 SVG 里记下源文件的散列值。
"""
import re
import subprocess
import sys
from hashlib import sha256
from pathlib import Path

from . import csource, faults, shapes
from .manuscript import read_text


def sources() -> list[Path]:
    return sorted(Path("diagrams").glob("*.dot"))


def expanded(source: Path) -> str:
    try:
        return shapes.expand(read_text(source))
    except KeyError as kind:
        sys.exit(f"{source}: 不认识 {kind}；可用的有 {'、'.join([*shapes.KINDS, *shapes.ARROWS])}")


def stamp(source: Path) -> str:
    digest = sha256(expanded(source).encode()).hexdigest()
    return f"<!-- source sha256 {digest} -->\n"


def is_fresh(source: Path) -> bool:
    svg = source.with_suffix(".svg")
    return svg.exists() and stamp(source) in read_text(svg)


def draw(source: Path) -> str:
    done = subprocess.run(
        ["dot", "-Tsvg"], input=expanded(source), capture_output=True, text=True, errors="replace"
    )
    if done.returncode != 0 or "<svg" not in done.stdout:
        faults.report(source, f"dot 画不出这张图：{done.stderr.strip()}")
        return ""
    return shapes.draw_icons(done.stdout)


def update() -> None:
    for source in sources():
        if not is_fresh(source) and (svg := draw(source)):
            source.with_suffix(".svg").write_text(svg + stamp(source), "utf-8")
            print(f"已生成 {source.with_suffix('.svg')}")


def check() -> None:
    for source in sources():
        if not is_fresh(source) and draw(source):
            faults.report(source, "它的 SVG 不存在或已过期；运行 make diagrams")


def inline(path: Path, link: csource.Linker) -> str:
    """dot 画的 SVG 直接嵌进页面：文字用书的字体，带下划线的名字还能点。"""

    def label(name: re.Match[str]) -> str:
        url = link(name[0], "") if "_" in name[0] else None
        return f'<a href="{url}">{name[0]}</a>' if url else name[0]

    svg = "<svg" + read_text(path).partition("<svg")[2]
    svg = re.sub(r'<!--.*?-->|<title>.*?</title>|(?<=<g) id="[^"]*"', "", svg, flags=re.S)
    svg = re.sub(rf"{csource.NAME}(?=[^<>]*</text>)", label, svg)
    return re.sub(r'<svg width="(\d+)pt" height="\d+pt"', r'<svg style="--width:\1px"', svg)

"""全书的图共用的画法：同一样东西，处处是同样的形状和颜色。

.dot 文件里只写“这是什么”，这里把它展开成 graphviz 的属性。写法见 doc/contributing.md；
播放器和故事用的同一套颜色在 theme/book.css 的开头。
"""
import re
from html import escape

SANS, MONO = "Noto Sans CJK SC,sans-serif", "DejaVu Sans Mono,Menlo,Consolas,monospace"
INK, FAINT, NOTE = "#25231f", "#6b665c", "#a8431b"
# 种类 → 线条、底色、文字的颜色，和 graphviz 的 style。圆角的是线程和它做的事，方角的是数据。
KINDS = {
    "step": ("#8a8477", "#faf8f3", INK, "rounded,filled"),
    "loop": ("#17608f", "#e3f0f9", "#17608f", "rounded,filled"),
    "worker": ("#2c7233", "#e4f3e1", "#2c7233", "rounded,filled"),
    "other": ("#8d3a94", "#f5e8f6", "#8d3a94", "rounded,filled"),
    "lock": ("#b08a00", "#fff9de", "#7d6200", "rounded,filled,dashed"),
    "queue": ("#8a8477", "#ebe6da", INK, "filled"),
    "task": (INK, "#ffffff", INK, "filled"),
    "slow": ("#b8500f", "#fde7d6", "#b8500f", "filled"),
    "marker": ("#b8500f", "#b8500f", "#ffffff", "rounded,filled"),
    "exit": (INK, INK, "#ffffff", "filled"),
    "kernel": ("#56616e", "#e6eaef", "#39424d", "filled"),
    "bad": ("#b3261e", "#fbe6e3", "#b3261e", "rounded,filled"),
    "gone": ("#a9a396", "#ffffff", FAINT, "rounded,dashed"),
    "group": ("#d5cfc0", "#ffffff", FAINT, "rounded"),
    "plain": ("none", "none", INK, "solid"),
    "note": ("none", "none", NOTE, "solid"),
}
ARROWS = {
    "wake": 'style=dashed color="#17608f" fontcolor="#17608f" arrowhead=vee arrowtail=vee',
    "point": f'style=dotted penwidth=1.6 color="{NOTE}" fontcolor="{NOTE}" dir=none',
    "wrong": 'color="#b3261e" fontcolor="#b3261e"',
}
# 图标先用一个字占位，dot 排好版之后再换成线条。
ICONS = {
    "lock": ("㊀", "M0-5.5h9v7H0zM2-5.5v-2.5a2.5 2.5 0 0 1 5 0v2.5M4.5-3v2"),
    "thread": ("㊁", "M6-12q5 2.4 0 4.7t0 4.7t0 4.7"),
}
DEFAULTS = f"""
  graph [fontname="{SANS}" fontsize=13 bgcolor=white pad=0.15 nodesep=0.4 ranksep=0.4
         outputorder=nodesfirst]
  node [fontname="{SANS}" margin="0.14,0.06" height=0.1 width=0.1 class=step]
  edge [fontname="{SANS}" fontsize=12 color="{FAINT}" fontcolor="{INK}" penwidth=1.3 arrowsize=0.75]
"""


def table(rows: str, padding: int, frame: str = 'border="0"') -> str:
    return f'<table cellborder="0" cellspacing="0" cellpadding="{padding}" {frame}>{rows}</table>'


def line(text: str, is_small: bool) -> str:
    """一行字。全是西文的当作代码；以 lock: 或 thread: 开头的带图标。"""
    kind, _, rest = text.partition(":")
    icon, text = (ICONS[kind][0], rest) if kind in ICONS else ("", text)
    color = FAINT if is_small else ""
    if kind == "lock":
        color = KINDS["lock"][2]
    size, face = 12 if is_small else 14, SANS
    if text.isascii():
        size, face = size - 1, MONO
    font = f'<font point-size="{size}" face="{face}"' + (f' color="{color}">' if color else ">")
    html = f"{font}{escape(text)}</font>"
    if icon:
        html = table(
            f'<tr><td align="right" width="16">{font}{icon}</font></td>'
            f'<td align="left">{html}</td></tr>',
            0,
        )
    return f"<tr><td>{html}</td></tr>"


def card(text: str, padding: int = 1) -> str:
    """第一行是标题，其余是小字。"""
    return table(
        "".join(
            line(row.strip() or " ", number > 0) for number, row in enumerate(text.split("\\n"))
        ),
        padding,
    )


def item(text: str) -> str:
    kind, _, name = text.strip().rpartition(":")
    stroke, fill, ink, style = KINDS[kind or "task"]
    corners = 'style="rounded"' if "rounded" in style else ""
    return table(
        f'<tr><td width="28" height="26"><font color="{ink}" point-size="13">'
        f"{escape(name) or ' '}</font></td></tr>",
        3,
        f'border="1" color="{stroke}" bgcolor="{fill}" {corners}',
    )


def queue(text: str) -> str:
    """一条托盘：左边是名字，往右从队首排到队尾。各格的端口是 p0、p1……"""
    name, *items = text.split("|")
    cells = "".join(
        f'<td port="p{number}">{html}</td>'
        for number, html in enumerate([card(name), *map(item, items)])
    )
    stroke, fill, _, _ = KINDS["queue"]
    tray = table(f"<tr>{cells}</tr>", 4, f'border="1" color="{stroke}" bgcolor="{fill}"')
    return f'shape=plain style=solid fontcolor="{INK}" label=<{tray}>'


def attributes(kind: str) -> str:
    if kind in ARROWS:
        return ARROWS[kind]
    stroke, fill, ink, style = KINDS[kind]
    return (
        f'shape={"box3d" if kind == "kernel" else "box"} style="{style}" penwidth=1.4 '
        f'color="{stroke}" fillcolor="{fill}" fontcolor="{ink}" '
        f'fontsize={13 if fill == "none" else 14}'
    )


def expand(source: str) -> str:
    """不认识的种类会引起 KeyError。"""
    defaults = DEFAULTS.replace("\n", " ")  # 不多占行，dot 报告的行号才对得上。
    source = source.replace("digraph {", "digraph {" + defaults, 1)
    source = re.sub(r'\bclass="?(\w+)"?', lambda m: attributes(m[1]), source)
    source = re.sub(r'\btext="([^"]*)"', lambda m: f"label=<{card(m[1])}>", source)
    source = re.sub(r'\btitle="([^"]*)"', lambda m: f"labelloc=t label=<{card(m[1], 7)}>", source)
    return re.sub(r'\bqueue="([^"]*)"', lambda m: queue(m[1]), source)


def draw_icons(svg: str) -> str:
    for glyph, path in ICONS.values():
        svg = re.sub(
            rf'<text [^>]*? x="(\S+)" y="(\S+)"[^>]* fill="(\S+)">{glyph}</text>',
            rf'<path transform="translate(\1 \2)" d="{path}" fill="none" stroke="\3" '
            r'stroke-width="1.4" stroke-linecap="round"/>',
            svg,
        )
    return svg

"""把比值画成横条图。横轴是对数的，条从 1 出发：向右是比 libuv 快，向左是比它慢。"""
from dataclasses import dataclass
from html import escape
from math import ceil, floor, log10

WIDTH, LEFT, RIGHT, TOP = 440, 116, 36, 76  # 窄一些，在手机上才看得清。
BAR, GAP = 13, 9
COLOURS = ["#afb8c1", "#0969da", "#1a7f37", "#8250df"]


def rounded(value: float) -> str:
    for least, decimals in [(100, 0), (10, 1), (0.1, 2)]:
        if value >= least:
            return f"{value:.{decimals}f}"
    return f"{value:.3f}"


@dataclass
class Ratio:
    middle: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{rounded(self.middle)}（{rounded(self.low)}～{rounded(self.high)}）"


def text(x: float, y: float, words: str, anchor: str = "start", size: int = 13) -> str:
    return (
        f'<text x="{x:.1f}" y="{y}" text-anchor="{anchor}" font-size="{size}">'
        f"{escape(words)}</text>"
    )


def box(x1: float, x2: float, y: float, height: float, colour: str) -> str:
    return (
        f'<rect x="{min(x1, x2):.1f}" y="{y}" width="{abs(x2 - x1):.1f}" '
        f'height="{height}" fill="{colour}"/>'
    )


def draw(title: str, series: list[str], rows: dict[str, dict[str, Ratio]]) -> str:
    ratios = [ratio for row in rows.values() for ratio in row.values()]
    least = log10(min(0.5, *(ratio.low for ratio in ratios)))
    most = log10(max(2, *(ratio.high for ratio in ratios)))
    colours = dict(zip(series, COLOURS))
    height = TOP + BAR * len(ratios) + GAP * (len(rows) + 1)

    def x(value: float) -> float:
        return LEFT + (WIDTH - LEFT - RIGHT) * (log10(value) - least) / (most - least)

    parts = [box(0, WIDTH, 0, height, "white"), text(WIDTH / 2, 20, title, "middle")]
    for i, (name, colour) in enumerate(colours.items()):
        left = LEFT + 100 * i
        parts += [box(left, left + BAR, 31, BAR, colour), text(left + BAR + 5, 42, name)]
    for tick in (10**power for power in range(ceil(least), floor(most) + 1)):
        parts += [
            box(x(tick) - 0.5, x(tick) + 0.5, TOP - 6, height - TOP, "#d0d7de"),
            text(x(tick), TOP - 11, f"{tick:g}", "middle"),
        ]
    y = TOP
    for label, row in rows.items():
        parts.append(text(LEFT - 10, y + BAR * len(row) / 2 + 4, label, "end"))
        for name, ratio in row.items():
            parts += [
                box(x(1), x(ratio.middle), y, BAR - 1, colours[name]),
                box(x(ratio.low), x(ratio.high), y + BAR / 2 - 1, 1, "#1f2328"),
                text(x(max(1, ratio.high)) + 5, y + BAR - 3, rounded(ratio.middle), size=12),
            ]
            y += BAR
        y += GAP
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
            f'viewBox="0 0 {WIDTH} {height}" '
            'font-family="Noto Sans CJK SC,sans-serif" fill="#1f2328">',
            *parts,
            "</svg>\n",
        ]
    )

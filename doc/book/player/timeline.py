"""把一次执行画成静态的时间线：一个线程一列，时间从上往下走。给放不了播放器的地方看。"""

from html import escape

from tests.tools.terminal import width
from .frames import Frame

COLOURS = ["#17608f", "#2c7233", "#8d3a94", "#0b7a85"]
ROW, LANE, MARGIN, HALF_EM = 22, 110, 64, 7


def state_of(frame: Frame) -> str:
    if "ring" in frame:
        return "，".join(
            f"{node} → {pointers['next']}"
            for node, pointers in frame["ring"].items()
            if pointers["next"]
        )
    return "，".join(f"{name} = [{', '.join(nodes)}]" for name, nodes in frame["queues"].items())


def text(x: int, y: int, words: str, attributes: str) -> str:
    return f'<text x="{x}" y="{y + 4}" stroke="#fff" {attributes}>{escape(words)}</text>'


def draw(threads: list[str], frames: list[Frame]) -> str:
    frames = frames[:-1]  # 结局不是哪个线程的一步。
    lanes = [MARGIN + LANE * thread for thread in range(len(threads))]
    side = max(lanes[f["thread"]] + HALF_EM * width(f["caption"]) for f in frames[1:]) + 36
    side = max(side, lanes[-1] + LANE)
    right = side + HALF_EM * max(width(state_of(frame)) for frame in frames) + 12
    bottom = ROW * (len(frames) + 1)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{right}" height="{bottom}" '
        'font-family="Noto Sans CJK SC, PingFang SC, sans-serif" font-size="13" '
        'stroke-width="4" paint-order="stroke">',
        '<rect width="100%" height="100%" fill="#fff"/>',
    ]
    for name, x, colour in zip(threads, lanes, COLOURS):
        parts += [
            text(x - 6, ROW - 4, name, f'fill="{colour}" font-weight="bold"'),
            f'<path d="M{x} {ROW + 8}V{bottom - 8}h1V{ROW + 8}" fill="{colour}40"/>',
        ]
    for number, (before, frame) in enumerate(zip(frames, frames[1:]), 1):
        x, y, colour = lanes[frame["thread"]], ROW * (number + 1), COLOURS[frame["thread"]]
        label = f"★ {number}" if "note" in frame else str(number)
        parts += [
            text(40, y, label, 'fill="#6b665c" text-anchor="end"'),
            f'<circle cx="{x}" cy="{y}" r="4" fill="{colour}"/>',
            text(x + 12, y, frame["caption"], f'fill="{colour}"'),
        ]
        if state_of(frame) != state_of(before):
            parts.append(text(side, y, state_of(frame), 'fill="#6b665c"'))
    return "\n".join([*parts, "</svg>\n"])

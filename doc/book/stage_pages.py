"""每个阶段的两张总览：它由哪些文件叠成，它改了什么。"""
from html import escape
from typing import Iterator

from . import blocks, lookup, tables
from .page import Page
from .stage import Stage


def groups(stage: Stage, before: Stage | None) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {"新增": [], "替换": [], "沿用": []}
    for name, file in stage.files.items():
        if before is None or name not in before.files:
            found["新增"].append(name)
        elif before.files[name].path != file.path:
            found["替换"].append(name)
        else:
            found["沿用"].append(name)
    return found


def source_list(stage: Stage, before: Stage | None) -> Page:
    html = ""
    for group, files in groups(stage, before).items():
        rows = "".join(
            f'<tr><td><a href="{stage.source_url(name)}"><code>{name}</code></a></td>'
            f"<td>{escape(stage.files[name].brief)}</td></tr>"
            for name in files
        )
        if rows:
            html += f'<h2 id="{group}" class="section">{group}的文件</h2><table>{rows}</table>'
    title = f"第 {stage.number} 阶段的源码"
    return Page(f"/{stage.name}/sources.html", title, tables.fit(html), stage.name)


def highlighted(stage: Stage | None, name: str) -> str:
    if stage is None or name not in stage.files:
        return ""
    return lookup.highlight(stage, name, stage.files[name].text.rstrip("\n"))


def diff(stage: Stage, before: Stage | None) -> Page:
    html = f"<p>和 <code>make stage-{stage.number} diff</code> 一样，这里不含演示。</p>"
    for group in "替换", "新增":
        for name in groups(stage, before)[group]:
            if not name.startswith("demo"):
                changes = blocks.changes(highlighted(before, name), highlighted(stage, name))
                html += f'<h2 id="{name}" class="section">{name}（{group}）</h2>'
                html += blocks.figure(changes, "diff")
    return Page(f"/{stage.name}/diff.html", f"第 {stage.number} 阶段的改动", html, stage.name)


def pages(stages: list[Stage]) -> Iterator[Page]:
    for before, stage in zip([None, *stages], stages):
        yield source_list(stage, before)
        yield diff(stage, before)

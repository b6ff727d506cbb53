"""每个阶段的源码页：Doxygen 生成的说明，加上完整的源码、文件清单和这一阶段的改动。"""
import re
from html import escape
from typing import Iterator

from . import blocks, csource, doxygen, names
from .backlinks import Backlinks
from .site import Page
from .stage import Stage, Symbol

MEMBER = re.compile(
    r'<a id="(\w+)" name="\1"></a>\s*<h2 class="memtitle">.*?</h2>\s*'
    r'<div class="memitem">\s*<div class="memproto">(.*?)</div>'
    r'(<div class="memdoc">.*?)((?:<p class="definition">.*?)?</div>\s*</div>)',
    re.S,
)
# 成员一览表和页内目录重复；只留下结构体的，因为它们的说明在别的页面上。
SUMMARY = re.compile(r'<table class="memberdecls">' r"(?:(?!nested-classes).)*?</table>", re.S)
# 和页框重复的链接。
REDUNDANT = re.compile(r'<p class="definition">[^\n]*中定义\.</p>|<a href="[^"]*">更多[^<]*</a>')

Users = dict[Symbol, list[Symbol]]


def highlight(stage: Stage, file: str, code: str) -> str:
    return csource.highlight(code, names.code_linker(stage, file, code))


def definition(stage: Stage, symbol: Symbol, caption: str = "") -> str:
    code = blocks.plain_comments(stage.code_of(symbol))
    return blocks.figure(blocks.rows(highlight(stage, symbol.file, code)), caption=caption)


def listing(stage: Stage, name: str) -> str:
    """完整的源码。不用 Doxygen 的那一份：它漏掉头文件里的内联函数，也分不清同名的变量和结构体。"""

    def include(header: re.Match[str]) -> str:
        return (
            f'<a href="{stage.source_url(header[0])}">{header[0]}</a>'
            if header[0] in stage.files
            else header[0]
        )

    html = highlight(stage, name, stage.files[name].text.rstrip("\n"))
    return blocks.listing(re.sub(r"(?<=#include &lt;)[^&]*", include, html))


def users_of(symbol: Symbol, users: Users) -> str:
    links = "、".join(f'<a href="{user.url}">{user.name}</a>' for user in users[symbol])
    return links and f'<p class="users">用到它的有 {links}。</p>'


def constants(stage: Stage, enum: Symbol, users: Users) -> str:
    """Doxygen 不列出由宏造出的常量，所以这张表自己来做。"""
    rows = "".join(
        f'<dt id="{s.url.partition("#")[2]}">{s.name}</dt>'
        f"<dd>{escape(s.brief)}{users_of(s, users)}</dd>"
        for s in stage.definitions()
        if s.kind == "enumvalue" and (s.file, s.line) == (enum.file, enum.line)
    )
    return f'<dl class="constants">{rows}</dl>'


def reword(note: str) -> str:
    """Doxygen 的译文夹着半角标点。"""
    return re.sub(r"在文件 (.*?) 行定义\.", r"定义在 \1 行。", note)


def doxygen_page(stage: Stage, name: str, backlinks: Backlinks) -> str:
    """给每个定义配上完整的代码、用到它的地方，和回到正文的链接。"""
    users = backlinks.users[stage.name]

    def member(match: re.Match[str]) -> str:
        anchor, prototype, description, note = match.groups()
        symbol = stage.by_url[f"/{stage.name}/{name}.html#{anchor}"]
        code, table = definition(stage, symbol), ""
        if symbol.is_field:
            code = f'<div class="memproto">{prototype.replace(symbol.owner + "::", "")}</div>'
        elif symbol.kind == "enum":
            description = description.partition('<table class="fieldtable">')[0]
            table = constants(stage, symbol, users)
        elif last := re.search(r"\\\n.*/\*\*< (.*) \*/$", stage.code_of(symbol)):
            # 宏里最后一个字段的注释，Doxygen 会把它接到宏自己的说明后面。
            description = description.replace(doxygen.rejoin(last[1]), "")
        return (
            f'<h3 id="{anchor}" class="section member">{symbol.name}</h3>'
            f'<div class="memitem">{backlinks.html(symbol)}'
            f"{description}{code}{users_of(symbol, users)}{table}{reword(note)}"
        )

    html = doxygen.rejoin(doxygen.contents(stage.folder / f"html/{name}.html"))
    return MEMBER.sub(member, SUMMARY.sub("", REDUNDANT.sub("", html)))


def doxygen_pages(stage: Stage, backlinks: Backlinks) -> Iterator[Page]:
    for name, file in stage.files.items():
        about = f"/{stage.name}/{file.page}.html"
        source = stage.source_url(name)
        views = (
            f'<p class="views">{file.path}　<a href="{about}">说明</a>'
            f'　<a href="{source}">完整源码</a></p>'
        )
        for url, html in (
            (about, doxygen_page(stage, file.page, backlinks)),
            (source, listing(stage, name)),
        ):
            yield Page(url, name, views + html, str(file.path), "reference")
    for url, symbol in stage.by_url.items():
        page = url.rpartition("/")[2].removesuffix(".html")
        if "#" not in url and (stage.folder / f"html/{page}.html").exists():
            html = re.sub(
                '<p class="definition">.*?</p>',
                lambda note: definition(stage, symbol) + reword(note[0]),
                doxygen_page(stage, page, backlinks),
                count=1,
            )
            yield Page(
                url,
                f"{symbol.kind} {symbol.name}",
                backlinks.html(symbol) + html,
                str(stage.files[symbol.file].path),
                "reference",
            )


def groups(stage: Stage, before: Stage | None) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {"新增": [], "替换": [], "沿用": []}
    for name, file in stage.files.items():
        old = before.files.get(name) if before else None
        found["新增" if not old else "沿用" if old.path == file.path else "替换"].append(name)
    return found


def source_list(stage: Stage, before: Stage | None) -> Page:
    html = ""
    for group, files in groups(stage, before).items():
        rows = "".join(
            f'<tr><td><a href="{stage.source_url(name)}"><code>{name}</code>'
            f"</a></td><td>{escape(stage.files[name].brief)}</td></tr>"
            for name in files
        )
        if rows:
            html += (
                f'<h2 id="{group}" class="section">{group}的文件</h2>'
                f'<table class="files">{rows}</table>'
            )
    return Page(
        f"/{stage.name}/sources.html", f"第 {stage.number} 阶段的源码", html, stage.name, "reference"
    )


def file_diff(stage: Stage, before: Stage | None, name: str) -> str:
    old, new = (
        highlight(side, name, side.files[name].text.rstrip("\n"))
        if side and name in side.files
        else ""
        for side in (before, stage)
    )
    return blocks.figure(blocks.changes(old, new), "diff")


def diff(stage: Stage, before: Stage | None) -> Page:
    html = f"<p>和 <code>make stage-{stage.number} diff</code> 一样，" "这里不含演示。</p>"
    for group in "替换", "新增":
        for name in groups(stage, before)[group]:
            if not name.startswith("demo"):
                html += (
                    f'<h2 id="{name}" class="section">{name}（{group}）'
                    f"</h2>{file_diff(stage, before, name)}"
                )
    return Page(
        f"/{stage.name}/diff.html", f"第 {stage.number} 阶段的改动", html, stage.name, "reference"
    )


def pages(stages: list[Stage], backlinks: Backlinks) -> Iterator[Page]:
    for before, stage in zip([None, *stages], stages):
        yield source_list(stage, before)
        yield diff(stage, before)
        yield from doxygen_pages(stage, backlinks)

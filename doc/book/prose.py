"""把文稿变成 HTML。

段落、列表、表格和引用交给 Doxygen。它在中文里处理不好的（粗体、自动链接、锚点），
或者会当成命令的（@、\\、%），先在这里做成 HTML，留一个占位符，事后再换回来。
"""
import re
from html import escape, unescape
from os.path import normpath
from pathlib import Path
from urllib.parse import quote, unquote

from . import blocks, csource, diagrams, doxygen, faults, names, players, snippets, stories
from .manuscript import Document, Fence, Heading, Line
from .site import Page, Site, link
from .stage import Stage

CODE = r"(?P<ticks>`+)(?P<code>.+?)(?P=ticks)(?!`)"
INLINE = re.compile(
    rf"{CODE}|\\(?P<escaped>[!-/:-@\[-`{{-~])"
    r"|\[(?P<label>(?:`[^`]*`|[^\[\]`])*)\]\((?P<target>[^()\s]+)\)"
    r"|<(?P<address>https?://[^>\s]+)>"
    r"|\*\*(?P<strong>.+?)\*\*|\*(?P<em>[^\s*`](?:[^*`]*[^\s*`])?)\*"
    r"|(?P<html><!--.*?-->|</?(?:br|kbd|sub|sup) ?/?>|&#?\w+;)"
    r"|--+|::|https?:|[\\@%#<>&$\"'~_*`{}\[\]]"
)
MARKER = re.compile(r" *(?:> ?)*(?:[-*+] +|(\d+)\. +)?")
SLOT = re.compile("\ue000(\\d+)\ue001")


class Chapter:
    """一篇文稿（一章或一个参考页）的排版过程。"""

    def __init__(self, document: Document, stages: dict[str, Stage], site: Site) -> None:
        self.document, self.stages, self.site = document, stages, site
        self.scope = names.Scope(document, stages)
        self.slots: list[str] = []
        self.where = ""
        self.player = ""  # 刚读到的 player 注释，还在等它的时间线

    def to_markdown(self) -> str:
        lines = []
        for block in self.document.blocks[1:]:
            self.where = self.document.at(block.number)
            if isinstance(block, Heading):
                lines.append(self._block("", self._heading(block)))
            elif isinstance(block, Fence):
                lines.append(self._block(block.indent, self._fence(block)))
            else:
                lines.append(self._line(block))
        return "\n".join(lines) + "\n"

    def to_page(self, html: str) -> Page:
        html = re.sub("<p[^>]*>\\s*\ue002(.*?)\\s*</p>", r"\1", html)
        html = self._restore(html.replace("\ue002", ""))
        html = re.sub(r"<li>(\s*<p[^>]*>)?<!--(\d+)-->", r'<li value="\2">\1', html)
        return Page(self.document.url, self.document.title, html, str(self.document.path))

    def _keep(self, html: str) -> str:
        self.slots.append(html)
        return f"\ue000{len(self.slots) - 1}\ue001"

    def _restore(self, text: str) -> str:
        return SLOT.sub(lambda slot: self.slots[int(slot[1])], text)

    def _block(self, indent: str, html: str) -> str:
        """自成一段的 HTML。\\ue002 表示事后要去掉 Doxygen 套在外面的 <p>。"""
        return f"\n{indent}\ue002{self._keep(html)}\n"

    def _line(self, line: Line) -> str:
        text = line.text.lstrip()
        indent = line.text.removesuffix(text)
        image = re.fullmatch(r"!\[(.*)\]\((\S+)\)", text)
        if self.player and text:
            return self._block(indent, self._player(image))
        if name := players.named_by(text):
            self.player = name
            return ""
        if image:
            return self._block(indent, self._figure(image[1], image[2]))
        # 折叠块的标签和独占一行的注释原样留在页面里。
        if re.fullmatch(r"<!--.*-->", text):
            return self._block(indent, text)
        if re.match(r"</?details|<summary>", text):
            parts = re.split(r"(</?(?:details(?: open)?|summary)>)", text)
            parts[::2] = map(self._question, parts[::2])
            return self._block(indent, "".join(parts))
        if re.fullmatch(r"[-|: ]*", text):
            return line.text
        marker = MARKER.match(line.text)
        assert marker
        # 列表被代码块或折叠块打断后，Doxygen 会从 1 重新数，所以记下原来的序号。
        number = self._keep(f"<!--{marker[1]}-->") if marker[1] else ""
        return marker[0] + number + self._inline(line.text[marker.end() :])

    def _inline(self, text: str) -> str:
        return INLINE.sub(lambda m: self._keep(self._element(m)), text)

    def _html(self, text: str) -> str:
        return self._restore(self._inline(text))

    def _question(self, text: str) -> str:
        """summary 里写不了反引号，所以名字要自己认。不加链接：点它是为了展开。"""

        def name(word: re.Match[str]) -> str:
            return f"`{word[0]}`" if not word["ticks"] and self.scope.is_code(word[0]) else word[0]

        text = re.sub("</?code>", "`", unescape(text))
        text = re.sub(rf"{CODE}|(?a:\b[A-Za-z_]\w*(?:(?:\.|->)\w+)*(?:\([ -~]*?\))?)", name, text)
        return re.sub(
            rf"{CODE}|[^`]+",
            lambda m: (f"<code>{escape(m['code'])}</code>" if m["code"] else self._html(m[0])),
            text,
        )

    def _element(self, match: re.Match[str]) -> str:
        if match["code"]:
            code = match["code"].strip()
            if match.string.startswith("|"):
                code = code.replace("\\|", "|")
            return self.scope.span(code, self.where)
        if target := match["target"] or match["address"]:
            label = re.sub(
                CODE + "|[^`]+",
                lambda m: (
                    f"<code>{escape(m['code'])}</code>" if m["code"] else escape(unescape(m[0]))
                ),
                match["label"] or target,
            )
            return f'<a href="{escape(self._url(target))}">{label}</a>'
        for tag in ("strong", "em"):
            if match[tag]:
                return f"<{tag}>{self._html(match[tag])}</{tag}>"
        return match["html"] or escape(match["escaped"] or match[0])

    def _heading(self, heading: Heading) -> str:
        tag = f"h{max(heading.level, 2)}"
        return (
            f'<{tag} id="{heading.anchor}" class="section">' f"{self._html(heading.text)}</{tag}>"
        )

    def _fence(self, fence: Fence) -> str:
        code, caption = "\n".join(fence.lines), ""
        if fence.kind and not code.removeprefix(fence.prompt).strip():
            faults.report(
                self.where,
                "代码块是空的；运行 make " + ("snippets" if fence.kind == "snippet" else "outputs"),
            )
        if fence.kind in ("output", "sample"):
            return self._output(fence, code.removeprefix(fence.prompt).removeprefix("\n"))
        if fence.language == "sh" or code.startswith("$ "):
            return blocks.shell(code)
        stage, file = self.scope.stage, ""
        if quoted := snippets.quoted(self.document, fence, self.stages):
            stage, file = self.stages[quoted[0].stage], quoted[0].file
            caption = (
                f'<a href="{stage.source_url(file)}#l'
                f'{quoted[0].line:05}">{stage.files[file].path}</a>'
            )
        html = escape(code)
        if program := snippets.program_of(fence):
            html, caption = csource.highlight(code), link(self.site.show(program), str(program))
        elif fence.language == "c":
            html = csource.highlight(
                blocks.plain_comments(code), names.code_linker(stage, file, code)
            )
        return blocks.figure(blocks.rows(html), f"{fence.kind} {escape(fence.language)}", caption)

    def _output(self, fence: Fence, text: str) -> str:
        command = fence.prompt.removeprefix("$ ")
        if stories.is_story(command, text):
            body = stories.Story(command, f"story{fence.number}", self.scope, self.site).html(text)
            return blocks.frame(body, "output story", escape(command), command)
        return blocks.frame(blocks.terminal(text), f"{fence.kind} text", escape(command), command)

    def _figure(self, caption: str, target: str) -> str:
        path = self._path(target)
        if not path.is_file():
            faults.report(self.where, f"找不到图 {target}")
            return ""
        if path.suffix == ".svg" and path.with_suffix(".dot").exists():
            image = diagrams.inline(path, self.scope.url_of)
        else:
            image = f'<img src="{self.site.attach(path)}" ' f'alt="{escape(caption)}">'
        return (
            f'<figure class="diagram"><div>{image}</div>'
            f"<figcaption>{self._html(caption)}</figcaption></figure>"
        )

    def _player(self, image: re.Match[str] | None) -> str:
        name, self.player = self.player, ""
        if not image or self._path(image[2]) != Path(f"diagrams/{name}.svg"):
            faults.report(self.where, f"player 注释后面应当是它的时间线 diagrams/{name}.svg")
            return ""
        return players.figure(name, self._figure(image[1], image[2]))

    def _path(self, target: str) -> Path:
        return Path(normpath(self.document.path.parent / unquote(target)))

    def _url(self, target: str) -> str:
        if re.match(r"https?://|mailto:|#", target):
            return target
        file, mark, anchor = target.partition("#")
        path = self._path(file)
        if not path.exists() or path.is_absolute() or ".." in path.parts:
            faults.report(self.where, f"链接 {target} 指向的文件不在仓库里")
            return "#"
        if path in self.site.documents:
            return self.site.documents[path].url + mark + anchor
        if path.parent == Path("stages") and path.name in self.stages:
            return f"/{path.name}/sources.html"
        if url := self.scope.file_url(str(path)):
            line = re.match(r"L(\d+)", anchor)
            return url + (f"#l{int(line[1]):05}" if line else "")
        return quote(self.site.show(path))


def pages(stages: dict[str, Stage], site: Site, folder: Path) -> list[Page]:
    chapters = {
        f"page{n}": Chapter(document, stages, site)
        for n, document in enumerate(site.documents.values())
    }
    doxygen.run(
        folder,
        {
            f"{name}.md": f"# {name} {{#{name}}}\n\n{c.to_markdown()}"
            for name, c in chapters.items()
        },
        {f"{name}.md": c.document.path for name, c in chapters.items()},
    )
    return [
        chapter.to_page(doxygen.contents(folder / f"html/{name}.html"))
        for name, chapter in chapters.items()
    ]

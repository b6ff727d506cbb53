"""把一篇文稿排成一页。排版由 markdown-it 来做；这里先把书里特有的东西换成现成的 HTML。"""
import re
from html import escape, unescape
from os.path import normpath
from pathlib import Path
from urllib.parse import quote, unquote

from markdown_it.token import Token

from . import diagrams, faults, fences, players, tables
from .manuscript import FENCE_KINDS, MARKDOWN, directive_in, line_of, words_of
from .page import Page
from .player import challenges
from .scope import Scope
from .site import Site

# 正文里别的尖括号都只是文字。
INLINE_HTML = re.compile(r"<!--|</?(?:br|kbd|sub|sup|code) ?/?>")
# summary 里写不了反引号，所以像名字的词要自己认出来。
NAME_IN_SUMMARY = re.compile(r"<code>(.+?)</code>|(\w*(?:_|->)\w+(?:(?:\.|->)\w+)*)", re.A)

MARKDOWN_IN_HTML = "HTML 里的 Markdown 不生效；summary 里用 <code>，它后面要空一行"
STRAY_STARS = "这里的星号不是强调；标点要放到星号外面，如 **粗体**：文字"


def render(tokens: list[Token]) -> str:
    return str(MARKDOWN.renderer.render(tokens, MARKDOWN.options, {}))


def raw(html: str) -> Token:
    return Token("html_inline", "", 0, content=html)


def sole_image(inline: Token) -> Token | None:
    parts = inline.children or []
    return parts[0] if [part.type for part in parts] == ["image"] else None


def mark_name(found: re.Match[str]) -> str:
    """不加链接：点 summary 是为了展开。"""
    code = found[1] or found[2]
    return f"<code>{escape(unescape(code))}</code>"


class Typesetter:
    def __init__(self, scope: Scope, site: Site) -> None:
        self.scope, self.document, self.site = scope, scope.document, site
        self.where = self.document.at(1)

    def page(self) -> Page:
        html = render([self._block(token) for token in self._with_figures()])
        html = tables.fit(html)
        return Page(self.document.url, self.document.title, html, str(self.document.path), "prose")

    def _with_figures(self) -> list[Token]:
        """自成一段的图去掉外面的 <p>；player 注释和它下面的时间线合成一个播放器。"""
        tokens, done = list(self.document.tokens), []
        while tokens:
            player = directive_in(tokens[0])
            self._move_to(tokens[0])
            if player.kind == "player":
                done.append(raw(self._player(player.argument, tokens[2:3])))
                del tokens[:4]
            elif tokens[0].type == "paragraph_open" and (image := sole_image(tokens[1])):
                done.append(raw(self._figure(image)))
                del tokens[:3]
            else:
                done.append(tokens.pop(0))
        return done

    def _move_to(self, token: Token) -> None:
        if line_of(token):
            self.where = self.document.at(line_of(token))

    def _block(self, token: Token) -> Token:
        self._move_to(token)
        if token.type == "heading_open":
            return raw(f'<{token.tag} id="{token.attrs["id"]}" class="section">')
        if token.type == "inline":
            return raw(self._inline(token))
        if token.type == "fence":
            return raw(fences.html(token.meta["fence"], self.scope, self.site) + "\n")
        if token.type == "html_block":
            return raw(self._html_block(token))
        return token

    def _html_block(self, token: Token) -> str:
        directive = directive_in(token)
        if directive.kind in FENCE_KINDS:
            return ""
        if directive.kind == "challenge":
            return challenges.card(directive.argument)
        if token.content.lstrip().startswith("<!--"):
            return str(token.content)
        if re.search(r"\*\*|`", token.content):
            faults.report(self.where, MARKDOWN_IN_HTML)
        return NAME_IN_SUMMARY.sub(mark_name, token.content)

    def _inline(self, inline: Token) -> str:
        parts, is_in_link = [], False
        for part in inline.children or []:
            if part.type == "link_open":
                is_in_link = True
                part = raw(f'<a href="{escape(self._url(str(part.attrs["href"])))}">')
            elif part.type == "link_close":
                is_in_link = False
            elif part.type == "code_inline" and not is_in_link:
                part = raw(self.scope.span(part.content, self.where))
            elif part.type == "html_inline" and not INLINE_HTML.match(part.content):
                part = raw(escape(part.content))
            elif part.type == "text" and "**" in part.content:
                faults.report(self.where, STRAY_STARS)
            parts.append(part)
        return render(parts)

    def _figure(self, image: Token) -> str:
        target = unquote(str(image.attrs["src"]))
        path = self._path(target)
        if not path.is_file():
            faults.report(self.where, f"找不到图 {target}")
            return ""
        if path.suffix == ".svg" and path.with_suffix(".dot").exists():
            html = diagrams.inline(path, self.scope.url_of)
        else:
            url, words = self.site.attach(path), escape(words_of(image))
            html = f'<a class="enlarge" href="{url}"><img src="{url}" alt="{words}"></a>'
        caption = f"<figcaption>{self._inline(image)}</figcaption>"
        return f'<figure class="diagram"><div>{html}</div>{caption}</figure>\n'

    def _player(self, name: str, below: list[Token]) -> str:
        image = sole_image(below[0]) if below else None
        if not image or self._path(str(image.attrs["src"])) != Path(f"diagrams/{name}.svg"):
            faults.report(self.where, f"player 注释后面应当是它的时间线 diagrams/{name}.svg")
            return ""
        return players.figure(name, self._figure(image))

    def _path(self, target: str) -> Path:
        return Path(normpath(self.document.path.parent / target))

    def _url(self, href: str) -> str:
        if re.match(r"https?://|mailto:", href):
            return href
        file, mark, anchor = map(unquote, href.partition("#"))
        if not file:
            return mark + anchor
        path = self._path(file)
        if not path.exists() or path.is_absolute() or ".." in path.parts:
            faults.report(self.where, f"链接 {file} 指向的文件不在仓库里")
            return "#"
        for document in self.site.documents:
            if document.path == path:
                return document.url + mark + anchor
        if path.parent == Path("stages") and path.name in self.scope.stages:
            return f"/{path.name}/sources.html"
        url = self.scope.file_url(str(path)) or quote(self.site.show(path))
        line = re.match(r"L(\d+)", anchor)
        return f"{url}#l{int(line[1]):05}" if line else url


def page(scope: Scope, site: Site) -> Page:
    return Typesetter(scope, site).page()

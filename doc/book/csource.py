"""C 源码的几件小事：切出一个定义，给代码上色，找出它链接到哪里。"""
import re
from functools import cache
from html import escape
from typing import Callable

COMMENT = r"/\*[\s\S]*?\*/|//.*"
STRING = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
NAME = r"[A-Za-z_][A-Za-z0-9_]*"
KEYWORDS = set(
    """
    _Alignas _Atomic _Noreturn _Static_assert _Thread_local auto bool break
    case char const continue default do double else enum extern false float for
    goto if inline int long register restrict return short signed sizeof static
    struct switch true typedef union unsigned void volatile while""".split()
)
# 组名就是 CSS 类名。
TOKEN = re.compile(
    rf"(?P<comment>{COMMENT})|(?P<stringliteral>{STRING})"
    r"|(?P<preprocessor>^ *# *(?:include.*|[a-z]+))"
    rf"|(?P<number>[0-9][\w.]*)|(?P<name>{NAME})|[<>&\"']",
    re.M,
)

DEFINED_NAME = re.compile(rf"\A#define ({NAME})|({NAME})(?= *[(\[{{=;,])")

# 给出一个名字和它前面的代码，返回它的定义所在的地址。
Linker = Callable[[str, str], str | None]


@cache
def _spans(text: str) -> list[range]:
    """每个顶层定义占哪几行（从 0 数起），不含它前面的注释。"""
    bare = re.sub(
        rf'extern "C" {{|{COMMENT}|{STRING}', lambda m: re.sub(r"[^\n\\]", " ", m[0]), text
    )
    spans: list[range] = []
    body: list[str] = []
    for number, line in enumerate(map(str.strip, bare.split("\n")), 1):
        if not body and line in ("", "\\"):
            continue
        body.append(line)
        code = "".join(body)
        if code.startswith("#"):
            is_complete = not line.endswith("\\")
        else:
            is_complete = code.count("{") <= code.count("}") and line.endswith((";", "}"))
        if is_complete:
            spans.append(range(number - len(body), number))
            body = []
    return spans


@cache
def definition_at(text: str, line: int) -> str:
    span = next((s for s in _spans(text) if line - 1 in s), range(line - 1, line))
    return "\n".join(text.split("\n")[span.start : span.stop])


def without_comments(code: str) -> str:
    """字符串也一并去掉。"""
    return re.sub(f"{COMMENT}|{STRING}", "", code)


def definitions(text: str) -> dict[str, str]:
    """一个文件里的顶层定义：名字 → 代码。函数先声明后定义的，取定义。"""
    codes = [definition_at(text, span.start + 1) for span in _spans(text)]
    return {name[1] or name[2]: code for code in codes if (name := DEFINED_NAME.search(code))}


def highlight(code: str, link: Linker = lambda name, before: None) -> str:
    """上色后的 HTML。标签不跨行，所以结果可以按行切开。"""

    def render(token: re.Match[str]) -> str:
        text, kind = escape(token[0]), token.lastgroup
        if text in KEYWORDS:
            kind = "keyword"
        if kind == "name":
            url = link(text, code[max(0, token.start() - 80) : token.start()])
            return f'<a href="{url}">{text}</a>' if url else text
        if kind is None:
            return text
        return "\n".join(f'<span class="{kind}">{line}</span>' for line in text.split("\n"))

    return TOKEN.sub(render, code)


def targets(code: str, link: Linker) -> list[str]:
    return re.findall('<a href="([^"]*)"', highlight(code, link))

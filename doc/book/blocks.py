"""代码块的 HTML。一行一个元素，窄屏上才好折行；换行符和增删的符号是真的文字，复制时不会丢。"""
import re
from difflib import SequenceMatcher
from html import escape, unescape

from tests.tools.terminal import width

SKIP = "……"
SHELL_TOKEN = re.compile(r"""(?P<comment>(?:^| +)#.*)|'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\n]""", re.M)


def plain(html: str) -> str:
    return unescape(re.sub(r"<[^>]*>", "", html))


def plain_comments(code: str) -> str:
    """注释开头的 *< 是写给 Doxygen 看的。"""
    return code.replace("/**< ", "/* ")


def row(html: str, tag: str = "span", attributes: str = "") -> str:
    """折下来的部分要比这一行的缩进更靠右，所以把缩进告诉样式表。"""
    text = plain(html)
    indent = len(text) - len(text.lstrip("+- "))
    style = f' style="--indent:{indent}"' if indent else ""
    return f'<{tag} class="row"{attributes}{style}>{html}\n</{tag}>'


def rows(html: str) -> str:
    return "".join(map(row, html.split("\n")))


def frame(body: str, classes: str = "", caption: str = "", command: str = "") -> str:
    """有 command 时，复制按钮复制的是它。"""
    copy = command and f' data-copy="{escape(command)}"'
    caption = caption and f"<figcaption>{caption}</figcaption>"
    return f'<figure class="code {classes}"{copy}>{caption}{body}</figure>'


def figure(html: str, classes: str = "", caption: str = "", command: str = "") -> str:
    return frame(f"<pre>{html}</pre>", classes, caption, command)


def terminal(text: str) -> str:
    """靠空格和竖线对齐的行一折就乱了。告诉样式表它们有多宽，好把字缩小到放得下。"""
    columns = max(map(width, re.findall(r".*(?:\S  +\S|\|).*", text)), default=1)
    return f'<pre style="--columns:{columns}">{rows(escape(text))}</pre>'


def listing(html: str) -> str:
    return figure(
        "".join(
            row(line, "span", f' id="l{number:05}" data-new="{number}"')
            for number, line in enumerate(html.split("\n"), 1)
        ),
        "listing",
    )


def changed_row(sign: str, html: str, old: object = "", new: object = "", anchor: str = "") -> str:
    return row(
        sign + html,
        {"+": "ins", "-": "del", " ": "span"}[sign],
        f' data-old="{old}" data-new="{new}"' + (anchor and f' id="{anchor}"'),
    )


def changes(old_html: str, new_html: str, is_whole: bool = False) -> str:
    """两段上过色的代码的差别。is_whole 时不省略没变的行，而且每行都有锚点。"""

    def line(sign: str, html: str, old: object, new: int) -> str:
        return changed_row(sign, html, old, new, f"l{new:05}" * is_whole)

    def change(kind: str, a: int, b: int, c: int, d: int) -> str:
        if kind == "equal":
            return "".join(line(" ", new[n], n - c + a + 1, n + 1) for n in range(c, d))
        return "".join(
            [
                *(changed_row("-", old[n], n + 1) for n in range(a, b)),
                *(line("+", new[n], "", n + 1) for n in range(c, d)),
            ]
        )

    old, new = old_html.splitlines(), new_html.splitlines()
    matcher = SequenceMatcher(None, [*map(plain, old)], [*map(plain, new)], autojunk=False)
    return row(SKIP).join(
        "".join(change(*opcode) for opcode in hunk)
        for hunk in matcher.get_grouped_opcodes(len(new) if is_whole else 4)
    )


def shell(code: str) -> str:
    """复制时去掉提示符、输出和注释：交互式的 zsh 不认注释，会把它当成参数。"""
    prompted = re.findall(r"^\$ (.*)", code, re.M)
    command = SHELL_TOKEN.sub(lambda m: "" if m["comment"] else m[0], "\n".join(prompted) or code)
    html = (
        escape(code)
        if prompted
        else SHELL_TOKEN.sub(
            lambda m: (
                f'<span class="comment">{escape(m[0])}</span>' if m["comment"] else escape(m[0])
            ),
            code,
        )
    )
    return figure(rows(html), "text" if prompted else "sh", command=command.strip())

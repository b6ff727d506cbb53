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
    copy = f' data-copy="{escape(command)}"' if command else ""
    caption = f"<figcaption>{caption}</figcaption>" if caption else ""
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
    tag = {"+": "ins", "-": "del", " ": "span"}[sign]
    identifier = f' id="{anchor}"' if anchor else ""
    return row(sign + html, tag, f' data-old="{old}" data-new="{new}"{identifier}')


def changes(old_html: str, new_html: str, is_whole: bool = False) -> str:
    """两段上过色的代码的差别。is_whole 时不省略没变的行，而且每行都有锚点。"""
    old, new = old_html.splitlines(), new_html.splitlines()

    def new_row(sign: str, index: int, old_number: object = "") -> str:
        anchor = f"l{index + 1:05}" if is_whole else ""
        return changed_row(sign, new[index], old_number, index + 1, anchor)

    def change(kind: str, old_from: int, old_to: int, new_from: int, new_to: int) -> str:
        olds, news = range(old_from, old_to), range(new_from, new_to)
        if kind == "equal":
            return "".join(new_row(" ", n, o + 1) for o, n in zip(olds, news))
        removed = "".join(changed_row("-", old[o], o + 1) for o in olds)
        return removed + "".join(new_row("+", n) for n in news)

    matcher = SequenceMatcher(None, [*map(plain, old)], [*map(plain, new)], autojunk=False)
    return row(SKIP).join(
        "".join(change(*opcode) for opcode in hunk)
        for hunk in matcher.get_grouped_opcodes(len(new) if is_whole else 4)
    )


def shell_token(token: re.Match[str]) -> str:
    html = escape(token[0])
    return f'<span class="comment">{html}</span>' if token["comment"] else html


def runnable(commands: str) -> str:
    """去掉注释：交互式的 zsh 不认注释，会把它当成参数。"""
    return SHELL_TOKEN.sub(lambda token: "" if token["comment"] else token[0], commands).strip()


def shell(code: str) -> str:
    """带着提示符的，只有提示符后面的才是命令，其余的是输出。"""
    if prompted := re.findall(r"^\$ (.*)", code, re.M):
        return figure(rows(escape(code)), "text", command=runnable("\n".join(prompted)))
    return figure(rows(SHELL_TOKEN.sub(shell_token, code)), "sh", command=runnable(code))

"""核对书里的说明页：“用到它的有”和编译器看到的一致，“讲解”通向讲它的那一节。"""
import re
import subprocess
import unittest
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from doc.book import csource
from doc.book.blocks import plain
from tests.tools import overlay

BOOK = Path("build/doc/html")
ENTRY = re.compile(
    r'(?:class="section member"|<dt id="\w+")>(\w+)<(.*?)' r"(?=<h[23]|<dt id|</article)", re.S
)
# clang 的语法树里，顶层的声明、结构体和它的字段，以及对它们的引用。
NODE = re.compile(
    r"^(?:[|`]-FunctionDecl \w+ .*? (?P<function>\w+) '"
    r"|.*-RecordDecl .* (?P<record>\w+) definition|.*-FieldDecl (?P<field>\w+)"
    r"|.*-MemberExpr .*[.>](?P<member>\w+) (?P<address>0x\w+)"
    r"|.*-DeclRefExpr .* (?:Function|EnumConstant) \w+ '(?P<name>\w+)'|[|`]-\w)",
    re.M,
)


def entries(stage: str) -> Iterator[tuple[str, str, str]]:
    """每个定义的名字（字段带着结构体的名字）、所在的页面和条目的内容。"""
    for page in (BOOK / stage).glob("*.html"):
        html = page.read_text("utf-8")
        owner = "".join(re.findall(r"<h1>(?:struct|union) (\w+)", html))
        for name, entry in ENTRY.findall(html):
            yield f"{owner}.{name}".lstrip("."), page.stem, entry


def compiled_uses(path: Path, folders: set[str]) -> set[tuple[str, str]]:
    """（函数，它用到的函数、常量或字段）。"""
    tree = subprocess.check_output(
        [
            "clang",
            "-std=c11",
            "-D_GNU_SOURCE",
            "-fsyntax-only",
            "-fno-color-diagnostics",
            "-Xclang",
            "-ast-dump",
            *(f"-I{folder}" for folder in sorted(folders, reverse=True)),
            "-x",
            "c",
            "-",
        ],
        input=path.read_text("utf-8"),
        text=True,
    )
    uses, owners, function, record = set(), {}, "", ""
    for node in NODE.finditer(tree):
        if node["record"]:
            record = node["record"]
        elif node["field"]:
            owners[node["field"]] = record
        elif node["member"]:
            uses.add((function, f"{owners.get(node['address'])}.{node['member']}"))
        elif node["name"]:
            uses.add((function, node["name"]))
        else:
            function = node["function"] or ""
    return uses


class Links(unittest.TestCase):
    maxDiff = None

    def test_users_are_what_the_compiler_sees(self) -> None:
        for stage in "07-cancel", max(BOOK.glob("[0-9][0-9]-*")).name:
            files = overlay.files_of(stage)
            folders = {"/".join(path.parts[:2]) for path in files.values()}
            with ThreadPoolExecutor() as pool:
                compiled = set().union(
                    *pool.map(
                        lambda path: compiled_uses(path, folders),
                        (path for path in files.values() if path.suffix == ".c"),
                    )
                )
            found = [(name, entry) for name, page, entry in entries(stage)]
            code: dict[str, str] = {}
            for name, entry in found:
                code[name] = code.get(name, "") + re.sub(
                    csource.COMMENT, "", plain("".join(re.findall("<pre>.*?</pre>", entry, re.S)))
                )
            listed = {
                (user, name)
                for name, entry in found
                for line in re.findall('class="users">.*?</p>', entry)
                for user in re.findall(r'">(\w+)</a>', line)
            }
            # 宏里面用到的算在宏的名下，所以只看函数自己写出来的名字。
            written = {
                (user, name)
                for user, name in compiled
                if name in code
                and name != user
                and re.search(
                    (r"(\.|->)" if "." in name else r"\b") + name.split(".")[-1] + r"\b",
                    code.get(user, ""),
                )
            }
            self.assertGreater(len(written), 200)
            self.assertEqual(sorted(written - listed), [], stage)
            # 语法树里看不到 {.field = …} 和 offsetof 里的字段。
            functions, names = map(set, zip(*compiled))
            # 随阶段附带的程序没有编译；和它们重名的函数分不清是哪一个。
            functions &= {n for n, count in Counter(n for n, _ in found).items() if count == 1}
            invented = {
                (user, name)
                for user, name in listed - compiled
                if user in functions
                and name in names
                and not re.search(rf"\.{name.split('.')[-1]}( =|\))", code[user])
            }
            self.assertEqual(sorted(invented), [], stage)

    def test_a_definition_leads_to_its_own_explanation(self) -> None:
        for stage, page, name, section in [
            ("07-cancel", "cancel_8c", "is_queued", "07-cancel/index.html#请求的四种状态"),
            ("11-fast", "structuv____task", "uv__task.is_queued", "11-fast/"),
            ("11-fast", "wq_8c", "uv__wq_wake", "11-fast/"),
            ("07-cancel", "structuv____pool", "uv__pool.exit_message", "04-worker/"),
            ("11-fast", "queue_8h", "queue_pop", "01-queue/index.html#摘下之后"),
        ]:
            [entry] = [e for n, p, e in entries(stage) if (n, p) == (name, page)]
            self.assertIn(f'讲解：<a href="../{section}', entry, name)

    def test_every_definition_leads_somewhere(self) -> None:
        for stage in BOOK.glob("[0-9][0-9]-*"):
            self.assertEqual(
                [
                    name
                    for name, _, entry in entries(stage.name)
                    if "memitem" in entry and "backlink" not in entry
                ],
                [],
            )

    def test_doxygen_leaves_no_english_and_no_markers(self) -> None:
        english = re.compile(
            r"Definition|Referenced by|More\.\.\.|Go to the|Documentation|"
            r">(Returns|Parameters|Enumerator|Functions|Data Fields)<"
        )
        for page in BOOK.glob("*/*.html"):
            self.assertIsNone(english.search(page.read_text("utf-8")), page)
        for page in BOOK.glob("*/index.html"):
            self.assertNotIn("/**&lt;", page.read_text("utf-8"), page)

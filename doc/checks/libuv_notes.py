"""导读的注解有没有漏掉哪一行，原文找得对不对。这里的“libuv”是编出来的，除非给了 LIBUV。"""
import os
import re
import unittest
from html import unescape
from pathlib import Path
from tempfile import TemporaryDirectory

from doc.book import libuv
from doc.book.libuv import Note
from doc.book.page import Page
from doc.book.passages import VERSION_FILE, WHOLE_FILES, Copy, Source
from doc.book.stage import Stage
from tests.tools.overlay import write_layer

PAGES = [Path("doc/libuv-threadpool.md"), Path("doc/libuv-async.md")]
TAG, LENGTHS = "1.52.1", (429, 420)
HOW_TO_FETCH = "<!-- libuv-copy -->git clone<!-- /libuv-copy -->"
KITCHEN = """\
/* 注释里的 boil 不算，

   空行也不分段。<script> */
int kettle;

WRAPPED(static void brew(int cups,
                         int spoons)) {
  fill("pour");

  boil(kettle);

  if (cups < 2) {
    pour();
  }

  boil(again);
}

void wash(void) {
}
"""


def shown_lines(html: str, file: str) -> list[tuple[int, str]]:
    """页面上显示了 file 的哪些行，读者看到的是什么。"""
    listings = re.findall(rf"{file}</figcaption>(.*?)</figure>", html, re.S)
    return sorted(
        (int(number), unescape(re.sub("<[^>]*>", "", row)))
        for number, row in re.findall(r'data-new="(\d+)".*?>(.*)', "".join(listings))
    )


class Notes(unittest.TestCase):
    def test_links_cover_both_files_in_order(self) -> None:
        for page, file, length in zip(PAGES, WHOLE_FILES, LENGTHS):
            notes, end = libuv.notes_in(page.read_text()), 1
            self.assertEqual(len(notes), page.read_text().count("<!-- libuv: "))
            for note in (n for n in notes if (n.version, n.file) == (TAG, file)):
                self.assertIn(note.lines.start - end, (0, 1, 2), note)  # 其间只有空行。
                end = note.lines.stop
            self.assertEqual(end - 1, length)

    def test_named_bugs_exist(self) -> None:
        named = {name for page in PAGES for name in re.findall("BUG=([a-z-]+)", page.read_text())}
        existing = {path.stem for path in Path("tests/tools/bugs").glob("*/*.diff")}
        self.assertTrue(named)
        self.assertEqual(named - existing, set())


class Addresses(unittest.TestCase):
    def test_each_form(self) -> None:
        for address, starts in {
            "top": [1],
            "brew": [6, 10, 12, 16],
            "brew boil": [10],
            "brew pour": [12],
            "brew .. boil": [6, 10],
            "brew pour ..": [12, 16],
            "brew boil .. pour": [10, 12],
            "brew boil; brew boil; wash": [10, 16, 19],
            "rinse|wash": [19],
            "brew again|fill": [16],
            "brew stir|fill": [6],
            "brew boil&again": [16],
            "top boil": [],
            "rinse": [],
            "brew stir ..": [],
            "brew pour .. fill": [],
        }.items():
            found = Source("", KITCHEN).claim(address).paragraphs
            self.assertEqual([p.lines.start for p in found], starts, address)


class MadeUpCopy(unittest.TestCase):
    def setUp(self) -> None:
        scratch = TemporaryDirectory(suffix=" 源码")
        self.addCleanup(scratch.cleanup)
        self.node = Path(scratch.name)
        self.root = self.node / "deps/uv"
        version = "".join(f"#define UV_VERSION_{part} 7\n" for part in ("MAJOR", "MINOR", "PATCH"))
        write_layer(
            self.root,
            {**dict.fromkeys(WHOLE_FILES, KITCHEN), VERSION_FILE: version, "LICENSE": "<许可证>"},
        )

    def page(self, path: Path) -> str:
        notes = [
            Note(address, TAG, WHOLE_FILES[0], range(0), ["tea"])
            for address in ("brew boil +kettle +lid", "rinse", "wash")
        ]
        html = "".join(f"<h3></h3><!-- libuv: {n.address} -->注解" for n in notes)
        return libuv.side_by_side(HOW_TO_FETCH + html, notes, Copy(str(path)), "[{}]".format)

    def test_every_line_is_shown_once_as_text(self) -> None:
        html = self.page(self.root)
        self.assertEqual(
            shown_lines(html, WHOLE_FILES[0]),
            [(n, line) for n, line in enumerate(KITCHEN.split("\n"), 1) if line or n == 2],
        )
        self.assertNotIn("<script>", html)
        self.assertNotIn("git clone", html)
        self.assertIn("&lt;许可证&gt;", html)
        self.assertEqual(html.count("注解[tea]"), 3)

    def test_says_what_is_missing_on_either_side(self) -> None:
        boil, rinse, wash = self.page(self.root).split("<h3>")[1:]
        self.assertIn("没有 <code>lid</code>，", boil)
        self.assertEqual(
            [n for n, _ in shown_lines(boil.partition("没有注解")[2], WHOLE_FILES[0])],
            [1, 2, 3, 4, 6, 7, 8, 12, 13, 14, 16, 17],
        )
        self.assertIn("libuv 7.7.7 里没有这条注解讲的代码", rinse)
        self.assertNotIn("没有", wash)

    def test_node_tree_and_windows_files_give_the_same_page(self) -> None:
        clean = self.page(self.root)
        self.assertEqual(self.page(self.node), clean)
        (self.root / WHOLE_FILES[0]).write_bytes(KITCHEN.replace("\n", "\r\n").encode("utf-8-sig"))
        self.assertEqual(self.page(self.root), clean)

    def test_other_paths_are_refused(self) -> None:
        for path in (self.root / "src", self.root / "LICENSE", self.node / "无", "x" * 5000):
            with self.assertRaisesRegex(SystemExit, "不是 libuv 的源码目录.*threadpool.c"):
                Copy(str(path))


class RealCopy(unittest.TestCase):
    def setUp(self) -> None:
        self.copy = Copy(os.environ["LIBUV"].strip())

    def test_pages_show_every_line_once(self) -> None:
        """只运行用得到的两个阶段的 Doxygen，正文也不排版。"""
        with TemporaryDirectory() as scratch:
            stages = {name: Stage(name, Path(scratch)) for name in ("07-cancel", "08-fork-exit")}
        for path, file in zip(PAGES, WHOLE_FILES):
            page = Page("", "", re.sub("(?m)^#+", "<h3>", path.read_text()), str(path))
            html = libuv.annotate(page, self.copy, stages).html
            lines = enumerate(self.copy.read(file).split("\n"), 1)
            self.assertEqual(
                [row for row in shown_lines(html, file) if row[1].strip()],
                [row for row in lines if row[1].strip()],
            )
            if self.copy.version <= TAG:  # 更新的版本里也许有注解没讲到的代码。
                self.assertNotIn('class="strays"', html)

    def test_links_to_this_version_name_the_lines_found(self) -> None:
        for page in PAGES:
            notes = libuv.notes_in(page.read_text())
            for note, (_, passage) in zip(notes, libuv.locate(notes, self.copy)):
                if note.version == self.copy.version:
                    found = [n for paragraph in passage.paragraphs for n in paragraph.lines]
                    self.assertEqual(found[:1] + found[-1:], [note.lines[0], note.lines[-1]], note)

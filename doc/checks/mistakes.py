"""在一本只有两章的小书里逐一犯错：每种错都得让构建失败，并且说出是哪里错了。"""
import json
import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path
from tempfile import TemporaryDirectory

CHAPTER = "stages/02-two/README.md"
SOURCE = "stages/02-two/count.c"
HEAD = "/**\n * @file\n * @brief 计数。\n */\n\n"
FIGURE = "![图](../../diagrams/ring.svg)"
SNIPPET = "<!-- snippet: count.c count_up -->\n```c\n```"
TWO_QUEUES = """/** 池。 */
struct pool {
  int wait_list; /**< 任务 */
};
/** 循环。 */
struct loop_s {
  int wait_list; /**< 结果 */
  int path;      /**< 路径 */
};
/** 状态。 */
enum state { IS_BUSY /**< 忙 */ };
/** 指针。 */
int (*counter)(int) = count_up;
/** 两次。 */
int count_twice(struct loop_s* loop) {
  return count_up(count_up(loop->path));
}"""
FILES = {
    "doc/preface.md": "# 前言\n\n从[第 2 章](../stages/02-two/README.md#加二)读起。\n",
    "diagrams/ring.dot": "digraph { a -> b }\n",
    "stages/01-one/count.c": HEAD + "/** 加一。 */\nint count_up(int n) {\n  return n + 1;\n}\n",
    "stages/01-one/README.md": f"# 第 1 章　一\n\n{FIGURE}\n\n## 加一\n\n{SNIPPET}\n",
    SOURCE: HEAD + "/** 加二。 */\nint count_up(int n) {\n  return n + 2;\n}\n",
    CHAPTER: f"# 第 2 章　二\n\n{FIGURE}\n\n## 加二\n\n`count_up` 的参数是 `n`。\n\n{SNIPPET}\n\n"
    "<!-- output: seq 3 -->\n```text\n```\n",
}


def make(folder: Path, *goals: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        ["make", *goals],
        cwd=folder,
        text=True,
        env={**os.environ, "CFLAGS": ""},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )


class SmallBook(unittest.TestCase):
    original: Path

    @classmethod
    def setUpClass(cls) -> None:
        scratch = TemporaryDirectory(prefix="小书 ")
        cls.addClassCleanup(scratch.cleanup)
        cls.original = Path(scratch.name, "original")
        for tools in "doc", "tests/tools":
            shutil.copytree(
                tools, cls.original / tools, ignore=shutil.ignore_patterns("*.md", "*.jsonl")
            )
        for name, text in FILES.items():
            (cls.original / name).parent.mkdir(parents=True, exist_ok=True)
            (cls.original / name).write_text(text, "utf-8")
        for path in Path("Makefile"), Path("stages/packages.sh"), *Path().glob("*/*.mk"):
            shutil.copy(path, cls.original / path)
        done = make(cls.original, "diagrams", "snippets", "outputs")
        assert done.returncode == 0, done.stdout

    def setUp(self) -> None:
        self.root = self.original.with_name(self.id())
        shutil.copytree(self.original, self.root)

    def read(self, name: str) -> str:
        return (self.root / name).read_text("utf-8")

    def edit(self, name: str, old: str, new: str) -> None:
        self.assertIn(old, self.read(name))
        (self.root / name).write_text(self.read(name).replace(old, new), "utf-8")

    def append(self, name: str, text: str) -> None:
        with open(self.root / name, "a", encoding="utf-8") as file:
            file.write(f"{text}\n")

    def passes(self, *goals: str) -> None:
        done = make(self.root, *goals)
        self.assertEqual(done.returncode, 0, done.stdout)

    def fails(self, goal: str, *messages: str) -> None:
        done = make(self.root, goal)
        self.assertNotEqual(done.returncode, 0)
        for message in messages:
            self.assertRegex(done.stdout, message)

    def page(self, name: str) -> str:
        return self.read(f"build/doc/html/{name}")

    def test_links_stay_in_their_stage_and_lead_back(self) -> None:
        self.passes("doc", "check-outputs")
        self.assertRegex(self.page("02-two/index.html"), r'02-two/count_8c.html#\w+">count_up<')
        self.assertNotIn("01-one/count_8c", self.page("02-two/index.html"))
        self.assertIn("01-one/index.html#加一", self.page("02-two/count_8c.html"))
        self.assertIn("02-two/index.html#加二", self.page("02-two/count_8c.html"))

    def linked(self, name: str) -> list[str]:
        """这一页里，带着链接的那些反引号。"""
        spans = re.findall("<code>(.*?)</code>", self.page(name))
        return [re.sub("<[^>]*>", "", span) for span in spans if "<a " in span]

    def test_an_ambiguous_name_is_linked_only_if_the_author_says_which(self) -> None:
        self.append(SOURCE, TWO_QUEUES)
        self.append(CHAPTER, "\n`wait_list` `path` `process.path` `loop->wait_list` `count_up`")
        self.passes("doc")
        self.assertEqual(
            self.linked("02-two/index.html"), ["count_up", "loop-&gt;wait_list", "count_up"]
        )
        self.append(CHAPTER, "\n<!-- means: pool.wait_list -->")
        self.passes("doc", f"PAGES={CHAPTER}")
        self.assertRegex(self.page("02-two/index.html"), r'structpool.html#\w+">wait_list<')
        self.edit(CHAPTER, "means: pool.", "means: gone.")
        self.fails("doc", "没有 gone.wait_list")

    def test_links_back_tell_calls_from_addresses_and_reach_constants(self) -> None:
        self.append(SOURCE, TWO_QUEUES)
        self.append(CHAPTER, "\n## 忙\n\n`IS_BUSY`\n\n## 细讲\n\n<!-- explains: count_up -->")
        self.passes("doc")
        text = re.sub("<[^>]*>", "", self.page("02-two/count_8c.html"))
        self.assertIn("调用它的：count_twice。取它的地址的：counter。", text)
        self.assertIn("IS_BUSY忙讲解：第 2 章 · 忙", text)
        self.assertIn("count_up讲解：第 2 章 · 细讲", text)

    def test_stages_share_a_page_until_something_it_calls_changes(self) -> None:
        for name, result in ("still", "0"), ("near", "count_up(0)"), ("far", "go_near()"):
            code = f"/** 走。 */\nint go_{name}(void) {{\n  return {result};\n}}"
            self.append(f"stages/01-one/{name}.c", HEAD + code)
        # 演示里碰巧有一个同名的函数，库调用的并不是它。
        self.edit("stages/01-one/still.c", "return 0", "return rand()")
        fake = "/** 假的。 */\nint rand(void) {\n  return 4;\n}"
        self.append("stages/02-two/demo.c", HEAD + fake)
        self.append(SOURCE, "/** 用。 */\nint go_on(void) {\n  return go_still();\n}")
        self.passes("doc")
        for file in "01-one/still", "02-two/near", "02-two/far":
            self.assertIn(f"{file}_8c_source.html", self.page("02-two/sources.html"))
        self.assertFalse((self.root / "build/doc/html/02-two/still_8c.html").exists())
        self.assertRegex(self.page("01-one/still_8c.html"), ">go_on</a>（第 2 阶段）")

    def test_prose_stays_text(self) -> None:
        self.append(CHAPTER, "\n是**粗体**。*锁是 `n`。* a@b \\ref 5%d <i> --y")
        self.passes("doc")
        self.assertIn(
            "是<strong>粗体</strong>。<em>锁是 <code>n</code>。</em> a@b \\ref 5%d &lt;i&gt; --y",
            self.page("02-two/index.html"),
        )
        self.append(CHAPTER, "\n**错：**文\n\n<details>\n`错`\n</details>")
        self.fails("doc", "星号不是强调", "Markdown 不生效")

    def test_wrapped_comments_are_rejoined(self) -> None:
        self.edit(SOURCE, "计数。", "计\n * 数。")
        self.edit(SOURCE, "加二。", "把参\n * 数\n * n\n * 加二，\n * n 不变\n * （真的）。")
        self.passes("doc")
        self.assertIn("把参数 n 加二，n 不变（真的）。", self.page("02-two/count_8c.html"))
        self.assertIn(">计数。</td>", self.page("02-two/sources.html"))

    def test_a_new_page_saved_on_windows_joins_the_book(self) -> None:
        (self.root / "doc/new.md").write_bytes("\ufeff# 新页\r\n\r\n`count_up`\r\n".encode())
        self.passes("doc")
        self.assertIn('new.html" rel="next">新页<', self.page("02-two/index.html"))
        self.assertIn("02-two/count_8c.html#", self.page("new.html"))

    def test_stale_snippet_fails_and_keeps_the_last_book(self) -> None:
        self.passes("doc")
        self.edit(SOURCE, "n + 2", "n + 3")
        self.fails("doc", f"{CHAPTER}:10: 片段 .* 和源码不一致")
        self.assertIn("加二", self.page("02-two/index.html"))
        self.passes("snippets", "doc")
        self.assertIn("n + 3", self.read(CHAPTER))

    def test_bad_snippet_comments(self) -> None:
        for comment in "snippet: gone.c f", "snippet: count.c gone":
            self.append(CHAPTER, f"\n<!-- {comment} -->\n```c\nint x;\n```")
        self.fails("doc", "没有文件 gone.c", "没有定义 gone")
        self.append(CHAPTER, "\n<!-- snipet: count.c count_up -->\n```c\n```")
        self.append(CHAPTER, "\n<!-- snippet: count.c count_up -->\n\n正文")
        self.fails("doc", "不认识 snipet", "缺少代码块")

    def test_unclosed_fence(self) -> None:
        self.append(CHAPTER, "\n```c\nint x;")
        self.fails("doc", "代码块没有结束")

    def test_only_our_own_prefixes_must_exist(self) -> None:
        self.append(CHAPTER, "\n`printf` `n->anything` `n = uv_nothing`")
        self.fails("doc", "不认识 uv_nothing.*\n共有 1 处")
        self.append(CHAPTER, "\n<!-- external: uv_nothing -->")
        self.passes("doc")

    def test_a_program_is_quoted_whole_or_by_name(self) -> None:
        program = "#include <stdio.h>\n\nstatic long sum = 0;\n\nint main(void) {\n  return 0;\n}"
        self.append("doc/tiny.c", program)
        for names in "", "main sum":
            self.append(CHAPTER, f"\n<!-- snippet: doc/tiny.c {names} -->\n```c\n```")
        self.passes("snippets", "doc")
        self.assertIn(f"```c\n{program}\n```", self.read(CHAPTER))
        self.assertIn("}\n\nstatic long sum = 0;\n```", self.read(CHAPTER))
        self.edit("doc/tiny.c", "long sum", "long total")
        self.fails("doc", "和源码不一致", "没有定义 sum")

    def test_dead_links(self) -> None:
        self.append(CHAPTER, "\n[甲](gone.md) [乙](#没有这节)\n\n![丙](gone.svg)")
        self.edit(CHAPTER, "## 加二", "## 改了名")
        in_chapter = "链接 gone.md", "链接 #没有这节", "找不到图 gone.svg"
        self.fails("doc", *in_chapter, "preface.md: 链接 .*#加二")

    def test_undocumented_symbols(self) -> None:
        self.append(
            SOURCE,
            "static int bare_function(void) {\n  return 0;\n}\n"
            "#define BARE_MACRO 1\n"
            "/** 有。 */\nstruct s {\n  int bare_field;\n};\n"
            "/** 有。 */\nenum e { BARE_CONSTANT };\n"
            "struct bare_struct {\n  int x; /**< 有 */\n};",
        )
        self.append("stages/02-two/bare.c", "int x;")
        self.fails(
            "doc",
            "bare.c:1: 缺少 @file",
            *(
                rf"{SOURCE}:\d+: {name} 缺少文档注释"
                for name in (
                    "bare_function",
                    "BARE_MACRO",
                    "bare_field",
                    "BARE_CONSTANT",
                    "bare_struct",
                )
            ),
        )

    def test_stale_diagram(self) -> None:
        self.edit("diagrams/ring.dot", "b", "c")
        self.fails("doc", "ring.dot: .*已过期")
        self.passes("diagrams", "doc")

    def test_unknown_shape(self) -> None:
        self.edit("diagrams/ring.dot", "b", "b [class=wroker]")
        self.fails("diagrams", "ring.dot: 不认识 'wroker'.*worker")

    def test_dot_error_fails_and_keeps_the_svg(self) -> None:
        svg = self.read("diagrams/ring.svg")
        self.edit("diagrams/ring.dot", "-> b", "->")
        for goal in "diagrams", "doc":
            self.fails(goal, "ring.dot: dot 画不出")
        self.assertEqual(self.read("diagrams/ring.svg"), svg)

    def test_player_redraws_its_timeline_and_names_mistakes(self) -> None:
        (self.root / "tests/tools/bugs/01-queue").rename(self.root / "tests/tools/bugs/01-one")
        shutil.copytree(
            "stages/01-queue",
            self.root / "stages/01-one",
            dirs_exist_ok=True,
            ignore=shutil.ignore_patterns("*.md", "demo.c"),
        )
        self.append("diagrams/01-run.svg", "过期的")
        self.append(CHAPTER, "\n<!-- player: 01-run -->\n![线](../../diagrams/01-run.svg)")
        self.assertIn("重画 diagrams/01-run.svg", make(self.root, "doc").stdout)
        self.assertEqual(
            self.read("diagrams/01-run.svg"), Path("diagrams/01-run.svg").read_text("utf-8")
        )
        self.edit(CHAPTER, "01-run.svg", "ring.svg")
        self.fails("doc", "应当是它的时间线")
        self.edit(CHAPTER, "player: 01-run", "player: gone")
        self.fails("doc", "没有播放器 gone")

    def test_output_must_match_line_for_line(self) -> None:
        for wrong in "1\n3", "1\n2", "……", "……\n3\n……\n1":
            self.edit(CHAPTER, "seq 3\n1\n2\n3", f"seq 3\n{wrong}")
            self.fails("check-outputs", "seq 3 的输出和书里的不同")
            self.passes("outputs")

    def test_skipped_lines_and_samples_are_left_alone(self) -> None:
        self.edit(CHAPTER, "1\n2\n3", "……\n3")
        self.append(CHAPTER, "\n<!-- sample: echo 今天 -->\n```text\n$ echo 今天\n昨天\n```")
        before = self.read(CHAPTER)
        self.passes("check-outputs", "outputs")
        self.assertEqual(self.read(CHAPTER), before)

    def test_rewriting_keeps_the_skip(self) -> None:
        self.edit(CHAPTER, "1\n2\n3", "……\n4")
        self.passes("outputs")
        self.assertIn("```text\n$ seq 3\n……\n3\n```", self.read(CHAPTER))

    def test_a_story_is_set_from_its_data_and_must_be_current(self) -> None:
        place = {"file": SOURCE, "line": 8}
        step = {"number": 7, "thread": 1, "place": place, "caption": "<读>"}
        step.update(is_key=True, is_preemption=False)
        story = {
            "introduction": [],
            "threads": ["甲", "乙"],
            "rows": [step],
            "conclusion": [{"text": "错在第 7 步。", "place": None}],
        }
        self.append("doc/said.json", json.dumps({"stage": None, "bug": None, "story": story}))
        self.append(CHAPTER, '\n<!-- output: cp doc/said.json "$RESULT"; echo 1 -->\n```\n```')
        self.passes("outputs", "doc")
        self.assertRegex(
            self.page("02-two/index.html"),
            r'(?s)id="(story\d+-7)" class="t1 key".*乙</b>&lt;读&gt;.*source.html#l00008.*"#\1"',
        )
        self.edit("doc/said.json", '"line": 8', '"line": 9')
        self.fails("check-outputs", "02-two.jsonl: 和实际的结果不同")

    def test_failing_command(self) -> None:
        self.append(CHAPTER, "\n<!-- sample: false | cat -->\n```text\n无\n```")
        self.fails("check-outputs", "false . cat 失败了")

    def test_command_that_leaves_the_reader_in_another_folder(self) -> None:
        self.append(CHAPTER, "\n<!-- output: cd doc && echo 1 -->\n```text\n```")
        self.fails("outputs", "会把读者留在别的目录里")

    def test_commands_from_any_makefile_are_known(self) -> None:
        self.append(CHAPTER, "\n`make help` `make stage-02 install` `make dist` `make doc`")
        self.passes("check-outputs")

    def test_command_that_make_does_not_have(self) -> None:
        self.append(CHAPTER, "\n`make stage-2 tset`\n\n```sh\nmake stage-9 diff  # 注释\n```")
        self.fails("check-outputs", "没有 tset", "没有 stage-9")

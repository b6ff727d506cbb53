"""搜索：找不找得到，先给哪一条，键盘、输入法和后退好不好用。"""
from pathlib import Path
from urllib.parse import unquote

from selenium.webdriver.common.keys import Keys

from .driver import BookTest, browser, engine, every, location, one, screen, texts, until, visit

# 把每个查询放进搜索框，取回结果的地址。
RESULTS = """
const [queries, done] = arguments, box = document.getElementById("search");
(async () => {
  const found = [];
  for (box.value of queries) {
    box.dispatchEvent(new Event("input"));
    await new Promise(queueMicrotask);
    found.push([...document.querySelectorAll("#results a")].map((a) => a.pathname + a.hash));
  }
  done(found);
})();"""


def search(query: str) -> None:
    one("#search").clear()
    one("#search").send_keys(query)
    until(lambda: location().endswith("q=" + query.replace(" ", "+")))


def results(*queries: str) -> list[list[str]]:
    """各个查询的结果，写成 03-post#某一节 的样子。"""
    search("q")
    return [
        [
            unquote(url).rpartition("/html/")[2].replace("/index.html", "").replace(".html", "")
            for url in urls
        ]
        for urls in browser.execute_async_script(RESULTS, queries)
    ]


class Searching(BookTest):
    maxDiff = None

    def test_each_query_leads_to_its_section(self) -> None:
        lines = Path(__file__).with_name("queries.txt").read_text("utf-8").splitlines()
        table = dict(line.split(" → ") for line in lines if not line.startswith("#"))
        wrong = [
            f"{query} → {urls[:3]}"
            for query, urls in zip(table, results(*table))
            if not urls or table[query] not in (urls[0], urls[0] + "#", urls[0].split("#")[0])
        ]
        self.assertEqual(wrong, [])

    def test_a_name_opens_in_the_version_being_read_or_where_it_begins(self) -> None:
        for page, stage in [
            ("index.html", "03-post"),
            ("01-queue/index.html", "03-post"),
            ("05-slow-io/sources.html", "05-slow-io"),
            ("one-request.html", "05-slow-io"),
            ("11-fast/index.html", "11-fast"),
        ]:
            visit(page)
            self.assertRegex(results("uv__post")[0][1], f"^{stage}/post_8c#")

    def test_a_constant_made_by_a_macro_is_shown(self) -> None:
        search("UV_ECANCELED")
        one("#results a:has(code)").click()
        self.assertEqual(one(":target").text, "UV_ECANCELED")

    def test_answers_stay_folded(self) -> None:
        self.assertEqual(results("Y 比 B 先提交")[0][0], "05-slow-io#想一想")
        self.assertNotIn("后执行", one("#results").text)
        self.assertNotIn("01-queue#先猜一猜", results("堆内存增加了 0 字节")[0])

    def test_the_hit_is_marked_and_back_keeps_the_results(self) -> None:
        search("spurious wakeup")
        one("#search").send_keys(Keys.ENTER)
        until(lambda: every("article mark"))
        self.assertIn("虚假唤醒", texts("article mark"))
        for go in browser.back, browser.refresh, lambda: visit("index.html?q=spurious wakeup"):
            go()
            until(lambda: one("#results").is_displayed())
            self.assertEqual(one("#search").get_property("value"), "spurious wakeup")
        one("#results [href*='glossary']").click()
        self.assertIn("spurious", one("tr:target").text)

    def test_a_side_note_opens_to_show_the_hit(self) -> None:
        search("PowerPC")
        one("#search").send_keys(Keys.ENTER)
        until(lambda: "PowerPC" in texts("details[open] mark"))

    def test_escape_returns_to_the_box(self) -> None:
        search("取消")
        one("#search").send_keys(Keys.DOWN)
        browser.switch_to.active_element.send_keys(Keys.ESCAPE)
        self.assertEqual(browser.switch_to.active_element, one("#search"))
        self.assertFalse(one("#results").is_displayed())
        self.assertEqual(location(), "index.html")

    def test_an_input_method_searches_only_what_it_commits(self) -> None:
        search("q")
        one("#search").send_keys(Keys.BACKSPACE)
        engine.compose("quxiao")
        until(lambda: one("#search").get_property("value") == "quxiao")
        self.assertFalse(one("#results").is_displayed())
        engine.commit("取消")
        until(lambda: location() == "index.html?q=取消")
        self.assertIn("uv_cancel", texts("#results a")[0])

    def test_the_menu_gives_way_on_a_phone(self) -> None:
        screen(390, "light")
        visit("07-cancel/index.html")
        one("#menu").click()
        search("取消两次")
        self.assertFalse(one(".chapters").is_displayed())

    def test_odd_queries_get_a_plain_answer(self) -> None:
        for query, answer in [
            ("<b id=typed>鼹鼠</b>", "<b id=typed>鼹鼠</b>"),
            ("([\\*", "没有找到"),
            ("长" * 10000, "最多搜索 100 个字"),
        ]:
            self.assertEqual(results(query), [[]])
            self.assertIn(answer, one("#results").text)

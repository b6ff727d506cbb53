"""像读者那样用这本书：翻页、跟着链接走、复制，在宽屏和手机上看。"""
import re
from pathlib import Path

from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.wait import WebDriverWait

from .driver import BOOK, BookTest, browser, every, location, one, screen, visit

# 返回页面上的毛病。放不下的东西可以在自己的框里滚动，但不能撑宽页面，也不能盖住别的。
INSPECT = """
const all = (selector) => [...document.querySelectorAll(selector)];
all("article details").forEach((details) => (details.open = true));
const root = document.documentElement;
const boxes = all("header > *, .chapters, h1, .contents, article, .turn")
  .map((node) => [node.className || node.tagName, node.getBoundingClientRect()]);
const overlap = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
                          Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;
const pixels = (text) => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a;
return [
  root.scrollWidth > root.clientWidth && "页面被撑宽了",
  ...boxes.map(([name, box]) => box.right > root.clientWidth + 1 && `${name} 超出了屏幕`),
  ...boxes.flatMap(([a, p], i) =>
    boxes.slice(i + 1).map(([b, q]) => overlap(p, q) && `${a} 和 ${b} 重叠`)),
  ...all("svg text").map((text) => pixels(text) < 8.5 && `图里的字太小：${text.textContent}`),
  ...all("img").map((image) => !image.naturalWidth && `图没有加载：${image.src}`),
  ...all("[src], link").map((node) =>
    /^(?!file:|data:)/.test(node.src ?? node.href) && "用到了网络"),
  /[\\ue000-\\ue002]/.test(document.body.innerText) && "留下了占位符",
  root.lang !== "zh-CN" && "没有标明语言",
].filter(Boolean);
"""


def search(query: str) -> list[WebElement]:
    one("#search").clear()
    one("#search").send_keys(query)
    WebDriverWait(browser, 30).until(lambda _: one("#results").is_displayed())
    return every("#results a")


def section_text() -> str:
    """地址栏指着的那一节的文字，连同折叠起来的。"""
    return str(browser.execute_script("""
        let node = document.querySelector(":target") ?? document.querySelector("article > * > *");
        let text = "";
        do text += node.textContent;
        while ((node = node.nextElementSibling) && !node.matches(".section"));
        return text;"""))


def is_dark() -> bool:
    color = one("body").value_of_css_property("background-color")
    return int(re.findall(r"\d+", color)[0]) < 128


class BookTest(unittest.TestCase):
    def setUp(self) -> None:
        screen(1280, "light")
        visit("index.html")

    def tearDown(self) -> None:
        browser.execute_script("localStorage.clear()")
        self.assertEqual(browser.get_log("browser"), [])


class Reading(BookTest):
    def test_next_and_previous_walk_the_whole_book(self) -> None:
        pages = [a.get_attribute("href") for a in every(".chapters li > a")]
        self.assertGreater(len(pages), 7)
        for direction, rest in ("next", pages[1:]), ("prev", pages[-2::-1]):
            for page in rest:
                one(f"[rel={direction}]").click()
                self.assertEqual(browser.current_url, page)
            self.assertEqual(every(f"[rel={direction}]"), [])

    def test_a_name_leads_to_its_own_stage_and_back(self) -> None:
        for chapter in sorted(Path("stages").glob("0[1-7]-*/README.md")):
            stage = chapter.parent.name
            name = re.findall(r"<!-- snippet: \w+\.[ch] (\w+)", chapter.read_text("utf-8"))[-1]
            visit(f"{stage}/index.html")
            browser.find_element(By.XPATH, f"//figure[contains(@class, 'snippet')]"
                                           f"//a[text()='{name}']").click()
            self.assertRegex(location(), f"^{stage}/")
            self.assertEqual(one(":target").text, name)
            one(":target + * .definition a:last-child").click()
            self.assertIn(name, one(".row:target").text)
            browser.back()
            every(":target + * .backlink a")[-1].click()
            self.assertRegex(location(), f"^{stage}/index.html#")
            self.assertIn(name, section_text())

    def test_the_diff_colours_what_changed(self) -> None:
        visit("05-slow-io/index.html")
        browser.find_element(By.LINK_TEXT, "改动").click()
        colours = {one(f"{tag}.row").value_of_css_property("background-color")
                   for tag in ("ins", "del", "span")}
        self.assertEqual(len(colours), 3)

    def test_the_menu_opens_on_a_phone(self) -> None:
        screen(390, "light")
        self.assertFalse(one(".chapters").is_displayed())
        one("#menu").click()
        one(".chapters .chapter a").click()
        self.assertEqual(location(), "01-queue/index.html")


class Searching(BookTest):
    def test_a_chinese_word_lands_on_its_section(self) -> None:
        for word in "惊群", "虚假唤醒":
            visit("03-post/sources.html")
            search(word)[0].click()
            self.assertIn(word, section_text())

    def test_spaces_case_and_width_do_not_matter(self) -> None:
        first = {search(query)[0].get_attribute("href")
                 for query in ("慢 I/O", "慢I/O", " 慢　i/o ", "慢Ｉ／Ｏ")}
        self.assertEqual(len(first), 1)

    def test_a_symbol_is_found_in_the_stage_being_read(self) -> None:
        visit("04-worker/index.html")
        search("uv__post")
        one("#search").send_keys(Keys.ENTER)
        WebDriverWait(browser, 30).until(lambda _: "#" in location())
        self.assertRegex(location(), "^04-worker/post_8c.html#")
        self.assertEqual(one(":target").text, "uv__post")

    def test_what_the_reader_types_stays_text(self) -> None:
        for query in "<b id=typed>没有</b>", "([\\*没有":
            self.assertEqual(search(query), [])
            self.assertIn(query, one("#results").text)


class Looks(BookTest):
    def test_colours_follow_the_system_until_the_reader_chooses(self) -> None:
        self.assertFalse(is_dark())
        screen(1280, "dark")
        visit("01-queue/index.html")
        self.assertTrue(is_dark())
        one("#theme").click()
        visit("index.html")
        self.assertFalse(is_dark())

    def test_pages_fit_wide_and_narrow_screens(self) -> None:
        last = max(BOOK.glob("[0-9][0-9]-*")).name
        patterns = ["*.html", "*/index.html", f"{last}/sources.html", "06-*/diff.html",
                    f"{last}/loop__types_8h*", f"{last}/cancel_8c*", f"{last}/structuv__loop__s*"]
        for width, scheme in (1280, "light"), (390, "dark"):
            screen(width, scheme)
            for page in (page for pattern in patterns for page in sorted(BOOK.glob(pattern))):
                with self.subTest(page=str(page.relative_to(BOOK)), width=width):
                    visit(str(page))
                    self.assertEqual(browser.execute_script(INSPECT), [])

    def test_doxygen_leaves_no_english(self) -> None:
        english = re.compile(r"Definition|Referenced by|More\.\.\.|Go to the|Documentation|"
                             r">(Returns|Parameters|Enumerator|Functions|Data Fields)<")
        for page in BOOK.glob("*/*.html"):
            self.assertNotRegex(page.read_text("utf-8"), english, page)

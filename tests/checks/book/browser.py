"""在无头 Chromium 里像读者那样用这本书。任何一条控制台错误都算失败。"""
import os
import re
import unittest
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.wait import WebDriverWait

BOOK = Path("build/doc/html").resolve()
browser: Any = None  # selenium 的类型标注不全。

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

# 把一个播放器正在放的执行从头走到尾，返回毛病：控件挪了位置，或者有东西装不下。
WALK = """
const player = arguments[0], faults = new Set(), places = new Set();
const forward = player.querySelector(".forward");
const spills = (node) => node.scrollWidth > node.clientWidth + 1 ||
                         node.scrollHeight > node.clientHeight + 1;
for (;; forward.click()) {
  player.getAnimations({subtree: true}).forEach((animation) => animation.finish());
  places.add(`${player.offsetHeight} ${forward.offsetTop} ${forward.offsetLeft}`);
  for (const node of player.querySelectorAll(".caption, .state, .hand, .queue, .controls"))
    if (spills(node)) faults.add(`装不下：${node.textContent}`);
  if (player.dataset.outcome) return places.size > 1 ? [...faults, "版面跳动"] : [...faults];
}
"""


def setUpModule() -> None:
    global browser
    options: Any = webdriver.ChromeOptions()
    for flag in ["--headless=new", "--disable-background-networking", "--disable-component-update",
                 "--disable-dev-shm-usage", "--host-resolver-rules=MAP * ~NOTFOUND"]:
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium 的沙箱不能以 root 身份启动。
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    browser = webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options)
    unittest.addModuleCleanup(browser.quit)


def screen(width: int, scheme: str) -> None:
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
        "width": width, "height": 844, "deviceScaleFactor": 1, "mobile": False})
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {
        "features": [{"name": "prefers-color-scheme", "value": scheme}]})


def visit(page: str) -> None:
    browser.get((BOOK / page).as_uri())


def location() -> str:
    return unquote(browser.current_url).removeprefix(f"file://{BOOK}/")


def one(selector: str) -> WebElement:
    return every(selector)[0]


def every(selector: str) -> list[WebElement]:
    return list(browser.find_elements(By.CSS_SELECTOR, selector))


def texts(selector: str) -> list[str]:
    return [node.text for node in every(selector)]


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


class Playing(BookTest):
    def step_to(self, words: str) -> None:
        while words not in one(".player .caption").text:
            self.assertFalse(one(".player").get_attribute("data-outcome"), f"没有“{words}”这一步")
            one(".player .forward").click()

    def test_a_step_shows_the_queue_the_lock_and_the_line(self) -> None:
        visit("05-slow-io/index.html")
        self.step_to("把 A 排进 wq")
        self.assertEqual(texts(".queue:nth-child(2) .token"), ["标记", "A"])
        self.assertEqual(texts(".token.changed"), ["A"])
        self.assertEqual(texts(".thread.current :is(b, .lock)"), ["主线程", "mutex"])
        self.assertIn("QUEUE_INSERT_TAIL", one(".source .here").text)
        one(".player .back").click()
        self.assertEqual(texts(".queue:nth-child(2) .token"), ["标记"])
        self.step_to("把标记排进 wq")
        self.assertEqual(texts(".queue:nth-child(2) .token"), ["A", "标记"])

    def test_keys_slider_and_play(self) -> None:
        visit("03-post/index.html")
        player, count = one(".player"), one(".player .count")
        player.send_keys(Keys.LEFT, Keys.RIGHT, Keys.RIGHT, Keys.RIGHT, Keys.LEFT)
        self.assertRegex(count.text, "^2 /")
        player.send_keys(Keys.END, Keys.RIGHT)
        self.assertEqual(count.text, "结局")
        one(".player input").click()
        self.assertRegex(count.text, r"^1\d /")
        player.send_keys(Keys.HOME)
        one(".player .play").click()
        WebDriverWait(browser, 30).until(lambda _: int(count.text.split()[0]) > 1)
        one(".player .back").click()
        self.assertEqual(one(".player .play").text, "播放")

    def test_good_runs_pass_and_bugs_fail_without_moving_the_page(self) -> None:
        for width in 1280, 390:
            screen(width, "light")
            for chapter in sorted(BOOK.glob("0[1-7]-*/index.html")):
                visit(str(chapter))
                self.assertTrue(every(".player .wrong"), chapter)
                for tab in every(".player .tabs button"):
                    with self.subTest(chapter=chapter.parent.name, run=tab.text, width=width):
                        player = tab.find_element(By.XPATH, "ancestor::figure")
                        tab.send_keys(Keys.ENTER)
                        self.assertEqual(browser.execute_script(WALK, player), [])
                        self.assertEqual(player.get_attribute("data-outcome"),
                                         "failed" if tab.get_attribute("class") else "passed")

    def test_a_page_loads_only_its_own_recordings(self) -> None:
        self.assertEqual(every("[src*='players/']"), [])
        visit("04-worker/index.html")
        self.assertEqual(every("[src*='players/']"), [one("[src$='players/04-run.js']")])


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


if __name__ == "__main__":
    unittest.main()

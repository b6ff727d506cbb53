"""像读者那样用这本书：翻页、跟着链接走、复制，在宽屏和手机上看。"""
import re
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from .driver import BOOK, BookTest, browser, every, location, one, screen, texts, until, visit

# 返回页面上的毛病。没有什么可以撑宽页面、盖住别的，或者要横着滚动才看得全。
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
  ...all(".code, .code pre, .table").map((node) =>
    node.scrollWidth > node.clientWidth + 1 && `放不下：${node.innerText.slice(0, 40)}`),
  ...all(".table code").map((code) => /^\\w+$/.test(code.textContent) &&
    code.offsetHeight > 30 && `名字被拆开了：${code.textContent}`),
  ...all("svg text").map((text) => pixels(text) < 8 && `图里的字太小：${text.textContent}`),
  ...all("img").map((image) => !image.naturalWidth && `图没有加载：${image.src}`),
  ...all("[src], link").map((node) =>
    /^(?!file:|data:)/.test(node.src ?? node.href) && "用到了网络"),
  ...all(".arrow").map((arrow) => arrow.getClientRects().length > 1 && "-> 被拆开了"),
  root.lang !== "zh-CN" && "没有标明语言",
].filter(Boolean);
"""


def section_text() -> str:
    """地址栏指着的那一节的文字，连同折叠起来的。"""
    return str(
        browser.execute_script(
            """
        let node = document.querySelector(":target"), text = "";
        do text += node.textContent;
        while ((node = node.nextElementSibling) && !node.matches(".section"));
        return text;"""
        )
    )


def is_dark() -> bool:
    color = one("body").value_of_css_property("background-color")
    return int(re.findall(r"\d+", color)[0]) < 128


def is_on_screen(selector: str) -> bool:
    return bool(
        browser.execute_script(
            """
        const { left, top, width, height } = arguments[0].getBoundingClientRect();
        return arguments[0].contains(document.elementFromPoint(left + width / 2, top + height / 2));
        """,
            one(selector),
        )
    )


def click(selector: str) -> None:
    browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", one(selector))
    one(selector).click()


def pasted() -> str:
    browser.execute_script(
        "document.querySelector('main').prepend(new DOMParser()"
        ".parseFromString('<textarea>', 'text/html').body.firstChild)"
    )
    one("textarea").send_keys(Keys.CONTROL, "v")
    return str(one("textarea").get_property("value"))


def copied_by_button(figure: str) -> str:
    browser.execute_script("window.eval('setTimeout = () => {}')")  # 不让“已复制”过一会儿就消失。
    click(f"{figure} .copy")
    until(lambda: one(f"{figure} .copy").get_attribute("aria-label") == "已复制")
    return pasted()


def copied_by_hand(selector: str) -> str:
    browser.execute_script("getSelection().selectAllChildren(arguments[0])", one(selector))
    webdriver.ActionChains(browser).key_down(Keys.CONTROL).send_keys("c").key_up(
        Keys.CONTROL
    ).perform()
    return pasted().strip("\n")


class Reading(BookTest):
    def test_next_and_previous_join_the_whole_book(self) -> None:
        pages = [a.get_attribute("href") for a in every(".chapters li > a")]
        self.assertGreater(len(pages), 7)
        for before, page, after in zip([None, *pages], pages, [*pages[1:], None]):
            self.assertEqual(browser.current_url, page)
            self.assertEqual(
                [a.get_attribute("href") for a in every(".turn a")],
                list(filter(None, (before, after))),
            )
            self.assertTrue(is_on_screen(".chapters [aria-current]"), page)
            if after:
                one("[rel=next]").click()

    def test_a_name_leads_to_its_own_stage_and_back(self) -> None:
        for stage in "02-init-once", "05-slow-io", "07-cancel":
            chapter = Path("stages", stage, "README.md").read_text("utf-8")
            names = re.findall(r"<!-- snippet: \w+\.[ch] (\w+)", chapter)
            # 写在章名里的名字通向一章的开头，而不是其中的一节。
            name = next(name for name in names if name not in chapter.partition("\n")[0])
            visit(f"{stage}/index.html")
            browser.find_element(
                By.XPATH, f"//figure[contains(@class, 'snippet')]//a[text()='{name}']"
            ).click()
            self.assertRegex(location(), f"^{stage}/")
            self.assertEqual(one(":target").text, name)
            click(":target + * .definition a:last-child")
            self.assertIn(name, one(".row:target").text)
            browser.back()
            click(":target + * .backlink a")
            self.assertRegex(location(), f"^{stage}/index.html#")
            self.assertIn(name, section_text())

    def test_a_story_puts_each_step_on_its_thread_and_links_to_the_patched_line(self) -> None:
        visit("02-init-once/index.html")
        self.assertEqual(
            texts(".story[data-copy$=flag-for-once] thead b")[:2], ["主线程", "start_and_count"]
        )
        click(".story table ~ div a[href^='#']")
        self.assertEqual(texts("tr.key.t1:target td")[0], "看到 initialized 是 1")
        click("tr:target .place")
        self.assertIn("if (!initialized)", one("ins:target").text)

    def test_a_phone_has_both_tables_of_contents(self) -> None:
        screen(390, "light")
        visit("10-runloop/index.html#迁移")
        one(".contents summary").click()
        one(".contents a").click()
        self.assertTrue(is_on_screen(".section:target"))
        self.assertFalse(one(".chapters").is_displayed())
        one("#menu").click()
        self.assertTrue(is_on_screen(".chapters [aria-current]"))

    def test_the_open_menu_holds_the_page_still_and_closes_on_escape(self) -> None:
        screen(390, "light")
        visit("01-queue/index.html")
        one("#menu").click()
        self.assertEqual(one("html").value_of_css_property("overflow-y"), "hidden")
        webdriver.ActionChains(browser).send_keys(Keys.ESCAPE).perform()
        self.assertFalse(one(".chapters").is_displayed())
        self.assertEqual(one("html").value_of_css_property("overflow-y"), "visible")

    def test_a_screenshot_opens_by_itself(self) -> None:
        visit("13-node/index.html")
        click("img[src$='.png']")
        until(lambda: location().endswith(".png"))

    def test_the_first_tab_stop_skips_to_the_text(self) -> None:
        webdriver.ActionChains(browser).send_keys(Keys.TAB, Keys.ENTER).perform()
        self.assertEqual(browser.switch_to.active_element, one("main"))

    def test_a_guess_is_folded_and_stays_open_once_opened(self) -> None:
        visit("01-queue/index.html")
        # Firefox 的存储每页各有一份，tearDown 清不到这一页。
        browser.execute_script("sessionStorage.clear()")
        browser.refresh()
        self.assertIn("QUEUE_REMOVE", texts("summary code"))
        self.assertFalse(one("article details .code").is_displayed())
        click("article summary")
        for go in browser.back, browser.forward, browser.refresh:
            go()
        self.assertTrue(one("article details .code").is_displayed())


class Copying(BookTest):
    def test_a_command_is_copied_without_prompt_note_or_comment(self) -> None:
        visit("05-slow-io/index.html")
        click("article summary")
        self.assertEqual(copied_by_button(".sample"), "make stage-5")
        self.assertEqual(copied_by_hand(".sample figcaption"), "make stage-5")
        for copy, block in (copied_by_button, ".sh"), (copied_by_hand, ".sh pre"):
            self.assertEqual(copy(block), "make stage-5 exercise\nmake stage-5 grade")

    def test_a_listing_is_copied_line_for_line(self) -> None:
        visit("05-slow-io/slow__io_8c_source.html")
        source = Path("stages/05-slow-io/slow_io.c").read_text("utf-8")
        self.assertEqual(copied_by_button(".listing"), source)
        self.assertEqual(copied_by_hand(".listing pre"), source.strip("\n"))

    def test_a_diff_has_colours_line_numbers_and_signs(self) -> None:
        visit("05-slow-io/diff.html")
        rows = [one(f"{tag}.row") for tag in ("ins", "del", "span")]
        self.assertEqual(len({row.value_of_css_property("background-color") for row in rows}), 3)
        self.assertRegex(
            browser.execute_script(
                "return getComputedStyle(arguments[0], '::after').content", rows[0]
            ),
            r"\d|data-new",
        )
        self.assertRegex(copied_by_hand(".diff:has(del) pre"), r"(?s)\n-.*\n\+")


class Looks(BookTest):
    maxDiff = None

    def test_colours_follow_the_system_until_the_reader_chooses(self) -> None:
        self.assertFalse(is_dark())
        screen(1280, "dark")
        visit("01-queue/index.html")
        self.assertTrue(is_dark())
        one("#theme").click()
        visit("index.html")
        self.assertFalse(is_dark())

    def test_pages_fit_wide_and_narrow_screens(self) -> None:
        sources = [
            "11-*/sources.html",
            "07-*/diff.html",
            "07-*/whole.html",
            "11-*/cancel_8c*",
            "11-*/structuv__loop__s*",
        ]
        faults = []
        for width, scheme, patterns in [
            (1280, "light", ["index.html", "06-*/index.html"]),
            (390, "dark", ["*.html", "*/index.html"]),
        ]:
            screen(width, scheme)
            for page in (page for pattern in patterns + sources for page in BOOK.glob(pattern)):
                visit(str(page))
                where = f"{location()}，宽 {width}"
                faults += [f"{where}：{fault}" for fault in browser.execute_script(INSPECT)]
        self.assertEqual(faults, [])

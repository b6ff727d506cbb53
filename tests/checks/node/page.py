"""在浏览器里用一遍报告的网页。除了第一项，请求都是编好的，所以每个像素该是什么都算得出。"""
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

from selenium.webdriver import ActionChains, Keys

from tests.checks.browser import browser, engine, every, one, screen, texts, until

from .case import NODE, UVPOOL, Case, model, run

findings, page = import_module("command.findings"), import_module("command.page")
MS = 1_000_000
LIGHT_PANEL, DARK_PANEL = 0xEB, 0x2A  # 底色里的蓝
CHART = "document.querySelector('.timeline').timeline.chart"


def pool_of(requests, **fields):
    """每个请求是：线程，以及提交、开始、做完、回调的毫秒数。记录长 1 秒。"""
    fields = {"kinds": ["fs.stat"], "spans": [model.Span(0, 1000 * MS)], **fields}
    pool = model.Pool(Path(), 2, 7, [b"node"], 4, 2, 0, 1000 * MS, False, **fields)
    for number, (worker, *times) in enumerate(requests):
        for column, time in zip((pool.queued, pool.started, pool.ended, pool.collected), times):
            column.append(round(time * MS))
        for column in pool.kind, pool.state, pool.caller:
            column.append(0)
        pool.worker.append(worker)
        pool.texts.append(b"/%d" % number)
    return pool


def steady(busy):
    """四个线程每半毫秒各做一个请求，忙的时间占 busy。"""
    starts = [(worker, n / 2) for n in range(2000) for worker in (1, 2, 3, 4)]
    return pool_of((worker, at, at, at + busy / 2, at + busy / 2) for worker, at in starts)


def jam():
    """四个请求占着线程，直到第 800 毫秒；后面排着 120 个。最后一个最慢，还等了循环线程。"""
    holders = [(worker, 150, 150, 800, 800) for worker in (1, 2, 3, 4)]
    waiting = [(1, 200 + n, 800 + n, 800.1 + n, 800.1 + n) for n in range(119)]
    return pool_of([*holders, *waiting, (2, 319, 930, 930.1, 1000 - 0.9)])


def in_chart(script):
    """等画完了，再对着 chart 求值。"""
    until(lambda: browser.execute_script(f"return !{CHART}.frame"))
    return browser.execute_script(f"const chart = {CHART}; return {script}")


def shade(y, begin, end):
    """高度 y 处，这几毫秒里的颜色和底色平均差多少。"""
    area = f"chart.canvas.width - chart.width, {y}, chart.width, 1"
    blues = in_chart(f"[...chart.canvas.getContext('2d').getImageData({area}).data]")[2::4]
    part = blues[len(blues) * begin // 1000 : len(blues) * end // 1000]
    return abs(sum(part) / len(part) - LIGHT_PANEL)


def press(*keys):
    ActionChains(browser).send_keys(*keys).perform()


def button(text):
    return browser.find_element("xpath", f"//button[contains(., '{text}')]")


class Page(Case):
    def setUp(self):
        super().setUp()
        self.file = Path("index.html").resolve()
        screen(1280, "light")

    def tearDown(self):
        self.assertEqual(engine.errors(), [])

    def visit(self):
        browser.get(self.file.as_uri())
        one(".legend button")

    def show(self, *pools):
        table = findings.Table(["种类", *["排队\n中位"] * 11], [["fs.stat", *["1234"] * 11]])
        kinds = findings.Section("各种请求", [], table)
        words = "结论", "原因", "进程"
        found = [findings.Finding(pool, False, *words, [], kinds, [0]) for pool in pools]
        self.file.write_text("".join(page.document(found, [])))
        self.visit()

    def test_a_real_run_is_shown_and_its_texts_stay_text(self):
        path = "/</script><img src=x>&'\"全角　空格👩‍💻"
        script = """
            for (let i = 0; i < 8; i++) crypto.pbkdf2("p", "s", 2e5, 64, "sha512", () => {});
            fs.stat(process.argv[1], () => {});"""
        said = run(UVPOOL, "trace", "--js", "-o", ".", "--", NODE, "-e", script, path).stderr
        self.visit()
        for sentence in texts(".trouble h1") + texts("summary p")[:1]:
            self.assertIn(sentence, said)
        self.assertEqual(texts(".trouble .cards h2")[:2], ["怎么办", "是哪一行"])
        self.assertIn("[eval]:2 crypto.PBKDF2 8", one(".cards table").text)
        button("fs.stat").click()
        self.assertEqual(one(".chosen b").get_attribute("textContent"), f"fs.stat {path}")
        self.assertIn("[eval]:3", one(".chosen").text)
        self.assertIn("个 crypto.PBKDF2", one(".chosen").text)
        self.assertEqual(every("img"), [])

    def test_lanes_are_as_dark_as_they_were_busy(self):
        shades = []
        for busy in 0.04, 0.5, 1:
            self.show(steady(busy))
            shades.append(shade("chart.lanes.top + 9", 0, 1000))
        idle, half, full = shades
        self.assertTrue(0 < idle < full / 5 < half < full * 0.7, shades)

    def test_the_loop_has_a_lane(self):
        halves = [(0, 500 * MS, 0), (500 * MS, 1000 * MS, 50)]
        usage = [model.Usage(a, b, loop_samples=50, loop_busy=busy) for a, b, busy in halves]
        self.show(pool_of([(1, 500, 500, 501, 999)], usage=usage))
        self.assertEqual(shade("chart.loop.top + 9", 0, 490), 0)
        self.assertGreater(shade("chart.loop.top + 9", 510, 990), 100)
        self.assertGreater(shade("chart.results.top + chart.results.height - 2", 510, 990), 30)

    def test_the_keyboard_selects_and_keeps_its_place(self):
        self.show(jam())
        one("canvas").send_keys(Keys.RIGHT)
        for key, chosen in (
            (Keys.RIGHT, "/1"),
            (Keys.DOWN, "/2"),
            (Keys.UP, "/1"),
            (Keys.LEFT, "/0"),
            (Keys.ENTER, "/123"),
        ):
            press(key)
            self.assertEqual(one(".chosen b").text, f"fs.stat {chosen}")
        press(Keys.TAB, Keys.TAB, Keys.ENTER)
        self.assertEqual(one(".chosen b").text, "fs.stat /0")
        self.assertEqual(browser.switch_to.active_element, one(".chosen"))

    def test_the_rest_of_a_list_expands(self):
        self.show(jam())
        button("fs.stat").click()
        self.assertIn("排队 611 毫秒，执行了 100 微秒，等循环线程 69.0 毫秒", one(".chosen").text)
        holding, waiting = texts(".chosen h3")
        self.assertEqual(holding, "提交时占着线程的：4 个 fs.stat")
        self.assertEqual(waiting, "提交时已经在排队的：119 个 fs.stat")
        button("还有 113 个").send_keys(Keys.ENTER)
        self.assertIn("fs.stat /10，", browser.switch_to.active_element.text)
        button("还有 13 个").click()
        self.assertEqual(len(every(".chosen li")), 4 + 119)

    def test_zooming_stays_on_the_selected_request(self):
        self.show(jam())
        one("canvas").send_keys(*[Keys.RIGHT] * 5)
        for _ in range(12):
            button("放大").click()
            self.assertTrue(in_chart(f"chart.from <= {800 * MS} && {800.1 * MS} <= chart.to"))
        self.assertLess(in_chart("chart.span"), MS)

    def test_two_fingers_zoom_and_one_pans(self):
        screen(390, "light")
        self.show(jam())
        y = in_chart("chart.canvas.getBoundingClientRect().top") + 100

        def gesture(*moments):
            for kind, places in zip(("Start", "Move", "End"), (*moments, [])):
                fingers = [{"x": x, "y": y, "id": n} for n, x in enumerate(places)]
                event = {"type": f"touch{kind}", "touchPoints": fingers}
                browser.execute_cdp_cmd("Input.dispatchTouchEvent", event)

        gesture([190, 250], [100, 340])
        until(lambda: 245 * MS < in_chart("chart.span") < 255 * MS)
        begin = in_chart("chart.from")
        gesture([300], [200])
        until(lambda: in_chart("chart.from") > begin + 75 * MS)
        self.assertEqual(every(".chosen b"), [])

    def test_the_canvas_follows_a_switch_to_dark(self):
        self.show(jam())
        self.assertEqual(shade("chart.lanes.top + 9", 0, 90), 0)
        screen(1280, "dark")
        until(lambda: shade("chart.lanes.top + 9", 0, 90) == LIGHT_PANEL - DARK_PANEL)

    def test_a_table_too_wide_for_a_phone_says_so(self):
        self.show(jam())
        self.assertEqual(every(".overflows"), [])
        screen(390, "light")
        hint = "return getComputedStyle(arguments[0], '::after').content"
        self.assertIn("左右滑动", browser.execute_script(hint, one(".overflows h2")))
        self.assertLessEqual(browser.execute_script("return document.body.scrollWidth"), 390)

    def test_time_without_detail_is_not_shown_as_idle(self):
        spans = [model.Span(100 * MS, 200 * MS), model.Span(900 * MS, 1000 * MS)]
        self.show(pool_of([(1, 150, 150, 151, 151), (1, 500, 500, 600, 600)], spans=spans))
        self.assertEqual(in_chart("[chart.from, chart.to]"), [900 * MS, 1000 * MS])
        every(".spans button")[0].click()
        self.assertEqual(in_chart("[chart.from, chart.to]"), [100 * MS, 200 * MS])
        button("全部").click()
        self.assertGreater(shade("chart.lanes.top + 9", 300, 400), 0)
        button("fs.stat").click()
        self.assertIn("没有细节，不知道它前面有谁", one(".chosen").text)

    def test_too_many_requests_are_cut_around_the_worst(self):
        pool = steady(0.5)
        pool.collected[6000] += 50 * MS
        with patch.object(page, "MAX_REQUESTS", 1000):
            self.show(pool)
        self.assertIn("只画了耽误最久的那一段", one(".cut").text)
        self.assertEqual(in_chart("[chart.from, chart.to]"), [687.5 * MS, 812 * MS])

    def test_later_processes_open_on_demand(self):
        self.show(jam(), pool_of([]), jam())
        self.assertEqual(len(every("canvas")), 1)
        for summary in every("summary")[1:]:
            summary.click()
        until(lambda: len(every("canvas")) == 3)

"""在浏览器里检查播放器。"""
import json
import unittest

from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from doc.book.player.frames import misplaced_changes
from .driver import BOOK, BookTest, browser, every, one, screen, texts, until, visit

# 把一个播放器正在放的执行从头走到尾，返回毛病：控件挪了位置，或者有东西装不下。
WALK = """
const player = arguments[0], faults = new Set(), places = new Set();
const forward = player.querySelector(".forward");
const spills = (node) => node.scrollWidth > node.clientWidth + 1 ||
                         node.scrollHeight > node.clientHeight + 1;
player.dispatchEvent(new KeyboardEvent("keydown", {key: "Home", bubbles: true}));
for (;; forward.click()) {
  player.getAnimations({subtree: true}).forEach((animation) => animation.finish());
  places.add(`${player.offsetHeight} ${forward.offsetTop} ${forward.offsetLeft}`);
  for (const node of player.querySelectorAll(".caption, .state, .hand, .queue, .controls"))
    if (spills(node)) faults.add(`装不下：${node.textContent}`);
  if (player.dataset.outcome) return places.size > 1 ? [...faults, "版面跳动"] : [...faults];
}
"""
# 从当前这一步往后，走到字幕里含有这些字的那一步；返回找没找到。
STEP_TO = """
const [words, player] = arguments;
while (!player.querySelector(".caption").textContent.includes(words)) {
  if (player.dataset.outcome) return false;
  player.querySelector(".forward").click();
}
return true;
"""


def open_player(page, name):
    visit(f"{page}/index.html")
    browser.execute_script("arguments[0].scrollIntoView()", one(f"#player-{name}"))


def choose(title):
    next(tab for tab in every(".watch .tabs button") if title in tab.text).send_keys(Keys.ENTER)


def press(name):
    one(f".watch .{name}").send_keys(Keys.ENTER)


def step():
    return one(".watch .count").text.split()[0]


def caption():
    return one(".watch .caption").text


def note():
    return "".join(texts(".watch .notes p"))


class Frames(unittest.TestCase):
    def test_a_change_shown_on_the_wrong_step_is_noticed(self):
        data = (BOOK / "players/07-run.js").read_text("utf-8").partition(", ")[2]
        frames = json.loads(data.removesuffix(");\n"))[0]["frames"]
        self.assertEqual(list(misplaced_changes(frames)), [])
        changing = [i for i, frame in enumerate(frames) if frame.get("changes")]
        self.assertGreater(len(changing), 10)
        for i in changing:
            if frames[i]["changes"] != frames[i + 1].get("changes"):
                self.assertTrue(list(misplaced_changes(frames[:i] + frames[i + 1 :])), frames[i])


class Playing(BookTest):
    def step_to(self, words):
        self.assertTrue(browser.execute_script(STEP_TO, words, one(".watch")), f"没有 {words}")

    def test_a_step_shows_the_queue_the_lock_and_the_line(self):
        open_player("05-slow-io", "05-run")
        self.step_to("把 A 排进 wq")
        self.assertEqual(texts(".queue:nth-child(2) .token"), ["标记", "A"])
        self.assertEqual(texts(".token.changed"), ["A"])
        self.assertEqual(texts(".thread.current :is(b, .lock)"), ["主线程", "mutex"])
        self.assertIn("QUEUE_INSERT_TAIL", one(".source .here").text)
        self.assertRegex(one(".source .calls").text, "^uv__post › .*uv__wq_push$")
        press("back")
        self.assertEqual(texts(".queue:nth-child(2) .token"), ["标记"])
        self.step_to("执行完 A")
        self.assertIn("task->run(task)", one(".source .here").text)
        self.step_to("睡下")
        self.assertIn("不是丢了唤醒", note())
        self.assertIn("slow_io_work_running1 / 上限 1", texts(".counter"))

    def test_a_request_shows_the_lines_that_call_it_back(self):
        open_player("07-cancel", "07-run")
        choose("工作线程抢先")
        for words, line in [
            ("调用 uv_queue_work", "uv_queue_work("),
            ("active_reqs 从 0 改成 1", "active_reqs++"),
            ("执行 A", "w->work(w)"),
            ("A.node.next 是节点自己", "is_running = QUEUE_EMPTY("),
            ("A.work 是", "is_finished = w->work == NULL"),
            ("UV_EBUSY", "cancel(&A)"),
            ("调用 uv_async_send", "uv_async_send("),
            ("A 的回调", "w->done("),
        ]:
            self.step_to(words)
            self.assertIn(line, one(".source .here").text)

    def test_no_cap_parts_where_the_correct_code_sleeps_and_shows_its_own_cap(self):
        open_player("05-slow-io", "05-run")
        choose("没有上限")
        self.assertEqual(caption(), "工作线程 2看到 slow_io_work_running 是 1")
        self.assertEqual(texts(".queue:nth-child(2) .token"), ["标记"])
        self.assertIn("slow_io_work_running1 / 上限 2", texts(".counter"))

    def test_the_lost_marker_is_seen_leaving_the_hand(self):
        open_player("05-slow-io", "05-run")
        choose("不放回去")
        self.assertIn("丢下标记", caption())
        self.assertIn("at_threshold()", one(".source .here").text)
        self.assertEqual(texts(".board .marker"), [])
        press("back")
        self.assertEqual(texts(".current .marker"), ["标记"])

    def test_the_signal_lock_is_in_its_holders_hand(self):
        open_player("12-poll", "12-run")
        self.assertIn("signal_lock", texts(".free .lock"))
        for _ in "handler", "loop":
            self.step_to("signal_lock 从 0 改成 1")
            self.assertEqual(texts(".current .lock"), ["signal_lock"])
            self.step_to("signal_lock 从 1 改成 0")
            self.assertIn("signal_lock", texts(".free .lock"))

    def test_a_phone_shows_the_innermost_call(self):
        screen(390, "light")
        open_player("07-cancel", "07-run")
        self.step_to("把 A 排进 wq")
        calls, text = one(".source .calls").rect, one(".source .calls bdi").rect
        self.assertGreater(text["width"], calls["width"])
        self.assertAlmostEqual(text["x"] + text["width"], calls["x"] + calls["width"], delta=1)

    def test_keys_go_to_the_player_on_screen(self):
        open_player("06-async-send", "06-run-send")
        for key, is_done in [
            (Keys.END, lambda: texts(".watch .count")[1] == "结局"),
            (Keys.HOME, lambda: texts(".watch .count")[1].startswith("0 /")),
            (Keys.SPACE, lambda: texts(".watch .play")[1] == "暂停"),
        ]:
            one(".watch").send_keys(Keys.HOME)
            press("forward")
            browser.execute_script("arguments[0].scrollIntoView()", one("#player-06-run-work"))
            ActionChains(browser).send_keys(key).perform()
            self.assertTrue(is_done())
            self.assertEqual(step(), "1")

    def test_a_bug_opens_where_it_leaves_the_correct_run(self):
        open_player("03-post", "03-run")
        press("jump")
        self.assertIn("唤醒工作线程", caption())
        left_at = step()
        choose("先放开锁")
        self.assertIn("正确的代码", note())
        self.assertEqual(texts(".watch .summary mark"), [])
        link = every(".watch .bug .step")[-1]
        link.send_keys(Keys.ENTER)
        self.assertEqual(link.text, f"第 {step()} 步")
        self.assertIn("睡下", caption())
        self.assertFalse([row for row in texts(".bug .row") if row.strip().isdecimal()])
        choose("不再检查队列")
        self.assertEqual(texts(".watch .summary mark"), ["换了场景"])
        choose("正确的版本")
        self.assertEqual(step(), left_at)

    def test_keys_slider_and_play(self):
        open_player("03-post", "03-run")
        ActionChains(browser).send_keys(Keys.LEFT, *[Keys.RIGHT] * 3, Keys.LEFT).perform()
        self.assertEqual(step(), "2")
        browser.execute_script("scrollTo(0, 0)")
        ActionChains(browser).send_keys(Keys.RIGHT).perform()
        self.assertEqual(step(), "2")
        one(".watch").send_keys(Keys.END, Keys.RIGHT)
        self.assertEqual(step(), "结局")
        one(".watch input").click()
        self.assertRegex(step(), r"^1\d$")
        one(".watch").send_keys(Keys.HOME)
        press("play")
        until(lambda: int(step()) > 1)
        press("back")
        self.assertEqual(one(".watch .play").text, "播放")

    def test_back_and_reload_return_to_the_same_step(self):
        open_player("04-worker", "04-run")
        choose("不叫醒下一个")
        press("jump")
        left_at = step(), one(".watch input").get_property("value")
        visit("index.html")
        for move in browser.back, browser.refresh:
            move()
            self.assertEqual((step(), one(".watch input").get_property("value")), left_at)
        one(".watch").send_keys(Keys.HOME)
        self.assertEqual(one(".watch input").get_property("value"), "0")

    def test_good_runs_pass_and_bugs_fail_without_moving_the_page(self):
        pages = [
            page
            for page in [*BOOK.glob("*.html"), *BOOK.glob("*/index.html")]
            if 'class="player watch"' in page.read_text("utf-8")
        ]
        self.assertGreaterEqual(len(pages), 7)
        for page in pages:
            visit(str(page))
            for width in 1280, 390:
                screen(width, "light")
                for tab in every(".watch .tabs button"):
                    with self.subTest(page=str(page), run=tab.text, width=width):
                        player = tab.find_element(By.XPATH, "ancestor::figure")
                        tab.send_keys(Keys.ENTER)
                        self.assertEqual(browser.execute_script(WALK, player), [])
                        self.assertEqual(
                            player.get_attribute("data-outcome"),
                            "failed" if tab.get_attribute("class") else "passed",
                        )

    def test_a_page_loads_only_its_own_recordings(self):
        self.assertEqual(every("[src*='players/']"), [])
        visit("04-worker/index.html")
        self.assertEqual(every("[src*='players/']"), [one("[src$='players/04-run.js']")])

"""在浏览器里玩挑战。"""
from pathlib import Path
from tempfile import NamedTemporaryFile

from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.keys import Keys

from doc.book.player.challenges import CHALLENGES
from .driver import BOOK, BookTest, browser, engine, every, one, screen, texts, until, visit

# 一路照着提示点，直到结束；返回毛病：线程的框挪了位置，或者有东西装不下。
FOLLOW_HINTS = """
const game = arguments[0], faults = new Set(), places = new Set();
const spills = (node) => node.scrollWidth > node.clientWidth + 1 ||
                         node.scrollHeight > node.clientHeight + 1;
game.querySelector(".controls .hint").click();
while (!game.dataset.outcome) {
  game.querySelector(".controls .hint").click();
  game.querySelector(".hinted").click();
  game.getAnimations({subtree: true}).forEach((animation) => animation.finish());
  places.add([".threads", ".caption"].map((part) => game.querySelector(part).offsetTop).join());
  for (const node of game.querySelectorAll(".caption, .state, .hand, .queue, .controls"))
    if (spills(node)) faults.add(`装不下：${node.textContent}`);
}
return places.size > 1 ? [...faults, "版面跳动"] : [...faults];
"""
# 把每一种过关的走法都在正确的代码上重走；返回其中没有停在 guard 上，或者停得没有道理的。
RETRACE_ALL = """
const {challenge: {right, guard}, budget, frame} = arguments[0].game;
const {allowed, after, retrace} = window.eval("PlayerRules");
const wins = (frame, moves) => frame.node.failure ? [moves] :
  allowed(frame, budget).flatMap((move) => wins(after(frame, move), [...moves, move]));
return wins(frame, []).filter((moves) => {
  const {frames, stuck} = retrace(moves, right, budget);
  if (guard) return !frames.some((each) => each.caption.includes(guard));
  return stuck !== undefined && frames.at(-1).threads[stuck].state !== "waiting";
}).map((moves) => moves.map((move) => move.pick).join(""));
"""
BLOCK_STORAGE = """
const refuse = () => { throw new DOMException("blocked", "SecurityError"); };
for (const name of ["localStorage", "sessionStorage"])
  Object.defineProperty(window, name, {get: refuse, configurable: true});
Object.defineProperty(document, "cookie", {get: refuse, set: refuse, configurable: true});
"""
# 第 1 版的链接：两个线程都先读，再写。
LOST_UPDATE = "001122210000"


def follow_link(fragment):
    visit(f"challenges.html#{fragment}")


def open_game(name, picks=""):
    follow_link(f"v1/{name}/{picks}")
    one(f"#challenge-{name} .thread")
    return one(f"#challenge-{name}")


def type_keys(*keys):
    ActionChains(browser).send_keys(*keys).perform()


def tab_to(words):
    for _ in range(20):
        type_keys(Keys.TAB)
        if words in browser.switch_to.active_element.text:
            return type_keys(Keys.ENTER)
    raise AssertionError(f"用 Tab 走不到“{words}”")


def picks():
    return one(".challenge .copyable input").get_property("value").rpartition("/")[2]


def note():
    return one(".challenge .notes").text


def solved():
    return [figure.get_attribute("data-name") for figure in every(".solved")]


class Challenges(BookTest):
    def tearDown(self):
        expired = [f"uvpool-solved-v1-{name}=; path=/; max-age=0" for name in CHALLENGES]
        browser.execute_script("arguments[0].forEach((each) => document.cookie = each)", expired)
        super().tearDown()

    def test_each_is_won_and_the_correct_code_survives_the_same_moves(self):
        for width in 1280, 390:
            screen(width, "light")
            visit("index.html")
            for name, challenge in CHALLENGES.items():
                with self.subTest(name, width=width):
                    game = open_game(name)
                    self.assertEqual(browser.execute_script(FOLLOW_HINTS, game), [])
                    self.assertEqual(game.get_attribute("data-outcome"), "won")
                    self.assertIn(challenge.why, one(f"#challenge-{name} .result").text)
                    one(f"#challenge-{name} .primary").send_keys(Keys.ENTER)
                    self.assertIn(challenge.mend, one(f"#challenge-{name} .notes").text)
                    self.assertIn(challenge.guard, one(f"#challenge-{name} .caption").text)
        visit("index.html")
        visit("challenges.html")
        self.assertEqual(solved(), list(CHALLENGES))

    def test_every_win_is_stopped_where_the_explanation_says(self):
        for name in CHALLENGES:
            self.assertEqual(browser.execute_script(RETRACE_ALL, open_game(name)), [], name)

    def test_each_is_in_a_chapter_and_loads_only_when_opened(self):
        pages = [BOOK / "primer.html", *BOOK.glob("0[2-7]-*/index.html")]
        html = "".join(page.read_text("utf-8") for page in pages)
        self.assertEqual([name for name in CHALLENGES if f'"challenge-{name}"' not in html], [])
        visit("challenges.html")
        self.assertEqual(every("[src*='players/']"), [])

    def test_a_chapter_is_played_by_keyboard_alone_and_ticks_the_list(self):
        visit("03-post/index.html")
        one("#challenge-unlock-before-wait .open").send_keys(Keys.ENTER)
        one(".challenge .thread")
        tab_to("主线程")
        type_keys(Keys.SPACE, Keys.ENTER, "1")
        self.assertEqual(picks(), "0001")
        type_keys(Keys.LEFT, Keys.LEFT, Keys.RIGHT)
        self.assertEqual(picks(), "000")
        type_keys("r")
        self.assertEqual(picks(), "")
        type_keys("f", "1", "000", "1")
        self.assertEqual(solved(), [])
        type_keys("f")
        self.assertIn("卡死了", one(".result").text)
        tab_to("正确的代码")
        self.assertIn("走不下去了（主线程：等 mutex）", note())
        visit("challenges.html")
        self.assertEqual(solved(), ["unlock-before-wait"])

    def test_the_rules_refuse_and_the_hint_leads_back(self):
        open_game("clear-pending-late", "0")
        type_keys("0")
        self.assertIn("睡在 epoll_wait 里，现在走不了", note())
        type_keys("11111", "0", "1", "0")
        self.assertIn("没有抢占可用了", note())
        self.assertEqual((picks(), one(".challenge .count small").text), ("01111101", "还剩 0 次"))
        type_keys("h")
        self.assertIn(CHALLENGES["clear-pending-late"].hint, note())
        type_keys("h")
        tab_to("退回 1 步")
        type_keys("h")
        self.assertEqual((picks(), texts(".hinted > b")), ("0111110", ["循环线程"]))

    def test_the_lost_update_shows_what_each_thread_has_read(self):
        open_game("lost-update", "001122")
        self.assertEqual(texts(".aside"), ["读到的是 0"] * 2)
        self.assertEqual(texts(".counter"), ["count0"])

    def test_a_link_carries_the_moves_and_earns_no_tick(self):
        game = open_game("lost-update", LOST_UPDATE + "。")
        self.assertEqual(game.get_attribute("data-outcome"), "won")
        self.assertEqual((picks(), solved()), (LOST_UPDATE, []))
        type_keys(Keys.LEFT, LOST_UPDATE[-1])
        self.assertEqual(solved(), ["lost-update"])
        tab_to("下一关")
        one("#challenge-last-ticket .thread")

    def test_a_bad_link_says_what_is_wrong(self):
        for fragment, words in ("v2/lost-update/0", "更新的版本"), ("v1/gone/0", "gone"):
            follow_link(fragment)
            until(lambda: words in one(".complaint").text)
        open_game("lost-update", "0019")
        self.assertEqual((picks(), texts(".complaint")), ("001", []))
        self.assertIn("第 4 步", note())

    def test_version_1_of_the_record_is_read(self):
        visit("challenges.html")
        browser.execute_script("localStorage.setItem('uvpool-solved-v1-two-locks', '1')")
        browser.refresh()
        until(lambda: solved() == ["two-locks"])

    def test_blocked_storage_loses_only_the_tick(self):
        page = BOOK / "03-post/index.html"
        head = f'<head><base href="{page.as_uri()}"><script>{BLOCK_STORAGE}</script>'
        copy = NamedTemporaryFile("w", encoding="utf-8", suffix=".html")
        self.addCleanup(copy.close)
        print(page.read_text("utf-8").replace("<head>", head), file=copy, flush=True)
        browser.get(Path(copy.name).as_uri())
        one(".watch .forward").send_keys(Keys.ENTER)
        one("#challenge-while-to-if .open").send_keys(Keys.ENTER)
        one(".challenge .thread")
        browser.execute_script(FOLLOW_HINTS, one("#challenge-while-to-if"))
        self.assertEqual(solved(), ["while-to-if"])
        visit("challenges.html")
        self.assertEqual(solved(), [])

    def test_data_that_fails_to_load_can_be_tried_again(self):
        visit("challenges.html")
        rename = "arguments[0].dataset.name = arguments[1]"
        browser.execute_script(rename, one(".challenge"), "gone")
        one(".open").click()
        self.assertIn("没有加载成功", one(".complaint").text)
        engine.errors()  # 浏览器记下的那条“找不到文件”。
        browser.execute_script(rename, one(".challenge"), "lost-update")
        one(".open").click()
        one(".challenge .thread")
        self.assertEqual(texts(".complaint"), [])

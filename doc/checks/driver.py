"""在浏览器里打开这本书。任何一条脚本错误都算测试失败。"""
import unittest
from pathlib import Path
from urllib.parse import unquote

from tests.checks.browser import browser, engine, every, one, screen, texts, until

__all__ = ["browser", "engine", "every", "one", "screen", "texts", "until"]
__all__ += ["BOOK", "BookTest", "location", "visit"]

BOOK = Path("build/doc/html").resolve()
IS_LOADED = """return document.readyState === "complete" &&
  [...document.images].every((image) => image.complete)"""


def visit(page: str) -> None:
    browser.get(f"{BOOK.as_uri()}/{page.removeprefix(f'{BOOK}/')}")
    # 机器忙时，有的 chromedriver 不等载入完就返回。
    until(lambda: browser.execute_script(IS_LOADED))


def location() -> str:
    return unquote(browser.current_url).removeprefix(f"file://{BOOK}/")


class BookTest(unittest.TestCase):
    def setUp(self) -> None:
        screen(1280, "light")
        visit("index.html")

    def tearDown(self) -> None:
        browser.execute_script(
            "localStorage.clear(); sessionStorage.clear();"
            "document.cookie = 'uvpool-theme=; path=/; max-age=0'"
        )
        self.assertEqual(engine.errors(), [])

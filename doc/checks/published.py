"""书放在一个网站的子路径下，而且网络有时不通。"""
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from selenium.webdriver.common.keys import Keys

from .driver import BOOK, BookTest, browser, engine, every, one, until


class Handler(SimpleHTTPRequestHandler):
    unreachable = None
    missing = []

    def do_GET(self):
        if self.path == self.unreachable:
            self.send_error(503)
        else:
            super().do_GET()

    def end_headers(self):
        self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def log_message(self, *_):
        pass

    def log_request(self, code="-", size="-"):
        if code == 404:
            self.missing.append(self.path)


class Published(BookTest):
    def setUp(self):
        super().setUp()
        server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=BOOK.parent))
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        self.root = f"http://127.0.0.1:{server.server_port}/{BOOK.name}/"

    def test_links_search_and_players_stay_under_the_sub_path(self):
        browser.get(self.root)
        one("#search").send_keys("慢 I/O", Keys.ENTER)
        until(lambda: every(".player .forward"))
        self.assertTrue(browser.current_url.startswith(f"{self.root}05-slow-io/"))
        urls = browser.execute_script("return [...document.links].map((a) => a.href)")
        self.assertEqual([u for u in urls if "127.0.0.1" in u and self.root not in u], [])
        self.assertEqual(Handler.missing, [])

    def test_search_says_that_its_data_did_not_load_and_tries_again(self):
        Handler.unreachable = f"/{BOOK.name}/search-data.js"
        browser.get(self.root)
        one("#search").send_keys("取消")
        until(lambda: "没有载入" in one("#results").text)
        Handler.unreachable = None
        self.assertEqual([error for error in engine.errors() if "503" not in error], [])
        one("#search").send_keys(Keys.ENTER)
        until(lambda: "07-cancel" in browser.current_url)

"""驱动一个无头浏览器：BROWSER=chromium（默认）或 firefox。"""
import atexit
import os
import shutil
import sys
from tempfile import NamedTemporaryFile
from typing import Any, Callable

from selenium import webdriver
from selenium.webdriver.chrome.service import Service as ChromeService
from selenium.webdriver.common.by import By
from selenium.webdriver.firefox.service import Service as FirefoxService
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.wait import WebDriverWait


def program(name: str) -> str:
    return shutil.which(name) or sys.exit(f"找不到 {name}；它从哪里来，见 doc/contributing.md。")


class Chromium:
    def __init__(self) -> None:
        options: Any = webdriver.ChromeOptions()
        # 不用 PATH 里的同名脚本：结束了它，浏览器还会留着。
        options.binary_location = program("/usr/lib/chromium/chromium-headless-shell")
        for flag in [
            "--disable-background-networking",
            "--disable-gpu",
            "--disable-dev-shm-usage",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ]:
            options.add_argument(flag)
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")  # Chromium 的沙箱不能以 root 身份启动。
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        self.driver: Any = webdriver.Chrome(
            service=ChromeService(program("chromedriver")), options=options
        )
        # 完整的 Chromium 默认就有这项许可。
        self.driver.execute_cdp_cmd(
            "Browser.grantPermissions", {"permissions": ["clipboardSanitizedWrite"]}
        )

    def screen(self, width: int, scheme: str) -> None:
        self.driver.execute_cdp_cmd(
            "Emulation.setDeviceMetricsOverride",
            {"width": width, "height": 844, "deviceScaleFactor": 1, "mobile": False},
        )
        self.driver.execute_cdp_cmd(
            "Emulation.setEmulatedMedia",
            {"features": [{"name": "prefers-color-scheme", "value": scheme}]},
        )

    def compose(self, letters: str) -> None:
        self.driver.execute_cdp_cmd(
            "Input.imeSetComposition",
            {"text": letters, "selectionStart": len(letters), "selectionEnd": len(letters)},
        )

    def commit(self, word: str) -> None:
        self.driver.execute_cdp_cmd("Input.insertText", {"text": word})

    def errors(self) -> list[str]:
        return [entry["message"] for entry in self.driver.get_log("browser")]


class Firefox:
    """窗口的最小宽度、深浅色和输入法，都要通过浏览器自己的界面（chrome 上下文）来设置。"""

    def __init__(self) -> None:
        options: Any = webdriver.FirefoxOptions()
        options.add_argument("--headless")
        options.set_preference("network.dns.disabled", True)
        self.log = NamedTemporaryFile("r", errors="replace")
        service = FirefoxService(
            program("geckodriver"), log_path=self.log.name, service_args=["--allow-system-access"]
        )
        self.driver: Any = webdriver.Firefox(service=service, options=options)

    def _in_window(self, script: str, *arguments: object) -> None:
        with self.driver.context("chrome"):
            self.driver.execute_script(script, *arguments)

    def screen(self, width: int, scheme: str) -> None:
        self._in_window(
            """
            gBrowser.selectedBrowser.style.minWidth = `${arguments[0]}px`;
            gBrowser.selectedBrowser.style.maxWidth = `${arguments[0]}px`;
            Services.prefs.setIntPref("layout.css.prefers-color-scheme.content-override",
                                      arguments[1]);""",
            width,
            int(scheme == "light"),
        )
        until(lambda: self.driver.execute_script("return innerWidth") == width)

    def compose(self, letters: str) -> None:
        self._in_window(
            """
            const ime = window.ime ??= Cc["@mozilla.org/text-input-processor;1"]
              .createInstance(Ci.nsITextInputProcessor);
            ime.beginInputTransactionForTests(window);
            ime.setPendingCompositionString(arguments[0]);
            ime.appendClauseToPendingComposition(arguments[0].length, ime.ATTR_RAW_CLAUSE);
            ime.flushPendingComposition();""",
            letters,
        )

    def commit(self, word: str) -> None:
        self._in_window("window.ime.commitCompositionWith(arguments[0])", word)

    def errors(self) -> list[str]:
        return [line for line in self.log if line.startswith("JavaScript error: file:")]


engine = Firefox() if os.environ.get("BROWSER") == "firefox" else Chromium()
browser = engine.driver  # selenium 的类型标注不全。
screen = engine.screen
atexit.register(browser.quit)
browser.set_script_timeout(300)  # 有的脚本一口气试几十个查询，机器忙时很慢。


def until(condition: Callable[[], object]) -> None:
    WebDriverWait(browser, 30, poll_frequency=0.02).until(lambda _: condition())


def one(selector: str) -> WebElement:
    until(lambda: every(selector))  # 后退之后，页面的脚本也许还没有执行。
    return every(selector)[0]


def every(selector: str) -> list[WebElement]:
    return list(browser.find_elements(By.CSS_SELECTOR, selector))


def texts(selector: str) -> list[str]:
    return [node.text for node in every(selector)]

"""运行一个测试程序，把它的结果读成对象。选项和格式见 tests/support/runner.c。"""

import os
import re
from dataclasses import dataclass
from tempfile import NamedTemporaryFile
from urllib.parse import unquote

from . import process

# 每条测试都有看门狗；整个程序过了这么多秒还不结束，就是它自己出了事。
PATIENCE = 600


@dataclass(frozen=True)
class Result:
    ending: str  # passed、skipped、unmet、aborted、crashed、hung 或 exited
    name: str
    n: int
    file: str
    line: int
    promise: str
    log: str  # 失败的测试打印的话，给人看

    @property
    def has_failed(self) -> bool:
        return self.ending not in ("passed", "skipped")

    @property
    def assertion(self) -> tuple[str, int] | None:
        """不成立的断言在哪个文件的哪一行。cmocka 只用这种文字的形式给出它。"""
        found = re.search(r"(\S+):(\d+): error: Failure!", self.log)
        return (found[1], int(found[2])) if found else None

    @property
    def is_unmet(self) -> bool:
        """测试自己的检查不成立。否则它只是半路出了事，未必和这条承诺有关。"""
        return self.ending == "unmet" or self.assertion is not None


class DidNotRun(SystemExit):
    """测试程序自己没能运行，参数是它的输出。没有人接住，就带着这些话结束。"""


def parse(row: str) -> Result:
    ending, name, n, file, line, promise, log = row.split("\t")
    return Result(ending, name, int(n), file, int(line), promise, unquote(log))


def run(command: list[str], timeout: int | str, **settings: str) -> list[Result]:
    """command 是测试程序和它的选项，timeout 是看门狗的秒数，settings 是另加的环境变量。"""
    environment = os.environ | settings | {"TEST_TIMEOUT": str(timeout)}
    with NamedTemporaryFile("r", encoding="utf-8", errors="replace") as file:
        command = [*command, "--brief", "--results", file.name]
        status, output, _ = process.run(command, PATIENCE, env=environment)
        results = [parse(row.rstrip("\n")) for row in file]
    if status != 0 and not any(result.has_failed for result in results):
        raise DidNotRun(output)
    return results

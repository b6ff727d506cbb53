"""在 libuv 上运行各阶段的测试。本库通过它们，由 make test 保证。"""

from collections.abc import Iterator
from configparser import ConfigParser
from dataclasses import dataclass
from pathlib import Path

from tests.tools import runner

from .version import is_older

PATIENCE = 30
SHORT_PATIENCE = 2


@dataclass
class Promise:
    result: runner.Result
    difference: str  # 事先声明的：libuv 通不过时是怎么回事


def run(program: Path, version: str) -> Iterator[Promise]:
    unlike = ConfigParser(interpolation=None)
    unlike.read(Path(__file__).with_name("unlike.ini"), encoding="utf-8")
    declared = dict(unlike["different"])
    for name, since in unlike["since"].items():
        if is_older(version, since):
            declared[name] = f"从 {since} 起才相同"

    for result in runner.run([str(program)], SHORT_PATIENCE):
        if result.name in unlike["ours"]:
            continue
        # libuv 有时如期卡住，所以先只等一小会儿；不该卡住的，也许只是机器太忙。
        if result.ending == "hung" and result.name not in declared:
            [result] = runner.run([str(program), "--only", result.name], PATIENCE)
        yield Promise(result, declared.get(result.name, ""))

"""在一个空目录里运行 uvpool 的测试。环境变量 UVPOOL 和 NODE 是两个程序的绝对路径。"""
import json
import os
import signal
import subprocess
import sys
import time
import unittest
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

UVPOOL, NODE = os.environ["UVPOOL"], os.environ["NODE"]
HERE = Path(__file__).resolve().parent
LIB = Path(UVPOOL).parents[1] / "lib/uvpool"
SCENE = [NODE, str(HERE / "scenes.js")]
TRACE, PLUG = [UVPOOL, "trace", "-o", "t", "--"], [UVPOOL, "plug", "--"]
ONE_STAT = [NODE, "-e", "fs.stat('/', () => {})"]
PYTHON = [sys.executable, "-c"]

sys.path.append(str(LIB))
records = import_module("command.records")
model = import_module("command.model")
import_module("command.progress").PATIENCE = float("inf")


def run(*command, status=0, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=60, **options)
    assert done.returncode == status and "Traceback" not in done.stderr, done
    return done


def library_alone(**settings):
    """不经过 uvpool 命令，只靠环境变量来记录。仓库的路径里可能有空格，所以用一个链接。"""
    if not os.path.lexists("tracer.so"):
        os.symlink(LIB / "uvpool-trace.so", "tracer.so")
    return os.environ | {"LD_PRELOAD": "./tracer.so", "UVPOOL_TRACE_FOLDER": "t"} | settings


def pools(folder="t"):
    recording = records.load(Path(folder))
    assert not recording.damaged, recording.damaged
    return recording.pools


def totals(pool, kind):
    return pool.totals[pool.kinds.index(kind)]


def events(path="t/trace.json"):
    return json.loads(Path(path).read_text())["traceEvents"]


def until(condition):
    """等到 condition 成立，返回它的值。等不到的，由 Case 的闹钟来结束。"""
    while not (value := condition()):
        time.sleep(0.02)
    return value


def time_out(*_):
    raise TimeoutError


class Case(unittest.TestCase):
    def setUp(self):
        scratch = TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(scratch.name)
        signal.signal(signal.SIGALRM, time_out)
        signal.alarm(90)
        self.addCleanup(signal.alarm, 0)

    def start(self, *command, **options):
        """在后台运行，三个标准流都是管道。测试结束时，它的整个进程组都被杀死。"""
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = subprocess.Popen(command, text=True, start_new_session=True, **pipes, **options)
        self.addCleanup(self.stop, process)
        return process

    def stop(self, process):
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        with process:
            if not process.stderr.closed:
                process.stderr.read()  # 写报告的进程也结束了，才能删掉目录。

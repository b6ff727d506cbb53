"""像使用者那样，在一个真正的 Node 上运行 uvpool。参数：uvpool、node，以及只运行哪几项。"""
import json
import os
import pty
import shutil
import signal
import subprocess
import sys
import traceback
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tests.tools.terminal import tally

UVPOOL = os.path.abspath(sys.argv[1])
NODE = os.path.abspath(shutil.which(sys.argv[2]) or sys.exit(f"找不到 {sys.argv[2]}；请用 NODE= 指明。"))
HERE = Path(__file__).resolve().parent
SCENE = [NODE, str(HERE / "scenes.js")]
KEYS = [NODE, os.path.abspath("stages/13-node/service/keys.js")]
TRACE, PLUG = [UVPOOL, "trace", "-o", "t", "--"], [UVPOOL, "plug", "--"]
ODD_PATH = "/</script><img src=x>&'\"名"


def run(*command: str, status: int = 0) -> "subprocess.CompletedProcess[str]":
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert done.returncode == status, done
    return done


def events(path: str = "t/trace.json") -> list[dict[str, Any]]:
    return list(json.loads(Path(path).read_text())["traceEvents"])


def requests() -> list[dict[str, Any]]:
    return [event for event in events() if event["ph"] == "X" and event["cat"] == "request"]


def addon() -> list[str]:
    run("cc", "-shared", "-fPIC", str(HERE / "addon.c"), "-o", "job.node")
    return [NODE, "-e", "require('./job.node')"]


def counts() -> None:
    """每种请求的个数，和 Node 自己的 trace event 一致"""
    run(
        *TRACE,
        NODE,
        "--trace-event-categories=node.threadpoolwork.sync,node.fs.async,node.dns",
        *SCENE[1:],
        "mixed",
        "/",
    )
    ours = Counter(event["name"] for event in requests())
    theirs = Counter(event["name"] for event in events("node_trace.1.log") if event["ph"] in "bB")
    assert (ours["crypto.PBKDF2"], ours["crypto.Scrypt"], theirs["crypto"]) == (6, 2, 8), ours
    assert ours["zlib"] == theirs["zlib"] >= 3, (ours, theirs)
    assert ours["getaddrinfo"] == theirs["lookup"] == 4, (ours, theirs)
    assert ours["fs.stat"] == theirs["stat"] == 50, (ours, theirs)
    for call in "open", "fstat", "close":
        assert ours[f"fs.{call}"] == theirs[call], (ours, theirs)
    assert ours["fs.read"] + ours["fs.ReadFile"] == theirs["read"] == 5, (ours, theirs)


def blame() -> None:
    """谁等了谁多久，和照着定义逐段累加的结果一致"""
    run(*TRACE, *SCENE, "mixed", "/")
    sys.path.append(str(Path(UVPOOL).parents[1] / "lib/uvpool"))
    report = __import__("command.report").report
    (facts,) = map(report.Analysis, report.load(Path("t/uvpool-raw"))[0])
    lives = [
        (e["ts"] - e["args"]["wait_us"], e["ts"], e["ts"] + e["dur"], e["name"]) for e in requests()
    ]
    moments = sorted(moment for life in lives for moment in life[:3])
    behind = {(w, h): 0.0 for w in facts.pool.kinds for h in facts.pool.kinds}
    full = capped = 0.0
    for since, until in zip(moments, moments[1:]):
        now = (since + until) / 2
        waiting = [name for queued, started, _, name in lives if queued < now < started]
        running = [name for _, started, ended, name in lives if started < now < ended]
        if len(running) == 4:
            full += until - since
            for pair in ((w, h) for w in waiting for h in running):
                behind[pair] += (until - since) / 4
        elif running.count("getaddrinfo") == 2:
            capped += (until - since) * waiting.count("getaddrinfo")
    pairs = zip(
        [full, capped, *behind.values()],
        [facts.full, facts.capped, *(time for row in facts.behind for time in row)],
    )
    assert all(abs(micro - nano / 1000) < 1 for micro, nano in pairs), (behind, facts.behind)


def family() -> None:
    """npm start 之下，cluster 的每个进程和其中的 Worker 都记得到"""
    Path("package.json").write_text(json.dumps({"scripts": {"start": '"$N" "$S" family'}}))
    run("env", f"N={NODE}", f"S={SCENE[1]}", *TRACE, "npm", "--no-update-notifier", "start")
    per_process = Counter(
        e["pid"] for e in requests() if (e["name"], e["args"]["detail"]) == ("fs.lstat", "/")
    )
    assert list(per_process.values()).count(110) == 3, per_process


def addons() -> None:
    """插件的任务记在插件的名下，它的取消也记得到"""
    assert "其中 1 个被取消" in run(*TRACE, *addon()).stderr
    assert [event["name"] for event in requests()] == ["addon:job.node"] * 7


def blocked() -> None:
    """终端里的 Ctrl-C 只到达一次；四个阻塞的读，运行中和被杀死之后都看得到"""
    os.mkfifo("pipe")
    pid, terminal = pty.fork()
    if pid == 0:
        os.execv(UVPOOL, [*TRACE, *SCENE, "blocked", "pipe"])
    with open(terminal, "r+b", buffering=0) as screen:
        node = int(screen.readline())
        live = ""
        while "加线程有用" not in live or "/pipe" not in live:
            live = run(UVPOOL, "report", "t").stderr
        screen.write(b"\x03")
        assert b"SIGINT" in screen.readline()
        os.kill(node, signal.SIGKILL)
        said = ""
        while "trace.json" not in said:
            said += screen.readline().decode()
        assert os.waitpid(pid, 0)[1] == signal.SIGKILL
    assert "此刻，4 个请求在执行，1 个在排队" in live, live
    assert "进程结束时，4 个请求在执行，1 个在排队" in said and "SIGINT" not in said, said


def page() -> None:
    """网页在浏览器里说得出一个请求前面有谁；路径只是文字"""
    run(*TRACE, *SCENE, "mixed", ODD_PATH)
    from tests.checks.browser import browser, engine, every, one, until

    browser.get(Path("t/index.html").resolve().as_uri())
    until(lambda: every(".legend button"))
    browser.find_element("xpath", "//*[@class='legend']/button[.='fs.stat']").click()
    chosen = one(".chosen").text
    assert f"fs.stat {ODD_PATH}" in chosen and "提交时占着线程的" in chosen, chosen
    assert not every("img") and not engine.errors()


def plug() -> None:
    """plug 之下，密钥、取消、Worker 和退出都和原来一样；换不了就明说"""
    is_shared = run(NODE, "-p", "process.config.variables.node_shared_libuv").stdout == "true\n"
    plugged = run(*TRACE, *PLUG, *KEYS)
    assert plugged.stdout.split("\n")[1:] == run(*KEYS).stdout.split("\n")[1:]
    left_to_libuv = Counter(event["name"] for event in requests())
    assert (left_to_libuv["fs.stat"], left_to_libuv["crypto.Scrypt"]) == (1, 0 if is_shared else 5)
    assert ("静态链接了 libuv" in plugged.stderr) != is_shared, plugged.stderr
    assert sorted(run(*PLUG, *addon()).stdout.split()) == ["cancelled"] + ["done"] * 7
    run(*PLUG, *SCENE, "leaveEarly", status=5)


def main(*chosen: str) -> int:
    print(f"{NODE} {run(NODE, '--version').stdout.strip()}")
    results = []
    for check in counts, blame, family, addons, blocked, page, plug:
        if chosen and check.__name__ not in chosen:
            continue
        with TemporaryDirectory() as scratch:
            os.chdir(scratch)
            signal.alarm(120)
            try:
                check()
                results.append(True)
            except Exception:
                traceback.print_exc()
                results.append(False)
        print(f"  {'✓' if results[-1] else '✗'} {check.__doc__}")
    return tally(results) or not results


sys.exit(main(*sys.argv[3:]))

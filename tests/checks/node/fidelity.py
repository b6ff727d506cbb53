"""在一个真正的 Node 上，记下的就是发生过的。"""
import json
import os
from collections import Counter
from pathlib import Path

from .case import HERE, NODE, PLUG, SCENE, TRACE, Case, events, model, pools, run, totals, until

KEYS = [NODE, os.path.abspath("stages/13-node/service/keys.js")]


def requests():
    return [event for event in events() if event["ph"] == "X" and event["cat"] == "request"]


def addon():
    run("cc", "-shared", "-fPIC", str(HERE / "addon.c"), "-o", "job.node")
    return [NODE, "-e", "require('./job.node')"]


class Fidelity(Case):
    def test_counts(self):
        """每种请求的个数，和 Node 自己的 trace event 一致"""
        categories = "--trace-event-categories=node.threadpoolwork.sync,node.fs.async,node.dns"
        run(*TRACE, NODE, categories, *SCENE[1:], "mixed", "/")
        ours = Counter(event["name"] for event in requests())
        theirs = Counter(e["name"] for e in events("node_trace.1.log") if e["ph"] in "bB")
        assert (ours["crypto.PBKDF2"], ours["crypto.Scrypt"], theirs["crypto"]) == (6, 2, 8), ours
        assert ours["zlib"] == theirs["zlib"] >= 3, (ours, theirs)
        assert ours["getaddrinfo"] == theirs["lookup"] == 4, (ours, theirs)
        assert ours["fs.stat"] == theirs["stat"] == 50, (ours, theirs)
        for call in "open", "fstat", "close":
            assert ours[f"fs.{call}"] == theirs[call], (ours, theirs)
        assert ours["fs.read"] + ours["fs.ReadFile"] == theirs["read"] == 5, (ours, theirs)

    def test_times(self):
        """提交和回调的时刻，夹在 JavaScript 前后读到的时钟之间；墙上的时间和命令行也对"""
        long_word, one_thread = "长" * 2000, ["env", "UV_THREADPOOL_SIZE=1"]
        seen = json.loads(run(*one_thread, *TRACE, *SCENE, "clocks", "", long_word).stdout)
        (pool,) = pools()
        first, second, chained = (pool.texts.index(path) for path in (b"/1", b"/2", b"/3"))
        assert seen["before"] <= pool.queued[first] <= pool.queued[second] <= seen["after"]
        assert pool.collected[first] <= seen["in_first"] <= pool.collected[second]
        assert (pool.parent[chained], pool.parent[first]) == (second, -1)
        assert pool.thread[first] == pool.loop_thread == pool.pid
        assert abs((seen["before"] + pool.wall_offset) / 1e6 - seen["date"]) < 5000
        assert pool.arguments[-3:] == [b"clocks", b"", long_word.encode()]

    def test_family(self):
        """npm start 之下，cluster 的每个进程和其中的 Worker 都记得到"""
        Path("package.json").write_text(json.dumps({"scripts": {"start": '"$N" "$S" family'}}))
        run("env", f"N={NODE}", f"S={SCENE[1]}", *TRACE, "npm", "--no-update-notifier", "start")
        per_process = Counter(
            e["pid"] for e in requests() if (e["name"], e["args"]["detail"]) == ("fs.lstat", "/")
        )
        assert list(per_process.values()).count(110) == 3, per_process

    def test_addons(self):
        """插件的任务记在插件的名下，它的取消也记得到"""
        run(*TRACE, *addon())
        assert totals(pools()[0], "addon:job.node")[:2] == (8, 1)

    def test_blocked(self):
        """四个阻塞的读，程序还在运行就看得到，连同它们读的是哪个文件"""
        os.mkfifo("pipe")
        self.start(*TRACE, *SCENE, "blocked", "pipe").stdout.readline()
        until(lambda: sum(text.endswith(b"/pipe") for text in pools()[0].texts) == 4)
        (pool,) = pools()
        states = [pool.state[index] for index in pool.unfinished]
        assert pool.is_alive and states == [model.RUNNING] * 4 + [model.WAITING]
        assert totals(pool, "fs.read").doing.io > 0 == totals(pool, "fs.read").doing.other_thread

    def test_plug(self):
        """plug 之下，密钥、取消、Worker 和退出都和原来一样；换不了就明说"""
        variable = "process.config.variables.node_shared_libuv"
        is_shared = run(NODE, "-p", variable).stdout == "true\n"
        plugged = run(*TRACE, *PLUG, *KEYS)
        assert plugged.stdout.split("\n")[1:] == run(*KEYS).stdout.split("\n")[1:]
        in_libuv = Counter(event["name"] for event in requests())
        assert (in_libuv["fs.stat"], in_libuv["crypto.Scrypt"]) == (1, 0 if is_shared else 5)
        assert ("静态链接了 libuv" in plugged.stderr) != is_shared, plugged.stderr
        assert sorted(run(*PLUG, *addon()).stdout.split()) == ["cancelled"] + ["done"] * 7
        run(*PLUG, *SCENE, "leaveEarly", status=5)

"""报告的结论对不对：跟踪有毛病的小程序，照着建议改了，再运行一遍。

机器忙的时候 cpu 也会是一种原因，所以在计算的那几项只看最重的原因。
"""
import json
import os
import time
from datetime import datetime
from tempfile import mkdtemp

from tests.checks.node.case import HERE, NODE, UVPOOL, Case, run

SYMPTOMS = [NODE, str(HERE / "symptoms.js")]
ONE_CORE = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]


def processes(folder, *options):
    return json.loads(run(UVPOOL, "report", "--json", *options, folder).stdout)["processes"]


def wait_of(owner, kind):
    return next(each["wait_ms"] for each in owner["kinds"] if each["name"] == kind)


def environment(threads):
    return os.environ | {"LD_PRELOAD": "./symptoms.so", "UV_THREADPOOL_SIZE": str(threads)}


def trace(*symptom, threads=4, prefix=()):
    """返回最糟的进程的结论，另外添上记录所在的 folder 和终端里的 said。"""
    folder = mkdtemp(dir=".")
    command = [*prefix, UVPOOL, "trace", "-o", folder, "--", *SYMPTOMS, *map(str, symptom)]
    said = run(*command, env=environment(threads)).stderr
    return processes(folder)[0] | {"folder": folder, "said": said}


class Verdicts(Case):
    def setUp(self):
        super().setUp()
        run("cc", "-shared", "-fPIC", HERE / "symptoms.c", "-o", "symptoms.so")

    def assert_predicted(self, found, threads, real, kind):
        """机器忙的时候，线程醒来要多等一阵，所以比许诺的 15 毫秒宽。"""
        predictions = processes(found["folder"], f"--threads={threads}")[0]["predictions"]
        (predicted,) = (each for each in predictions if each["threads"] == threads)
        expected, measured = wait_of(predicted, kind)["max"], wait_of(real, kind)["max"]
        self.assertAlmostEqual(expected, measured, delta=max(60, measured / 4))

    def test_blocked_loop_is_not_blamed_on_the_pool(self):
        for in_flight in 1, 24:
            found = trace("blockedLoop", in_flight)
            self.assertEqual((found["causes"], found["suggested_threads"]), (["loop"], None))
            self.assertGreater(found["kinds"][0]["return_ms"]["max"], 150)

    def test_lock_and_helper_threads_get_a_limit(self):
        for path in "/lock/40", "/helper/40":
            found = trace("jobs", path, 12, prefix=ONE_CORE)
            self.assertEqual((found["causes"][0], found["suggested_threads"]), ("pool", None))
            self.assertEqual(found["kinds"][0]["doing"], "other_thread")
            after = trace("jobs", path, 4, found["suggested_limit"])
            self.assertNotIn("pool", after["causes"])

    def test_computing_gets_no_more_threads(self):
        found = trace("jobs", "/cpu/40", 10, prefix=ONE_CORE)
        self.assertEqual(set(found["causes"]), {"pool", "cpu"})
        self.assertEqual((found["suggested_threads"], found["suggested_limit"]), (None, 1))
        after = trace("jobs", "/cpu/40", 10, threads=16, prefix=ONE_CORE)
        self.assertEqual((after["causes"][0], after["suggested_limit"]), ("cpu", 1))
        self.assertNotIn("pool", after["causes"])

    def test_lookups_wait_for_the_cap_alone(self):
        found = trace("lookups", 2)
        self.assertEqual((found["causes"], found["suggested_threads"]), (["lookups"], 15))
        after = trace("lookups", 2, threads=15)
        self.assertEqual(after["causes"], [])
        self.assert_predicted(found, 8, trace("lookups", 2, threads=8), "getaddrinfo")

        for folders, side in ((found, after), 0), ((after, found), 1):
            said = run(UVPOOL, "report", *(each["folder"] for each in folders)).stderr
            self.assertIn("getaddrinfo 排队", said.split("变差的")[side])

    def test_users_who_wait_for_answers(self):
        found = trace("users")
        self.assertEqual((found["causes"], found["suggested_threads"]), (["pool"], 12))
        self.assert_predicted(found, 6, trace("users", threads=6), "fs.access")

    def test_one_slow_request_is_named(self):
        found = trace("oneSlow")
        self.assertIn("fs.access /io/1100", found["summary"])
        self.assertIn(found["summary"], found["said"])

    def test_hung_worker_comes_first(self):
        os.mkfifo("fifo")
        found = trace("hungWorker", "fifo")
        self.assertEqual(found["causes"], ["stuck"])
        self.assertEqual([each["detail"] for each in found["running"]], ["fifo"] * 3)

    def test_alerts_on_a_running_process(self):
        command = [UVPOOL, "trace", "-o", "t", "--", *SYMPTOMS, "recovered"]
        self.start(*command, env=environment(4)).stdout.readline()
        (whole,), (recent,) = processes("t"), processes("t", "--last", "1s")
        metrics = run(UVPOOL, "report", "t", "--prometheus").stdout
        self.assertEqual((whole["causes"], recent["causes"]), (["pool"], []))
        end = datetime.strptime(recent["end"], "%Y-%m-%dT%H:%M:%S.%f%z")
        self.assertAlmostEqual(end.timestamp(), time.time(), delta=60)
        self.assertIn(f'uvpool_cause{{pid="{whole["pid"]}",cause="pool"}} 1\n', metrics)
        self.assertNotIn("/io/", metrics)
        self.assertNotIn("symptoms.js", metrics)
        run("promtool", "check", "metrics", input=metrics)

    def test_bad_options_are_named(self):
        for option, value in ("--last", "昨天"), ("--threads", "8,0"):
            said = run(UVPOOL, "report", option, value, ".", status=2).stderr
            self.assertIn(f"而不是“{value}”", said)

"""记录不随时间变大，要紧的却都留着；读得了旧的，认得出坏的。"""
import os
import random
import shutil
import struct
import tarfile
from pathlib import Path

from .case import HERE, ONE_STAT, SCENE, TRACE, UVPOOL, Case, events, library_alone
from .case import model, pools, records, run, totals, until

SMALL = {"UVPOOL_TRACE_LIMIT": "1"}


def the_record(folder="t"):
    (path,) = Path(folder, "uvpool-raw").glob("*.trace")
    return path


def pretend_detail_was_dropped():
    with the_record().open("r+b") as file:
        file.seek(48)  # horizon 不是 0，就是丢过细节。
        file.write(struct.pack("Q", 1))


def unsettled(path):
    return sum(path.read_bytes()[128 + 3 :: 128])


def stored(name):
    with tarfile.open(HERE / "records" / f"{name}.tar.gz") as archive:
        archive.extractall()


class Limit(Case):
    def test_keeps_what_matters(self):
        """到了上限，留下的是最新的、最严重的卡顿和没做完的；合计仍然是全程的"""
        os.mkfifo("never")
        run(*SCENE, "long", "40000", status=-9, env=library_alone(**SMALL, UV_THREADPOOL_SIZE="2"))
        (pool,) = pools()
        stats = totals(pool, "fs.stat")
        assert the_record().stat().st_size == 1 << 20 and len(pool) < 10000
        assert stats.submitted == stats.wait.number == stats.run.number == 40000
        assert [pool.texts[index] for index in pool.unfinished] == [b"never"]

        # 只剩一个线程可用，所以 stat 按编号执行；细节齐全的时间段里，编号不该有缺口。
        number = {i: int(text[1:]) for i, text in enumerate(pool.texts) if text.startswith(b"/")}
        assert max(number.values()) == 39999
        for begin, end in pool.spans:
            ran = [number[i] for i in number if pool.ended[i] > begin and pool.started[i] < end]
            assert not ran or ran == list(range(ran[0], ran[-1] + 1))
        for begins, ends, longest in (
            (pool.queued, pool.started, stats.wait.longest),
            (pool.ended, pool.collected, stats.back.longest),
        ):
            ((begin, end),) = {
                (begins[i], ends[i]) for i in number if ends[i] - begins[i] == longest
            }
            assert any(span.begin <= begin and end <= span.end for span in pool.spans), pool.spans
            # 始终有 16 个请求在途，陪着它等的也该留着。
            assert sum(pool.queued[i] <= end and begin <= pool.collected[i] for i in number) >= 8

    def test_histograms(self):
        """从直方图算出的合计，和逐个请求算出的一致"""
        run(*SCENE, "storm", "3000", env=library_alone())
        exact = totals(pools()[0], "fs.stat")
        pretend_detail_was_dropped()
        rough = totals(pools()[0], "fs.stat")
        assert rough != exact and rough[:2] == exact[:2]
        for ours, true in zip(rough[2:5], exact[2:5]):
            assert (ours.number, ours.total, ours.longest) == (3000, true.total, true.longest)
            assert abs(ours.median / true.median - 1) < 0.05 > abs(ours.p99 / true.p99 - 1)

    def test_killed_before_settling(self):
        """回调过、还没算进合计就被杀死了的请求，读的时候补上"""
        os.mkfifo("never")
        run(*SCENE, "long", "100", status=-9, env=library_alone())
        assert unsettled(the_record()) > 0
        exact = totals(pools()[0], "fs.stat")
        pretend_detail_was_dropped()
        rough = totals(pools()[0], "fs.stat")
        for ours, true in zip(rough[2:5], exact[2:5]):
            assert (ours.number, ours.total, ours.longest) == (100, true.total, true.longest)

    def test_threads_settle(self):
        """退出的 Worker 不留下没结的账，否则那些格子永远腾不出来"""
        run(*SCENE, "family", env=library_alone())
        assert [unsettled(path) for path in Path("t").glob("*/*.trace")] == [0, 0, 0]

    def test_burst(self):
        """同时提交的请求比格子还多，合计也一个不少"""
        run(*SCENE, "burst", "20000", env=library_alone(**SMALL))
        stats = totals(pools()[0], "fs.stat")
        assert stats.submitted == stats.wait.number == stats.back.number == 20000
        assert the_record().stat().st_size == 1 << 20

    def test_cannot_grow(self):
        """文件加不长了，就在现有的地方里接着记"""
        run("prlimit", "--fsize=100000", *SCENE, "storm", "5000", env=library_alone())
        (pool,) = pools()
        assert pool.submitted == 5000 and pool.spans[-1].end == pool.end
        assert "加不长" in pool.gaps[0]

    def test_read_while_written(self):
        """一边改写一边读，读到的总是说得通的"""
        self.start(*SCENE, "storm", "1e9", env=library_alone(**SMALL))
        until(lambda: list(Path().glob("t/*/*.trace")) and pools() and pools()[0].submitted > 9000)
        for _ in range(5):
            (pool,) = pools()
            assert pool.is_alive and len(pool) > 1000
            assert all(SCENE[1].encode().startswith(text) for text in pool.texts)

    def test_small_process(self):
        """只有几个请求的进程，记录也只有几 KiB"""
        run(*ONE_STAT, env=library_alone())
        assert the_record().stat().st_size == 8192


class LibraryAlone(Case):
    def test_samples(self):
        """只有两个环境变量也有采样，在自己的 PID 名字空间里也一样；目录搬走了照样能读"""
        apart = ["unshare", "--user", "--map-root-user", "--pid", "--kill-child"]
        process = self.start(*apart, *SCENE, "spin", env=library_alone())
        process.stdout.readline()
        until(lambda: pools()[0].total_usage.loop_busy >= 5)
        self.stop(process)
        shutil.move("t", "moved")
        (pool,) = pools("moved")
        assert pool.pid == 1 and totals(pool, "crypto.PBKDF2").doing.computing > 0
        assert pool.total_usage.process_cpu > pool.total_usage.loop_cpu > 0
        assert "crypto.PBKDF2" in run(UVPOOL, "report", "moved").stderr

    def test_relative_folder(self):
        """子进程换了工作目录，仍然记在同一个地方"""
        run("sh", "-c", 'cd / && "$@"', "sh", *ONE_STAT, env=library_alone())
        assert pools()[0].submitted == 1

    def test_bad_limit(self):
        """上限写错了，程序照常运行，报告说出原因"""
        run(*ONE_STAT, env=library_alone(UVPOOL_TRACE_LIMIT="32MB"))
        assert "UVPOOL_TRACE_LIMIT" in run(UVPOOL, "report", "t").stderr

    def test_daemon(self):
        """命令结束之后才用到线程池的后台进程，也有记录"""
        os.mkfifo("gate")
        run(*TRACE, "sh", "-c", '(cat gate; exec "$@") >/dev/null 2>&1 &', "sh", *ONE_STAT)
        Path("gate").write_text("")
        until(lambda: [pool for pool in pools() if pool.submitted == 1 and not pool.is_alive])


class Stored(Case):
    def test_old_records(self):
        """每一版的记录都完整地打得开：请求和当时写出的 trace.json 里的一样"""

        def requests(path):
            found = [event for event in events(path) if "wait_us" in event.get("args", ())]
            facts = [(e["pid"], e["name"], e["cat"], e["tid"], e.get("dur")) for e in found]
            return sorted(zip(facts, ((e["args"]["wait_us"], e["args"]["detail"]) for e in found)))

        for name in "v1", "v2":
            stored(name)
            Path(name, "trace.json").rename("then.json")
            run(UVPOOL, "report", name)
            assert requests(f"{name}/trace.json") == requests("then.json") != []
            assert sum(sum(each.doing) for pool in pools(name) for each in pool.totals) > 0

    def test_bad_file(self):
        """记录全坏了就报错，不动原来的报告；坏了一个，就报告其余的，说出坏的是哪个"""
        run(*TRACE, *ONE_STAT)
        good, page = the_record().read_bytes(), Path("t/index.html").read_bytes()
        bad_files = {
            "截短": good[:500],
            "不是 uvpool 的记录": b"x" * 9000,
            "第 99 版": good[:8] + bytes([99]) + good[9:],
            "没有文件头": b"",
        }
        for reason, bad in bad_files.items():
            the_record().write_bytes(bad)
            assert reason in run(UVPOOL, "report", "t", status=1).stderr
            assert Path("t/index.html").read_bytes() == page
        Path("t/uvpool-raw/good.trace").write_bytes(good)
        said = run(UVPOOL, "report", "t").stderr
        assert "读不了" in said and "共有 1 个请求" in said

    def test_one_byte(self):
        """随便改一个字节：要么算作损坏，要么每个时刻仍然是可能的"""
        dice = random.Random(1)
        for name in "v1", "v2":
            stored(name)
            path = min(Path(name, "uvpool-raw").glob("*.trace"))
            good, true = path.read_bytes(), records.read(path)
            places = [at for at in range(len(good) - 4) if any(good[at : at + 4])]
            for at in dice.sample(places, 200):
                path.write_bytes(
                    good[:at] + bytes([good[at] ^ 1 << dice.randrange(8)]) + good[at + 1 :]
                )
                try:
                    pool = records.read(path)
                except model.Unreadable:
                    continue
                if pool.version > 1:  # 第 1 版没有记下进程活了多久。
                    assert abs(pool.end - pool.began - (true.end - true.began)) < 1e9, at
                for life in zip(pool.queued, pool.started, pool.ended, pool.collected):
                    assert [pool.began, *life, pool.end] == sorted([pool.began, *life, pool.end])

"""在编好的记录上检查分析：真跑起来太久的，和要对到每个数的。时间的单位是毫秒。"""
import random
import unittest
from importlib import import_module
from pathlib import Path

from tests.checks.node.case import model

periods = import_module("command.periods")
recent = import_module("command.recent")
words = import_module("command.words")
Analysis = import_module("command.analysis").Analysis

MS = 1_000_000
KINDS = ["fs.stat", "fs.read", "hash", "fs.fsync"]
STAT, READ, HASH, FSYNC = range(4)


def recorded(requests, seconds, nthreads=4, cores=8):
    """requests 的每一项是到来的时刻、种类和执行多久；按先来先服务排进线程池。"""
    pool = model.Pool(Path(), 2, 1, [], nthreads, cores, -1, seconds * 1000 * MS, False)
    pool.kinds, pool.spans = KINDS, [model.Span(pool.began, pool.end)]
    free_at = [0] * nthreads
    for index, (arrival, kind, run) in enumerate(sorted(requests)):
        worker = free_at.index(min(free_at))
        started = max(round(arrival * MS), free_at[worker])
        free_at[worker] = ended = started + round(run * MS)
        row = {"queued": round(arrival * MS), "started": started, "ended": ended, "kind": kind}
        row |= {"collected": ended, "worker": worker + 1, "parent": -1, "state": model.DONE}
        row |= {"thread": 1, "caller": 0}
        for column, value in row.items():
            getattr(pool, column).append(value)
        pool.texts.append(b"")
        pool.doing[index] = model.Doing(computing=9) if kind == HASH else model.Doing(io=9)
    return recent.since(pool, 0)  # 它会算出各个种类的合计。


def traffic(seconds):
    return [(moment, STAT, 0.02) for moment in range(0, seconds * 1000, 10)]


class Reasoning(unittest.TestCase):
    def test_a_long_trace_does_not_hide_a_stall(self):
        for seconds in 2, 75:
            facts = Analysis(recorded(traffic(seconds) + [(1000, HASH, 150)] * 4, seconds))
            self.assertEqual((facts.causes, facts.sizing.suggested), (["pool"], 5))
            self.assertEqual(facts.by_kind(facts.culprits["pool"]).most_common(1)[0][0], HASH)

    def test_many_short_victims_are_not_the_culprit(self):
        requests = [(0, HASH, 150)] * 4 + [(1, STAT, 0.02)] * 2000
        facts = Analysis(recorded(requests, 1, cores=2))
        self.assertEqual((facts.sizing.suggested, facts.limit.number), (None, 2))

    def test_a_brief_crowd_is_healthy(self):
        facts = Analysis(recorded(traffic(95) + [(5000, READ, 1)] * 260, 95))
        self.assertGreater(facts.full.total, 60 * MS)
        self.assertFalse(facts.is_trouble)

    def test_computing_gets_threads_up_to_the_cores(self):
        facts = Analysis(recorded([(0, HASH, 100)] * 64, 2))
        self.assertEqual(facts.sizing.suggested, 8)

    def test_a_busy_disk_gets_no_prediction(self):
        sizing = Analysis(recorded([(0, FSYNC, 100)] * 16, 1), [8]).sizing
        self.assertEqual((sizing.suggested, sizing.predictions), (None, {}))

    def test_an_idle_window_has_nothing_to_replay(self):
        facts = Analysis(recent.since(recorded(traffic(1), 5), 3000 * MS), [8])
        self.assertEqual((facts.causes, facts.sizing.predictions), ([], {}))

    def test_a_kind_that_missed_the_crowd_by_luck_gets_no_prediction(self):
        requests = [(100, READ, 100)] * 16 + [(0, STAT, 0.02)]
        predictions = Analysis(recorded(requests, 1), [8]).sizing.predictions
        self.assertEqual((list(predictions[8]), list(predictions[16])), ([READ], [STAT, READ]))

    def test_replay_is_exact_for_fixed_arrivals(self):
        dice = random.Random(1)
        requests = [(dice.uniform(0, 2000), READ, dice.uniform(10, 200)) for _ in range(200)]
        predictions = Analysis(recorded(requests, 10), [2, 8, 16]).sizing.predictions
        for size in 2, 8, 16:
            real = recorded(requests, 20, size).totals[READ].wait
            self.assertAlmostEqual(predictions[size][READ].median, real.median, delta=1000)
            self.assertAlmostEqual(predictions[size][READ].longest, real.longest, delta=1000)

    def test_periods_agree_with_counting(self):
        dice = random.Random(2)
        spans = [(begin, begin + dice.randrange(9)) for begin in dice.choices(range(99), k=60)]
        for count in 1, 3:
            found = periods.at_least(count, spans)
            for moment in range(110):
                running = sum(begin <= moment < end for begin, end in spans)
                self.assertEqual(found.overlap(moment, moment + 1), int(running >= count))

    def test_text_stays_text(self):
        self.assertEqual(words.printable("全\u3000角👩\u200d💻"), "全\u3000角👩\u200d💻")
        self.assertEqual(words.printable(b"\x1b[2J\n\xff\xe2\x80\xae"), r"\x1b[2J\n\xff\u202e")
        self.assertTrue(words.shortened("node /" + "很深/" * 99 + "a.js 1", 60).endswith("/a.js 1"))

"""细节丢掉了一部分的时候，从记录里的直方图算出每个种类从头到尾的合计。"""
from collections import Counter
from dataclasses import dataclass, field

from . import cells, columns
from .model import CANCELLED, DONE, RUNNING, Doing, Pool, Spread, Totals, Unreadable, rank

WAIT, RUN, BACK = range(3)


@dataclass
class Histogram:
    counts: Counter[int] = field(default_factory=Counter)  # 时长 → 次数
    total: int = 0
    longest: int = 0

    def add(self, duration: int) -> None:
        self.counts[duration] += 1
        self.total += duration
        self.longest = max(self.longest, duration)

    def add_row(self, octave: int, counts: list[int]) -> None:
        """每一段用它的中点来代表。"""
        low = 1 << octave
        for bucket, count in enumerate(counts):
            if count:
                self.counts[low + low * (2 * bucket + 1) // (2 * cells.BUCKETS)] += count

    def percentile(self, percent: int) -> int:
        left = rank(sum(self.counts.values()), percent)
        for duration, count in sorted(self.counts.items()):
            left -= count
            if left <= 0:
                return min(duration, self.longest)
        return 0

    def spread(self) -> Spread:
        number = sum(self.counts.values())
        return Spread(number, self.total, self.percentile(50), self.percentile(99), self.longest)


@dataclass
class Kind:
    submitted: int = 0
    cancelled: int = 0
    samples: list[Doing] = field(default_factory=list)
    phases: list[Histogram] = field(default_factory=lambda: [Histogram() for _ in range(3)])

    def add_cell(self, body: tuple[int, ...]) -> None:
        self.submitted += body[4]
        self.cancelled += body[5]
        self.samples.append(Doing(*body[6:10]))
        for histogram, total, longest in zip(self.phases, body[10:13], body[13:16]):
            histogram.total += int(total)
            histogram.longest = max(histogram.longest, longest)

    def totals(self) -> Totals:
        wait, run, back = (histogram.spread() for histogram in self.phases)
        return Totals(self.submitted, self.cancelled, wait, run, back, columns.summed(self.samples))


def add_unsettled(pool: Pool, kinds: list[Kind], unsettled: set[int]) -> None:
    """请求回调之后，才成批地算进直方图。"""
    for i in unsettled:
        phases, state = kinds[pool.kind[i]].phases, pool.state[i]
        phases[WAIT].add(pool.started[i] - pool.queued[i])
        if state in (DONE, RUNNING):
            phases[RUN].add(pool.ended[i] - pool.started[i])
        if state in (DONE, CANCELLED):
            phases[BACK].add(pool.collected[i] - pool.ended[i])


def total_up(
    pool: Pool, snapshot: cells.Snapshot, codes: dict[int, int], unsettled: set[int]
) -> None:
    """codes 把记录里种类的编号换成 pool.kinds 的下标。"""
    kinds = [Kind() for _ in pool.kinds]
    for index in snapshot.holding[cells.KIND]:
        body = snapshot.body(cells.KIND, index)
        kinds[codes[body[0]]].add_cell(body)
    for index in snapshot.holding[cells.TALLY]:
        number, phase, octave, *counts = snapshot.body(cells.TALLY, index)
        if octave >= 64:
            raise Unreadable("里面有不可能的时长")
        if number in codes:
            kinds[codes[number]].phases[phase].add_row(octave, counts)
    add_unsettled(pool, kinds, unsettled)
    pool.totals = [kind.totals() for kind in kinds]


def is_possible(totals: Totals, lifetime: int) -> bool:
    """进程可能正好死在记了一半的时候，所以容许差一个。"""
    return totals.cancelled <= totals.submitted and all(
        phase.longest <= lifetime
        and phase.number <= totals.submitted + 1
        and 0 <= phase.total <= (totals.submitted + 1) * phase.longest
        for phase in (totals.wait, totals.run, totals.back)
    )

"""一些时间段的并集。"""
from bisect import bisect_right
from itertools import accumulate
from typing import Iterable


class Periods:
    """重叠的部分只算一次，所以合计不会比整次运行还长。"""

    def __init__(self, spans: Iterable[tuple[int, int]]) -> None:
        self.begins: list[int] = []
        self.ends: list[int] = []
        for begin, end in sorted(spans):
            if self.ends and begin <= self.ends[-1]:
                self.ends[-1] = max(self.ends[-1], end)
            elif begin < end:
                self.begins.append(begin)
                self.ends.append(end)
        lengths = (end - begin for begin, end in zip(self.begins, self.ends))
        self._sums = list(accumulate(lengths, initial=0))
        self.total = self._sums[-1]

    def _before(self, moment: int) -> int:
        count = bisect_right(self.begins, moment)
        if count == 0:
            return 0
        return self._sums[count] - max(0, self.ends[count - 1] - moment)

    def overlap(self, begin: int, end: int) -> int:
        return max(0, self._before(end) - self._before(begin))


def at_least(count: int, spans: list[tuple[int, int]]) -> Periods:
    """至少有 count 段重叠着的时候：第 i + count 个已经开始，第 i + 1 个还没结束。"""
    begins = sorted(begin for begin, _ in spans)
    ends = sorted(end for _, end in spans)
    return Periods(pair for pair in zip(begins[count - 1 :], ends) if pair[0] < pair[1])

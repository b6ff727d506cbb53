"""检查探索器自己。参数是用 litmus.c 和 memory.c 构建的探索器。"""

import sys
from itertools import chain

from tests.tools.terminal import tally
from . import commands, verdicts


def main(litmus: str) -> int:
    results = []
    for passed, promise in chain(verdicts.check_all(litmus), commands.check_all()):
        print(f"  {'✓' if passed else '✗'} {promise}", flush=True)
        results.append(passed)
    return tally(results)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))

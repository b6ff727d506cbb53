"""读 variants.txt：在正确的答案上改一两处得到的各种答案，和它们应得的结论。"""

import re
from dataclasses import dataclass
from pathlib import Path

from tests.tools.exercise.statement import Exercise

HERE = Path(__file__).parent
# 改动里用到的调试函数。
PRELUDE = "".join(f"#include <{name}.h>\n" for name in "sched stdio stdlib string unistd".split())


@dataclass(frozen=True)
class Variant:
    verdict: str  # ✓、✗ 或 ?
    target: str
    title: str
    rows: list[str]

    def words(self, sign: str) -> list[str]:
        return [row[2:] for row in self.rows if row.startswith(f"{sign} ")]

    def edit(self, text: str) -> str:
        text = re.sub(r"(?s)/\*.*?\*/", "", text)
        for row in self.rows:
            if row.startswith(("+ ", "- ")):
                continue
            old, _, new = row.partition("→")
            found = re.search(r"[\s\\]*".join(map(re.escape, "".join(old.split()))), text)
            if found is None:
                raise LookupError(f"{self.target} 里已经没有 {old}")
            text = text[: found.start()] + new.strip() + text[found.end() :]
        return text

    def apply(self, exercise: Exercise, sources: dict[str, str]) -> dict[str, str]:
        if self.target in sources:
            return sources | {self.target: PRELUDE + self.edit(sources[self.target])}
        [blank] = [blank for blank in exercise.blanks if blank.name == self.target]
        found = blank.find(sources[blank.file])
        assert found is not None
        return sources | {
            blank.file: PRELUDE + sources[blank.file].replace(found[0], self.edit(found[0]))
        }


def variants_of(section: str) -> list[Variant]:
    sections = dict(
        re.findall(r"(?m)^\[(.*)\]\n((?:[^[\n].*\n|\n)*)", (HERE / "variants.txt").read_text())
    )
    entries = re.findall(r"(?m)^([✓✗?]) (\S+) (.*)\n((?:  .*\n)*)", sections.get(section, ""))
    return [
        Variant(verdict, target, title, [row.strip() for row in rows.splitlines()])
        for verdict, target, title, rows in entries
    ]

"""变异：在正确的答案上机械地改一处。改出来的答案，评分要么不放过，要么 survivors.txt 里有交代。"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

REPLACEMENTS = [
    (r"^( *)while \(", r"\1if ("),
    (r"\bif \(.*\)( \{)?$", r"if (true)\1"),
    (r"\bif \(.*\)( \{)?$", r"if (false)\1"),
    (" && ", " || "),
    (r" \|\| ", " && "),
    (" == ", " != "),
    (" < ", " <= "),
    (" > ", " >= "),
    (r" \+ 1\b", ""),
    (r"\bi = 0", "i = 1"),
    ("broadcast", "signal"),
    ("INSERT_TAIL", "INSERT_HEAD"),
]
# 独占一行的调用或者赋值；声明和 return 不算。
STATEMENT = re.compile(r" +(?!return|(const|struct) |\w+\** \w)[\w*].*;")
SYNCHRONIZES = re.compile(r"lock\(|sem_(wait|post)\(")


@dataclass(frozen=True)
class Mutant:
    title: str
    source: str


def edits_at(lines: list[str], at: int) -> Iterator[tuple[str, list[str]]]:
    """这一行的各种改法：怎样改的，和改完的整个文件。"""
    before, line, after = lines[:at], lines[at], lines[at + 1 :]
    for pattern, replacement in REPLACEMENTS:
        changed = re.sub(pattern, replacement, line, 1)
        if changed != line:
            yield f"{line.strip()} → {changed.strip()}", [*before, changed, *after]
    if not STATEMENT.fullmatch(line) or line.count("(") != line.count(")"):
        return
    yield f"删掉 {line.strip()}", [*before, ";", *after]

    following = after[0]
    is_sibling = len(line) - len(line.lstrip()) == len(following) - len(following.lstrip())
    if is_sibling and STATEMENT.fullmatch(following) and SYNCHRONIZES.search(line + following):
        yield f"{line.strip()} ⇄ {following.strip()}", [*before, following, line, *after[1:]]


def mutants_of(design: str, source: str) -> Iterator[Mutant]:
    lines = [line.rstrip() for line in re.sub(r"(?s)/\*.*?\*/", "", source).splitlines()]
    function = ""
    seen: Counter[str] = Counter()
    for at, line in enumerate(lines):
        if head := re.fullmatch(r"\w.*?(\w+)\(.*\{", line):
            function = head[1]
        elif line == "}":
            function = ""
        elif function:
            for change, changed in edits_at(lines, at):
                title = f"{design} {function}: {change}"
                seen[title] += 1
                repeat = f"（第 {seen[title]} 处）" if seen[title] > 1 else ""
                yield Mutant(title + repeat, "\n".join(changed))


def survivors() -> set[str]:
    rows = Path(__file__).with_name("survivors.txt").read_text().splitlines()
    return {row.strip() for row in rows if row.startswith("  ")}

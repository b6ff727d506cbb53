"""后面的阶段替换了一个文件，对前一个版本的修正就到不了那里，除非有人去看一眼。

copies.txt 给每个副本记着：上一次看它时，被它替换的那个版本的指纹。参数是刚看过的副本。
"""
import sys
from hashlib import sha256
from pathlib import Path

from tests.tools import overlay

RECORD = Path("tests/checks/sources/copies.txt")


def copies() -> dict[str, Path]:
    """每个副本，和被它替换的版本。各阶段的演示互不相干，不算。"""
    stages = [overlay.files_of(path.name) for path in overlay.stage_folders()]
    return {
        str(path): before[name]
        for before, after in zip(stages, stages[1:])
        for name, path in after.items()
        if name != "demo.c" and before.get(name, path) != path
    }


def main(*just_seen: str) -> int:
    originals = copies()
    if unknown := set(just_seen) - originals.keys():
        sys.exit(f"{'、'.join(unknown)} 不是哪个文件的副本。")
    seen = dict(line.split() for line in RECORD.read_text().splitlines())
    now = {copy: sha256(path.read_bytes()).hexdigest()[:8] for copy, path in originals.items()}
    if just_seen:
        seen.update({copy: now[copy] for copy in just_seen})
        RECORD.write_text("".join(f"{copy} {seen[copy]}\n" for copy in now if copy in seen))
    unseen = [copy for copy in now if seen.get(copy) != now[copy]]
    for copy in unseen:
        print(
            f"{copy} 替换的那个文件改过了。看看它要不要跟着改：\n"
            f"  diff {originals[copy]} {copy}\n  make check-sources SEEN={copy}"
        )
    return int(bool(unseen))


sys.exit(main(*sys.argv[1:]))

"""一个阶段由哪些文件叠成。规则只写在 stages/overlay.mk 里，这里去问 make。"""
import os
import subprocess
from functools import cache
from pathlib import Path


@cache
def files_of(stage: str) -> dict[str, Path]:
    """文件名（如 uv/loop.h）→ 它在这个阶段的版本。"""
    listed = subprocess.check_output(["make", "-s", "-f", "stages/build.mk", f"STAGE={stage}",
                                      "files"], env={"PATH": os.environ["PATH"]}, text=True)
    return {path.split("/", 2)[2]: Path(path) for path in listed.split()}

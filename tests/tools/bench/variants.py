"""每项优化值多少：对第 11 阶段只做一处改动，作为一层叠上去，再和原来的比。"""
import os
import subprocess
import sys
from pathlib import Path

from tests.tools import overlay
from .measure import Case

STAGE = "11-fast"
UNCHANGED = "什么也不改"
CASES = [
    Case("burst", 4),
    Case("window", 4),
    Case("window", 128),
    Case("pingpong", 4),
    Case("pingpong", 4, one_core=True),
    Case("small", 4),
    Case("cpu", 4),
    Case("behind", 16),
]

# 文件，原来的写法，改成什么。
CHANGES = {
    "候补不设上限": ("wq.c", "uv__pool.scouts >= usual_scouts()", "false"),
    "接力不加宽": ("wq.c", "busy > 1", "false"),
    "不分任务长短": ("wait.c", "way == UV__WAIT_SLEEP", "false"),
    "去程不用收件箱": ("post.c", "may_use_inbox(kind) &&", "false &&"),
    "回程总是加锁": ("work_submit.c", "!uv__inbox_push(&loop->inbox, &task->node)", "true"),
    "不隔开缓存行": ("pool.h", "CACHE_LINE 64", "CACHE_LINE 1"),
    "不自旋": ("wait.c", "loss_by_spinning(loop))", "MAX_LOSS_NS)"),
    "每次都自旋": ("wait.c", "waiting->debt >= MAX_DEBT_NS", "false"),
    "不攒一批": ("wait.c", "batch < MIN_BATCH", "true"),
    "总是读描述符": ("run.c", "has_notifications(loop)", "true"),
}


def write_layer(name: str) -> Path:
    file, old, new = CHANGES[name]
    source = Path("stages", STAGE, file).read_text()
    if source.count(old) != 1:
        sys.exit(f"做不出“{name}”的版本：{file} 里不再恰好有一处 {old}。")
    return overlay.write_layer(Path("build/bench", name), {file: source.replace(old, new)})


def build(name: str) -> str:
    layer = write_layer(name)
    print(f"构建“{name}”", file=sys.stderr)
    make = ["make", "-s", f"-j{os.cpu_count()}", "-f", "tests/tools/bench/build.mk", "ours"]
    settings = [f"STAGE={STAGE}", f"LAYER={layer}", f"OUT={layer}/out", "WARNINGS="]
    if subprocess.call(make + settings, env={**os.environ, "MAKEFLAGS": ""}) != 0:
        sys.exit(f"“{name}”的版本编译不过。")
    return str(layer / "out/workloads")


def programs(original: str) -> dict[str, str]:
    return {"原来的": original, UNCHANGED: original, **{name: build(name) for name in CHANGES}}

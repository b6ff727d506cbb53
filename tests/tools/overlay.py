"""一个阶段由哪些文件叠成，怎样再叠一层。规则只写在 stages/overlay.mk 里，这里去问 make。"""
import os
import subprocess
from functools import cache
from pathlib import Path


def stage_folders() -> list[Path]:
    return sorted(Path("stages").glob("[0-9][0-9]-*"))


def ask_make(rules: str, stage: str, *goals: str) -> str:
    """读者的设置不带进去。"""
    return subprocess.check_output(
        ["make", "-s", "-f", rules, f"STAGE={stage}", *goals],
        env={"PATH": os.environ["PATH"]},
        text=True,
    )


def name_in_layer(path: Path) -> str:
    return f"uv/{path.name}" if path.parent.name == "uv" else path.name


@cache
def files_of(stage: str) -> dict[str, Path]:
    """文件名（如 uv/loop.h）→ 它在这个阶段的版本。"""
    listed = ask_make("stages/build.mk", stage, "files")
    return {name_in_layer(path): path for path in map(Path, listed.split())}


def write_layer(layer: Path, files: dict[str, str]) -> Path:
    """让 layer 里恰好是这些文件。没有变的不重写，make 就不必重新编译。"""
    for path in list(layer.rglob("*.[ch]")):
        if path.read_text("utf-8") != files.get(str(path.relative_to(layer))):
            path.unlink()
    for name, text in files.items():
        if not (layer / name).exists():
            (layer / name).parent.mkdir(parents=True, exist_ok=True)
            (layer / name).write_text(text, "utf-8")
    return layer

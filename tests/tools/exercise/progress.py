"""各个练习做到哪里了。评过的答案，指纹记在 build/ 里；文件一改，指纹就对不上了。"""

from tests.tools.terminal import pad

from . import answer as answers, statement
from .answer import Answer
from .statement import KINDS, Exercise

PASSED, FAILED = "✓ 通过", "✗ 没有通过"


def record(answer: Answer, state: str) -> None:
    for old in "passed", "failed":
        (answer.exercise.out / old).unlink(missing_ok=True)
    path = answer.exercise.out / ("passed" if state == PASSED else "failed")
    path.write_text(f"{answer.fingerprint()}\n{state}")


def standing(exercise: Exercise) -> tuple[str, str]:
    """一个练习的状态，和下一步该用的命令。"""
    missing = answers.missing_files(exercise)
    if missing == exercise.files:
        return "还没开始", "exercise"
    if missing:
        return f"缺少 {'、'.join(missing)}", "exercise"
    has_passed = (exercise.out / "passed").exists()
    path = exercise.out / ("passed" if has_passed else "failed")
    if not path.exists():
        return "还没评分", "grade"
    fingerprint, _, state = path.read_text().partition("\n")
    if fingerprint != answers.read(exercise).fingerprint():
        return "评分之后改过", "grade"
    return (PASSED, "") if has_passed else (state, "grade")


def show() -> None:
    exercises = statement.load_all()
    to_do = []
    for exercise in exercises:
        state, verb = standing(exercise)
        name = f"{KINDS[exercise.kind]} KIND={exercise.kind}" if exercise.kind else exercise.stage
        print(f"  stage-{exercise.number:<3} {pad(name, 20)} {state}")
        if verb:
            to_do.append(exercise.command(verb))
    print(f"\n{len(exercises)} 个练习，通过了 {len(exercises) - len(to_do)} 个。")
    if to_do:
        print(f"下一步：{to_do[0]}")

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
    if missing := answers.missing_files(exercise):
        return "还没开始" if missing == exercise.files else f"缺少 {'、'.join(missing)}", "exercise"
    for name, default, verb in ("passed", PASSED, ""), ("failed", FAILED, "grade"):
        if (path := exercise.out / name).exists():
            fingerprint, _, state = path.read_text().partition("\n")
            is_current = fingerprint == answers.read(exercise).fingerprint()
            return (state or default, verb) if is_current else ("评分之后改过", "grade")
    return "还没评分", "grade"


def show() -> None:
    standings = [(exercise, *standing(exercise)) for exercise in statement.load_all()]
    for exercise, state, _ in standings:
        name = f"{KINDS[exercise.kind]} KIND={exercise.kind}" if exercise.kind else exercise.stage
        print(f"  stage-{exercise.number:<3} {pad(name, 18)} {state}")
    to_do = [exercise.command(verb) for exercise, _, verb in standings if verb]
    print(
        f"\n{len(standings)} 个练习，通过了 {len(standings) - len(to_do)} 个。"
        + (f"下一步：{to_do[0]}" if to_do else "")
    )

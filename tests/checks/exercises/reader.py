"""扮演读者：敲命令，交答案。每个函数都在不成立时返回要看的输出，成立时返回空的。"""

import io
from collections.abc import Sequence
from contextlib import redirect_stdout
from unittest.mock import patch

from tests.tools.exercise import answer as answers, gates, programs, report, testing
from tests.tools.exercise.answer import Answer
from tests.tools.exercise.failure import Failure
from tests.tools.exercise.statement import Exercise

Sources = dict[str, str]
NEVER_SAID = ["Traceback", "违背了承诺", "故事"]


def says(command: str, succeeds: bool, words: Sequence[str], banned: Sequence[str] = ()) -> str:
    status, output = programs.run(command.split())
    faults = [f"没有说“{word}”" for word in words if word not in output]
    faults += [f"不该说“{word}”" for word in [*banned, *NEVER_SAID] if word in output]
    if (status == 0) != succeeds:
        faults.append(f"退出码是 {status}")
    return "\n".join([*faults, output]) if faults else ""


def save(exercise: Exercise, sources: Sources) -> None:
    for file, text in sources.items():
        (exercise.work / file).parent.mkdir(parents=True, exist_ok=True)
        (exercise.work / file).write_text(text)


def graded(
    exercise: Exercise,
    sources: Sources,
    passes: bool,
    words: Sequence[str],
    banned: Sequence[str] = (),
) -> str:
    save(exercise, sources)
    return says(exercise.command("grade"), passes, words, banned)


def passes_tests(exercise: Exercise, sources: Sources) -> str:
    save(exercise, sources)
    answer = answers.read(exercise)
    answer.lay_out()
    programs.build_tests(answer)
    if answer.excused_tests:
        return f"不该免考 {answer.excused_tests}"
    return str(testing.run_tests(answer) or "")


def quick_verdict(answer: Answer) -> Failure | None:
    """只要一个结论时走的近路：不去找离起因最近的失败，卡住的测试也少等一会儿。"""
    with redirect_stdout(io.StringIO()), patch.object(testing, "WATCHDOG", 2):
        _, failure = gates.first_failure(answer)
    return failure


def is_refused(exercise: Exercise, sources: Sources) -> str:
    answer = Answer(exercise, sources)
    failure = quick_verdict(answer)
    if failure is None:
        return "通过了"
    explanation = report.explain(answer, failure)
    return "" if failure.is_verdict else explanation


def is_accepted(exercise: Exercise, sources: Sources) -> str:
    answer = Answer(exercise, sources)
    failure = quick_verdict(answer)
    return report.explain(answer, failure) if failure else ""

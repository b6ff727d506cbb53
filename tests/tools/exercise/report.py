"""把一次失败讲给读者：哪里不对，去哪一行找，重读哪一节。"""

from collections import Counter
from textwrap import indent

from .answer import Answer, Place
from .failure import Evidence, Failure
from .statement import Blank


def blanks_at(answer: Answer, places: list[Place]) -> list[Blank]:
    return [
        blank
        for blank in answer.exercise.blanks
        if any(p.file == blank.file and p.line in answer.lines_of(blank) for p in places)
    ]


def sections_about(blank: Blank, failure: Failure) -> list[str]:
    return [heading for heading, names in blank.reread.items() if failure.name in names]


def suspects(answer: Answer, failure: Failure) -> list[Blank]:
    """题目里的对照指向的，加上线程停在里面的；都没有线索，就只好人人有份。"""
    blanks, stopped_in = answer.exercise.blanks, blanks_at(answer, failure.places)
    if failure.evidence == Evidence.CRASH and stopped_in:
        return stopped_in
    return [b for b in blanks if sections_about(b, failure) or b in stopped_in] or blanks


def locate(answer: Answer, blank: Blank) -> str:
    line = next(iter(answer.lines_of(blank)), 1)
    return f"  {answer.exercise.work / blank.file}:{line}  {blank.name}"


def reread(answer: Answer, blanks: list[Blank], failure: Failure) -> str:
    headings = [
        heading
        for blank in blanks
        for heading in sections_about(blank, failure) or list(blank.reread)[:1]
    ]
    quoted = "".join(f"“{heading}”" for heading in dict.fromkeys(headings))
    return f"重读：第 {answer.exercise.number} 章的{quoted}（{answer.exercise.chapter}）"


def unwritten_cause(answer: Answer, failure: Failure) -> Blank | None:
    """因为还没写而导致这次失败的空。宏不在调用栈上，只能从嫌疑里找。"""
    candidates = blanks_at(answer, failure.places) or suspects(answer, failure)
    return next((blank for blank in candidates if answer.is_unwritten(blank)), None)


def explain_unwritten(answer: Answer, failure: Failure, cause: Blank) -> list[str]:
    lines = ["✗ 测试要用到的代码还没写（写好之后，删掉占位的 abort）：", locate(answer, cause)]
    rest = [b for b in answer.exercise.blanks if answer.is_unwritten(b) and b != cause]
    if rest:
        lines += ["其余还没写的：", *(locate(answer, blank) for blank in rest)]
    return [*lines, reread(answer, [cause], failure)]


def whereabouts(answer: Answer, places: list[Place]) -> list[str]:
    lines = ["出事时，你的代码执行到："] if places else []
    for place, threads in Counter(places).items():
        line = f"  {answer.exercise.work / place.file}:{place.line}  {answer.text_at(place)}"
        lines.append(f"{line}（{threads} 个线程）" if threads > 1 else line)
    return lines


def advice(answer: Answer, failure: Failure) -> list[str]:
    exercise = answer.exercise
    lines = []
    if exercise.blanks:
        blanks = suspects(answer, failure)
        lines += ["先检查：", *(locate(answer, blank) for blank in blanks)]
        lines.append(reread(answer, blanks, failure))
    if exercise.steps and failure.evidence != Evidence.SANITIZER:
        number = list(exercise.steps).index(exercise.step_of(failure.name)) + 1
        lines.append(f"重读：doc/exercises.md 里“{exercise.about['title']}”的第 {number} 步")
    if exercise.lines("hints"):
        lines.append(f"想要提示：{exercise.command('exercise')} HINT=1")
    return lines


def explain(answer: Answer, failure: Failure) -> str:
    details = indent(failure.details, "  ")
    if not failure.is_verdict:
        return f"? {failure.headline}，所以还不算通过；这不说明答案有错。\n{details}"
    if cause := unwritten_cause(answer, failure):
        return "\n".join(explain_unwritten(answer, failure, cause))
    lines = [f"✗ {failure.headline}", details, ""]
    lines += whereabouts(answer, failure.places)
    lines += advice(answer, failure)
    return "\n".join([*lines, f"重现：{failure.command}"])

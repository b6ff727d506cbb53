"""把一次失败讲给读者：违背了什么，去哪一行找，重读哪一节。"""

from collections import Counter
from textwrap import indent

from .answer import Answer, Place
from .checks import Failure, step_of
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


def unwritten_cause(answer: Answer, failure: Failure) -> list[Blank]:
    """因为还没写而导致这次失败的空。宏不在调用栈上，只能从嫌疑里找。"""
    candidates = blanks_at(answer, failure.places) or suspects(answer, failure)
    return [blank for blank in candidates if answer.is_unwritten(blank)][:1]


def advice(answer: Answer, failure: Failure) -> list[str]:
    exercise = answer.exercise
    if exercise.kind == "debug":
        return [f"想要提示：{exercise.command('exercise')} HINT=1"]
    if exercise.kind == "pool" and "Sanitizer" in failure.details:
        return []
    if exercise.kind == "pool":
        number = list(exercise.steps).index(step_of(answer, failure)) + 1
        return [f"重读：约定的第 {number} 步（doc/exercises.md）"]
    blanks = suspects(answer, failure)
    return ["先检查：", *(locate(answer, blank) for blank in blanks), reread(answer, blanks, failure)]


def explain_unwritten(answer: Answer, failure: Failure, cause: list[Blank]) -> list[str]:
    rest = [b for b in answer.exercise.blanks if answer.is_unwritten(b) and b not in cause]
    return [
        "",
        "这条承诺要用到的代码还没写（写好之后，删掉占位的 abort）：",
        locate(answer, cause[0]),
        *["其余还没写的："] * bool(rest),
        *(locate(answer, blank) for blank in rest),
        reread(answer, cause, failure),
    ]


def explain(answer: Answer, failure: Failure) -> str:
    if not failure.is_verdict:
        return f"? 没有结论：{failure.promise}。\n{indent(failure.details, '  ')}"
    lines = [f"✗ {failure.promise}"]
    if cause := unwritten_cause(answer, failure):
        return "\n".join(lines + explain_unwritten(answer, failure, cause))

    lines += [indent(failure.details, "  "), ""]
    if failure.places:
        lines.append("出事时，你的代码执行到：")
        lines += [
            f"  {answer.exercise.work / place.file}:{place.line}  {answer.text_at(place)}"
            + f"（{count} 个线程）" * (count > 1)
            for place, count in Counter(failure.places).items()
        ]
    return "\n".join([*lines, *advice(answer, failure), f"重现：{failure.debug}"])

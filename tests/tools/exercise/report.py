"""把一次失败讲给读者：违背了什么，去哪一行找，重读哪一节。"""

from collections import Counter
from textwrap import indent

from .answer import Answer, Place
from .checks import Failure
from .statement import Blank


def blanks_at(answer: Answer, places: list[Place]) -> list[Blank]:
    return [blank for blank in answer.exercise.blanks
            if any(p.file == blank.file and p.line in answer.lines_of(blank) for p in places)]


def sections_about(blank: Blank, failure: Failure) -> list[str]:
    return [heading for heading, names in blank.reread.items() if set(failure.names) & set(names)]


def suspects(answer: Answer, failure: Failure) -> list[Blank]:
    """题目里的对照指向的，加上线程停在里面的；都没有线索，就只好人人有份。"""
    blanks, stopped_in = answer.exercise.blanks, blanks_at(answer, failure.places)
    return [b for b in blanks if sections_about(b, failure) or b in stopped_in] or blanks


def locate(answer: Answer, blank: Blank) -> str:
    line = next(iter(answer.lines_of(blank)), 1)
    return f"  {answer.exercise.work / blank.file}:{line}  {blank.name}"


def reread(answer: Answer, blanks: list[Blank], failure: Failure) -> str:
    headings = [heading for blank in blanks
                for heading in sections_about(blank, failure) or list(blank.reread)[:1]]
    quoted = "".join(f"“{heading}”" for heading in dict.fromkeys(headings))
    return f"重读：第 {answer.exercise.number} 章的{quoted}（{answer.exercise.chapter}）"


def unwritten_cause(answer: Answer, failure: Failure) -> list[Blank]:
    """因为还没写而导致这次失败的空。宏不在调用栈上，只能从嫌疑里找。"""
    candidates = blanks_at(answer, failure.places) or suspects(answer, failure)
    return [blank for blank in candidates if answer.is_unwritten(blank)][:1]


def explain(answer: Answer, failure: Failure) -> str:
    lines = [f"✗ {failure.promise}"]
    if cause := unwritten_cause(answer, failure):
        rest = [b for b in answer.exercise.blanks if answer.is_unwritten(b) and b not in cause]
        lines += ["", "这条承诺要用到的代码还没写（写好之后，删掉占位的 abort）：", locate(answer, cause[0])]
        lines += ["其余还没写的：", *(locate(answer, blank) for blank in rest)] if rest else []
        return "\n".join([*lines, reread(answer, cause, failure)])

    lines += [indent(failure.details, "  "), ""]
    if failure.places:
        lines.append("出事时，你的代码执行到：")
        lines += [f"  {answer.exercise.work / place.file}:{place.line}  {answer.text_at(place)}"
                  + f"（{count} 个线程）" * (count > 1)
                  for place, count in Counter(failure.places).items()]
    blanks = suspects(answer, failure)
    lines += ["先检查：", *(locate(answer, blank) for blank in blanks), reread(answer, blanks, failure)]
    return "\n".join(lines + [f"重现：{failure.debug}"] * bool(failure.debug))

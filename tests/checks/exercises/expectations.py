"""每一种练习要检查些什么。"""

import os
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from unittest.mock import patch

from tests.tools.bugs import bugs
from tests.tools.exercise import exploring
from tests.tools.exercise.answer import DISPLACED, Answer
from tests.tools.exercise.programs import Unbuildable
from tests.tools.exercise.statement import Exercise
from tests.tools.terminal import setting
from .mutants import mutants_of, survivors
from .reader import Sources, graded, is_accepted, is_refused, passes_tests, save, says
from .variants import HERE, Variant, variants_of

Check = tuple[str, Callable[[], str]]  # 标题，和一个函数：不成立时，它返回要看的输出
IS_THOROUGH = bool(setting("ALL"))
# 平时每隔这么多个变异才试一个。
MUTANT_STRIDE = 100
EXCUSE = "不考后来添的测试"


def headings_in(path: Path) -> list[str]:
    return re.findall(r"^#+ (.*)", path.read_text(), re.M)


def pointers_are_live(exercise: Exercise) -> str:
    sources = "".join(path.read_text() for path in Path("tests").rglob("*.c"))
    existing = re.findall(r"^(?:TEST\w*|SCENARIO\w*)\(\s*(?:\d+,\s*)?(\w+)", sources, re.M)
    existing += headings_in(exercise.chapter) + headings_in(Path("doc/exercises.md"))
    wanted = re.findall(r"SCENARIO=(\w+)", exercise.about.get("hints", ""))
    wanted += exercise.lines("title")
    for blank in exercise.blanks:
        for heading, names in blank.reread.items():
            wanted += [heading, *names]
    return "、".join(word for word in wanted if word not in existing)


def check_variant(exercise: Exercise, base: Sources, variant: Variant) -> str:
    sources, words = variant.apply(exercise, base), variant.words("+")
    if variant.verdict == "✗" and not words:
        return is_refused(exercise, sources)
    # 死循环白白地占着 CPU，不必等满看门狗平时的秒数。
    impatience = {"TEST_TIMEOUT": "1"} if "死循环" in "".join(words) else {}
    with patch.dict(os.environ, impatience):
        return graded(exercise, sources, variant.verdict == "✓", words, variant.words("-"))


def variant_checks(exercise: Exercise, section: str, right: Sources) -> Iterator[Check]:
    for variant in variants_of(section):
        title = f"{variant.verdict} {variant.target}：{variant.title}"
        yield title, partial(check_variant, exercise, right, variant)


def in_the_book(exercise: Exercise) -> Sources:
    return {file: exercise.original(file) for file in exercise.files}


def runs_as_layer(exercise: Exercise, sources: Sources, succeeds: bool) -> str:
    save(exercise, sources)
    command = f"make stage-{exercise.number} LAYER={exercise.work} CFLAGS=-O0"
    return says(command, succeeds, [], ["error"])


def is_right(exercise: Exercise, sources: Sources) -> str:
    """书里的代码，make explore 和带着 sanitizer 的 make test 都查过，所以平时只过第一道关。"""
    if IS_THOROUGH:
        return graded(exercise, sources, True, ["通过了"], [EXCUSE])
    return passes_tests(exercise, sources)


def stored_checks(exercise: Exercise) -> Iterator[Check]:
    """用第 1 版的题目写成的答案。读者手里有这样的文件，所以它们永远不改。"""
    for folder in sorted(HERE.glob(f"stored/{exercise.name}*")):
        old = in_the_book(exercise) | {path.stem: path.read_text() for path in folder.iterdir()}
        title = f"第 1 版的答案 {folder.name}"
        if folder.name.endswith("-excused"):
            yield f"{title} 通过，免考的有说明", partial(graded, exercise, old, True, [EXCUSE])
        else:
            yield f"{title} 通过", partial(is_right, exercise, old)
        if exercise.number == 2:  # 各章的做法都一样，挑编译得最快的。
            yield f"{title} 能直接当作 LAYER", partial(runs_as_layer, exercise, old, True)


def blanks_checks(exercise: Exercise) -> Iterator[Check]:
    grade, right = partial(graded, exercise), in_the_book(exercise)
    yield "空白的答案能编译，但不通过", partial(grade, {}, False, ["✓ 编译", "还没写", "重读"])
    cure = ["是空的", exercise.command("exercise")]
    yield "空文件：说明怎样拿回题目", partial(grade, {exercise.files[0]: "\n"}, False, cure)

    windows = {file: "\ufeff" + text.replace("\n", "\r\n") for file, text in right.items()}
    yield "参考答案通过，用 Windows 的格式保存也一样", partial(is_right, exercise, windows)
    yield from stored_checks(exercise)

    for bug in bugs.all_bugs():
        changed = bugs.patched_files(bug) if bug.stage == exercise.stage else {}
        if changed and set(changed) <= set(exercise.files):
            yield f"✗ {bug.name}", partial(is_refused, exercise, right | changed)
    yield from variant_checks(exercise, exercise.name, right)


def explorer_finds_it(exercise: Exercise) -> str:
    answer = Answer(exercise, {file: exercise.starter(file) for file in exercise.files})
    answer.lay_out()
    failure = exploring.explore(answer)
    return "" if failure and failure.is_verdict else "探索器没有找到这个错误"


def debug_checks(exercise: Exercise) -> Iterator[Check]:
    right = in_the_book(exercise)
    yield "使用者的程序出现症状", partial(runs_as_layer, exercise, {}, False)
    yield "建议的 explore 命令能找到错误", partial(explorer_finds_it, exercise)
    words, banned = ["✓ 编译", "✗", "HINT=1"], ["先检查", "没有结论", "不参加编译"]
    yield "原样不通过，也不说出错在哪个函数", partial(graded, exercise, {}, False, words, banned)
    # 改回去就是书里的代码，其余几道关在填空的参考答案上检查过了。
    yield "改回去就能通过测试", partial(passes_tests, exercise, right)
    yield "改回去，症状就消失", partial(runs_as_layer, exercise, right, True)
    yield from variant_checks(exercise, exercise.name, right)


def designs_of(exercise: Exercise) -> dict[str, str]:
    """设计各不相同的几份正确答案。"""
    paths = sorted(HERE.glob(f"designs/{exercise.name}/*.c"))
    designs = {path.stem: path.read_text() for path in paths}
    if exercise.kind == "pool":
        designs["book"] = "".join(map(exercise.original, ["pool.c", *DISPLACED]))
    return designs


def is_killed(exercise: Exercise, sources: Sources) -> str:
    try:
        return is_refused(exercise, sources)
    except Unbuildable:
        return ""  # 机械的改动不保证合乎语法。


def mutant_checks(exercise: Exercise, design: str, source: str) -> Iterator[Check]:
    mutants, excused = list(mutants_of(design, source)), survivors()
    if not IS_THOROUGH:
        mutants = [mutant for mutant in mutants if mutant.title not in excused]
        mutants = mutants[MUTANT_STRIDE // 2 :: MUTANT_STRIDE]
    for mutant in mutants:
        check = is_accepted if mutant.title in excused else is_killed
        yield f"变异 {mutant.title}", partial(check, exercise, {exercise.files[0]: mutant.source})


def free_design_checks(exercise: Exercise) -> Iterator[Check]:
    [file] = exercise.files
    yield "空文件：指出从哪里写起", partial(graded, exercise, {}, False, ["是空的", "先定义"])
    for design, source in designs_of(exercise).items():
        yield f"✓ {design}", partial(graded, exercise, {file: source}, True, [], ["warning"])
        yield from variant_checks(exercise, f"{exercise.name}/{design}", {file: source})
        yield from mutant_checks(exercise, design, source)


def checks_of(exercise: Exercise) -> Iterator[Check]:
    fetch = exercise.command("exercise")
    yield "题目提到的小节、测试和场景都存在", partial(pointers_are_live, exercise)
    yield "没有领取时，说明该怎么做", partial(graded, exercise, {}, False, ["先运行"])
    yield "领取", partial(says, fetch, True, ["已创建"])
    if exercise.lines("hints"):
        first, second, _ = exercise.lines("hints")
        ask = f"{fetch} HINT=1"
        yield "提示一次只给一条", partial(says, ask, True, [first, "HINT=2"], [second])
    if exercise.blanks:
        yield from blanks_checks(exercise)
    elif exercise.steps:
        yield from free_design_checks(exercise)
    else:
        yield from debug_checks(exercise)

"""make exercise 和 make grade 的入口。种类和提示来自环境变量 KIND 和 HINT。

    start [阶段…]    把练习放进 work/
    grade [阶段…]    评分；不知道该评哪一个，就列出进度
"""

import fcntl
from textwrap import indent

from tests.tools.terminal import number, run_main, setting
from . import answer as answers, gates, progress, report, statement
from .answer import Answer
from .programs import Unbuildable
from .statement import KINDS, Exercise


def hand_out(exercise: Exercise) -> None:
    kept = []
    for file in exercise.files:
        path = exercise.work / file
        names = "、".join(blank.name for blank in exercise.blanks if blank.file == file)
        if answers.create(path, exercise.starter(file)):
            print(f"已创建 {path}，要写的是 {names}。" if names else f"已创建 {path}。")
        else:
            kept.append(file)
    for file, source in exercise.handouts.items():
        answers.create(exercise.work / file, source.read_text())
    if kept:
        print(f"{exercise.work}/ 里的 {'、'.join(kept)} 已经有了，没有动它。想重做，就先把它挪走。")


def start(exercise: Exercise) -> None:
    hand_out(exercise)
    grading = exercise.command("grade")
    if exercise.kind == "debug":
        stage, layer = f"stage-{exercise.number}", f"LAYER={exercise.work}"
        print(f"\n使用者报告说：\n\n{indent(exercise.about['intro'], '  ')}\n")
        print(f"使用者的程序是 {exercise.work}/demo.c，它没有错。错误在别的文件里，只有一个。")
        print(f"看到症状：make {stage} {layer}")
        print(f"搜索交错：make {stage} explore {layer}")
        print(f"改好之后：{grading}")
    else:
        print(f"{exercise.directions}写好一部分就可以运行 {grading}。")
    if exercise.lines("hints"):
        print(f"想要提示：{exercise.command('exercise')} HINT=1")


def hint(exercise: Exercise) -> None:
    hints = exercise.lines("hints")
    if not hints:
        raise SystemExit("HINT 只用于 KIND=debug 和 KIND=problem。填空的提示在各章的“动手写”里。")
    wanted = number("HINT", setting("HINT"), 1, len(hints))
    print(f"提示 {wanted}：{hints[wanted - 1]}")
    if wanted < len(hints):
        print(f"下一条：{exercise.command('exercise')} HINT={wanted + 1}")


def hand_in(exercise: Exercise) -> Answer:
    """收卷。收不齐就说明该怎么办。"""
    missing, fetch = answers.missing_files(exercise), exercise.command("exercise")
    if extra := answers.extra_files(exercise):
        print(f"注意：只评 {'、'.join(exercise.files)}；{'、'.join(extra)} 不参加编译。")
    if missing == exercise.files:
        raise SystemExit(f"{exercise.work}/ 里还没有练习的文件。先运行 {fetch}。")
    if missing:
        cure = f"运行 {fetch} 可以补上，已有的文件不受影响。"
        raise SystemExit(f"{exercise.work}/ 里缺少 {'、'.join(missing)}。{cure}")
    answer = answers.read(exercise)
    for file, source in answer.sources.items():
        path = exercise.work / file
        if "\0" in source:
            raise SystemExit(f"{path} 不是 UTF-8 的文本（也许是 UTF-16）。请用 UTF-8 重新保存。")
        if not source.strip():
            refetch = f"想拿回题目，就删掉它，再运行 {fetch}。"
            raise SystemExit(f"{path} 是空的。{exercise.directions if exercise.steps else refetch}")
    if excused := answer.excused_tests:
        print(f"注意：这份答案是照着早先的题目写的，不考后来添的测试：{'、'.join(excused)}。")
        print(f"想连它们一起做，就把 {exercise.work}/ 挪走，再运行 {fetch}。")
    return answer


def judge(answer: Answer) -> str:
    """边评边说，返回要记在进度里的状态。"""
    try:
        passed, failure = gates.first_failure(answer)
    except Unbuildable as error:
        print(f"{error}\n\n✗ 编译没有通过。从第一条错误改起，后面的往往是它引起的。")
        return progress.FAILED
    if failure is None:
        return progress.PASSED
    if report.unwritten_cause(answer, failure) is None:
        failure = gates.nearest_cause(answer, failure)
    print(report.explain(answer, failure))
    if not failure.is_verdict:
        return "? 没有结论"
    steps = len(answer.exercise.steps)
    return f"{len(passed)}/{steps} 步" if len(passed) < steps else progress.FAILED


def suggest_next(exercise: Exercise) -> None:
    everything = statement.load_all()
    if exercise == everything[-1]:
        print("这是最后一个练习。make grade 可以查看前面有没有落下的。")
        return
    later = everything[everything.index(exercise) + 1]
    reading = f"读 {later.chapter}，然后" if later.number > exercise.number else ""
    print(f"接下来{reading}运行 {later.command('exercise')}。")


def congratulate(answer: Answer) -> None:
    exercise = answer.exercise
    if exercise.blanks:
        print(f"\n第 {exercise.number} 章的练习通过了。和书里的写法比一比：")
        for file in exercise.files:
            print(f"  diff -uw {exercise.work / file} {exercise.reference}/{file}")
    else:
        print(f"\n这个练习通过了。{exercise.about['moral'].format(layer=answer.layer)}")
    suggest_next(exercise)


def grade(exercise: Exercise) -> bool:
    answer = hand_in(exercise)
    exercise.out.mkdir(parents=True, exist_ok=True)
    with (exercise.out / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # 两次评分共用输出目录，只能一个一个来。
        state = judge(answer)
        progress.record(answer, state)
    if state == progress.PASSED:
        congratulate(answer)
    return state == progress.PASSED


def choose(kind: str, stages: tuple[str, ...]) -> list[Exercise]:
    if kind not in KINDS:
        choices = "、".join(f"{name}（{title}）" for name, title in KINDS.items() if name)
        raise SystemExit(f"KIND 只能是 {choices}，不能是“{kind}”。")
    of_kind = [exercise for exercise in statement.load_all() if exercise.kind == kind]
    if lacking := set(stages) - {exercise.stage for exercise in of_kind}:
        having = "、".join(f"stage-{exercise.number}" for exercise in of_kind)
        raise SystemExit(f"{min(lacking)} 没有“{KINDS[kind]}”这种练习。有的是：{having}")
    return [exercise for exercise in of_kind if exercise.stage in stages or not stages]


def main(command: str, *stages: str) -> int:
    exercises = choose(setting("KIND").lower(), stages)
    if setting("HINT"):
        if len(exercises) > 1:
            raise SystemExit("请指明一个阶段，例如 make stage-3 exercise KIND=debug HINT=1。")
        hint(exercises[0])
    elif command == "start":
        for exercise in exercises:
            start(exercise)
    elif stages or len(exercises) == 1:
        return 0 if all(map(grade, exercises)) else 1
    else:
        progress.show()
    return 0


if __name__ == "__main__":
    try:
        run_main(main)
    except OSError as error:
        raise SystemExit(f"无法使用 {error.filename}：{error.strerror}")

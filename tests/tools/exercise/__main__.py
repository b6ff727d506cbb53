"""make exercise 和 make grade 的入口。

    start [阶段…]    把练习放进 work/
    grade 阶段…      评分
    progress         列出进度
"""

import fcntl
import sys
from pathlib import Path

from . import answer as answers, checks, report, statement
from .answer import Answer
from .checks import Failure
from .statement import Exercise


def start(exercise: Exercise) -> None:
    for file in exercise.files:
        path = exercise.work / file
        names = "、".join(blank.name for blank in exercise.blanks if blank.file == file)
        is_new = answers.create(path, exercise.starter(file))
        print(f"已创建 {path}，要写的是 {names}。" if is_new else
              f"{path} 已经有了，没有动它。想重做，就先把它挪走。")
    print(f"要求写在注释里。写好一部分就可以运行 {exercise.command('grade')}。")


def hand_in(exercise: Exercise) -> Answer:
    """收卷。收不齐就说明该怎么办。"""
    missing = answers.missing_files(exercise)
    if extra := answers.extra_files(exercise):
        print(f"注意：只评 {'、'.join(exercise.files)}；{'、'.join(extra)} 不参加编译。")
    if missing == exercise.files:
        raise SystemExit(f"{exercise.work}/ 里还没有练习的文件。先运行 {exercise.command('exercise')}。")
    if missing:
        raise SystemExit(f"{exercise.work}/ 里缺少 {'、'.join(missing)}。"
                         f"运行 {exercise.command('exercise')} 可以补上空白的，已有的文件不受影响。")
    answer = answers.read(exercise)
    for file, source in answer.sources.items():
        if "\0" in source:
            raise SystemExit(f"{exercise.work / file} 不是 UTF-8 的文本（也许是 UTF-16）。请用 UTF-8 重新保存。")
    return answer


def first_failure(answer: Answer) -> Failure | None:
    if warnings := checks.build_tests(answer):
        print(warnings)
    print("✓ 编译")
    for title, check in checks.gates(answer.exercise):
        if failure := check(answer):
            return failure
        print(f"✓ {title}")
    return None


def with_story(answer: Answer, failure: Failure) -> Failure:
    """测试只知道出了错。探索器要是也能撞上，就把经过一并讲出来。"""
    is_worth_it = (answer.exercise.has_threads and not failure.is_story
                   and not report.unwritten_cause(answer, failure))
    if is_worth_it and (found := checks.explore(answer)):
        failure.details += f"\n\n探索器也找到了一种出错的交错：\n\n{found.details}"
        failure.names += found.names
    return failure


def passes(answer: Answer) -> bool:
    answer.lay_out()
    try:
        if failure := first_failure(answer):
            print(report.explain(answer, with_story(answer, failure)))
        return failure is None
    except checks.Unbuildable as error:
        print(f"{error}\n\n✗ 编译没有通过。从第一条错误改起，后面的往往是它引起的。")
        return False


def congratulate(exercise: Exercise) -> None:
    print(f"\n第 {exercise.number} 章的练习通过了。和书里的写法比一比：")
    for file in exercise.files:
        print(f"  diff -uw {exercise.work / file} {exercise.reference}/{file}")
    later = [other for other in statement.load_all() if other.number > exercise.number]
    print(f"接下来读 {later[0].chapter}，然后运行 {later[0].command('exercise')}。" if later else
          "这是最后一个练习。make grade 可以查看前面有没有落下的。")


def record_of(exercise: Exercise, passed: bool) -> Path:
    """评过的答案，指纹记在这里。文件一改，指纹就对不上了。"""
    return exercise.out / ("passed" if passed else "failed")


def grade(exercise: Exercise) -> bool:
    answer = hand_in(exercise)
    exercise.out.mkdir(parents=True, exist_ok=True)
    with (exercise.out / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # 两次评分共用输出目录，只能一个一个来。
        passed = passes(answer)
        record_of(exercise, not passed).unlink(missing_ok=True)
        record_of(exercise, passed).write_text(answer.fingerprint())
    if passed:
        congratulate(exercise)
    return passed


def standing(exercise: Exercise) -> tuple[str, str]:
    """一个练习的状态，和下一步该用的命令。"""
    if missing := answers.missing_files(exercise):
        return "还没开始" if missing == exercise.files else f"缺少 {'、'.join(missing)}", "exercise"
    answer = answers.read(exercise)
    for passed in (True, False):
        if (record := record_of(exercise, passed)).exists():
            if record.read_text() != answer.fingerprint():
                return "评分之后改过", "grade"
            return ("✓ 通过", "") if passed else ("✗ 没有通过", "grade")
    return "还没评分", "grade"


def progress() -> None:
    standings = [(exercise, *standing(exercise)) for exercise in statement.load_all()]
    for exercise, state, _ in standings:
        print(f"  stage-{exercise.number:<3} {exercise.stage:<14} {state}")
    to_do = [exercise.command(verb) for exercise, _, verb in standings if verb]
    print(f"\n{len(standings)} 个练习，通过了 {len(standings) - len(to_do)} 个。"
          + (f"下一步：{to_do[0]}" if to_do else ""))


def main(command: str, *stages: str) -> int:
    exercises = [statement.load(stage) for stage in stages] or statement.load_all()
    if command == "grade":
        return 0 if all(map(grade, exercises)) else 1
    if command == "start":
        for exercise in exercises:
            start(exercise)
    else:
        progress()
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main(*sys.argv[1:]))
    except OSError as error:
        sys.exit(f"无法使用 {error.filename}：{error.strerror}")
    except KeyboardInterrupt:
        sys.exit(130)

"""一道关发现的失败。"""

from dataclasses import dataclass, field
from enum import Enum, auto

from .answer import Place


class Evidence(Enum):
    """我们知道了什么。同一个错误有几种表现时，凭它挑出离起因最近的。"""

    NONE = auto()  # 工具没能检查完，不说明答案有错
    CRASH = auto()  # 程序崩溃了；当时在运行哪条测试，多半是碰巧
    HANG = auto()  # 测试卡住了，不知道经过
    CHECK = auto()  # 测试说出了哪里不对
    SANITIZER = auto()  # sanitizer 说出了哪里不对
    STEPS = auto()  # 探索器给出了出错的每一步


@dataclass(frozen=True)
class Failure:
    evidence: Evidence
    headline: str
    details: str
    name: str = ""  # 失败的测试、场景或程序
    places: list[Place] = field(default_factory=list)  # 出事时，线程在答案的哪一行
    command: str = ""  # 单独重现它的命令

    @property
    def is_verdict(self) -> bool:
        return self.evidence != Evidence.NONE

# 练习。题目在 statements/ 里，每个阶段一个文件；读者的答案在 work/ 里。

.PHONY: exercise grade check-exercises

## stage-N exercise: 把这一章的练习放进 work/；从不覆盖已有的文件
exercise:
	@$(call need,python3)
	@$(PYTHON) tests.tools.exercise start $(SELECTED)

## [stage-N] grade: 给练习评分；不写 stage-N 就列出进度
grade:
	@$(call need,gcc libc6-dev libcmocka-dev python3)
	@$(PYTHON) tests.tools.exercise $(if $(SELECTED),grade $(SELECTED),progress)

### [stage-N] check-exercises: 检查练习本身：空白和错误的答案不通过，参考答案通过
check-exercises:
	@$(call need,gcc libc6-dev libcmocka-dev python3)
	@$(PYTHON) tests.tools.exercise.selfcheck $(SELECTED)

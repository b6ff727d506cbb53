# 练习。题目在 statements/ 里；读者的答案在 work/ 里。

.PHONY: exercise grade check-exercises

## stage-N exercise: 把这一章的练习放进 work/；从不覆盖已有的文件
## stage-N exercise KIND=debug: 第 3 到 7 章的找错练习；加上 HINT=1 看提示
## stage-N exercise KIND=problem: 第 3 到 5 章的应用题；加上 HINT=1 看提示
## exercise KIND=pool: 从空文件写一个线程池
exercise:
	@$(call need,python3)
	@$(PYTHON) tests.tools.exercise start $(SELECTED)

## [stage-N] grade [KIND=...]: 给练习评分；什么都不写就列出进度
grade:
	@$(call need,gcc libc6-dev libcmocka-dev python3)
	@$(PYTHON) tests.tools.exercise grade $(SELECTED)

## stage-N test LAYER=work/mine: 用这个目录里的文件替换同名的；演示、explore 和 step 也可以加
ifdef LAYER
export CPATH := tests/tools/exercise/renamed$(addprefix :,$(CPATH))
endif

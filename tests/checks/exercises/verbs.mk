# 检查练习本身。

.PHONY: check-exercises

### [stage-N] check-exercises: 检查练习；ONLY=文字 只做标题里有它的，ALL=1 连最费时的也做
check-exercises:
	@$(call need,gcc libc6-dev libcmocka-dev python3)
	@$(PYTHON) tests.checks.exercises $(SELECTED)

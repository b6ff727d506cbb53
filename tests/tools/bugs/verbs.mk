# 故意写错的版本。每个错误是一个小补丁，打在 build/break/ 下的副本上，作为一层叠在它的阶段上面。

.PHONY: break

## [stage-N] break [BUG=...]: 列出故意写错的版本，或者看其中一个怎样出错；不写阶段就全部试一遍
break $(if $(BUG),explore step):
	@$(call need,gcc libc6-dev python3)
	+@MAKE='$(MAKE)' CC='$(CC)' $(PYTHON) tests.tools.bugs.catch $@ $(SELECTED)

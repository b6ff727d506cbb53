# 检查各阶段的源码。

.PHONY: check-sources

### check-sources [SEEN=...]: 检查后面阶段里的副本、行宽，和 export 连成的文件
check-sources:
	@$(call need,gcc libc6-dev python3)
	@$(PYTHON) tests.checks.sources.copies $(SEEN)
	@MAKEFLAGS= sh tests/checks/sources/check.sh \
	  $(foreach s,$(filter-out 01-%,$(STAGES)),$(call number-of,$s))

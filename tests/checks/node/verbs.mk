# 在真正的 Node 上检查 uvpool 命令。

.PHONY: check-node bench-trace

NODE ?= node

### check-node [NODE=...]: 在一个 Node 上检查 uvpool trace 和 plug
check-node:
	@$(call need,$(COMMAND_NEEDS))
	+@$(build-command)
	@$(SYSTEM_PYTHON) tests.checks.node.check $(UVPOOL) '$(NODE)' $(ONLY)

### bench-trace [NODE=...]: 测量跟踪的开销，和生成报告的用时
bench-trace:
	@$(call need,$(COMMAND_NEEDS))
	+@$(build-command)
	@$(PYTHON) tests.checks.node.bench $(UVPOOL) '$(NODE)'

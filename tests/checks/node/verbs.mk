# 在真正的 Node 上检查 uvpool 命令。build-command 在 stages/13-node/verbs.mk 里。

.PHONY: check-node bench-trace

NODE ?= node

# 和 check-book 一样，还需要 chromium-driver，和系统的 Python 才找得到的 selenium。
### check-node [NODE=...]: 在一个 Node 上检查 uvpool trace 和 plug
check-node:
	@$(call need,$(COMMAND_NEEDS))
	+@$(build-command)
	@PYTHONUTF8=1 /usr/bin/python3 -B -u -m tests.checks.node.check $(UVPOOL) '$(NODE)' $(ONLY)

### bench-trace [NODE=...]: 测量跟踪的开销，和生成报告的用时
bench-trace:
	@$(call need,$(COMMAND_NEEDS))
	+@$(build-command)
	@$(PYTHON) tests.checks.node.bench $(UVPOOL) '$(NODE)'

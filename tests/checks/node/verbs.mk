# 在真正的 Node 上检查 uvpool 命令。

.PHONY: check-node bench-trace

NODE ?= node
NODE_CHECKS := fidelity flight harmless callers page reasoning verdicts

### check-node [NODE=...] [ONLY=...]: 在一个 Node 上检查 uvpool trace 和 plug
check-node:
	@$(call need,$(COMMAND_NEEDS))
	+@$(build-command)
	@type '$(NODE)' >/dev/null || { echo '请用 NODE= 指明用哪个 Node。' >&2; exit 1; }
	@UVPOOL="$$PWD/$(UVPOOL)" NODE="$$(realpath -s "$$(command -v '$(NODE)')")" \
	  $(SYSTEM_PYTHON) unittest $(addprefix -k ,$(ONLY)) $(NODE_CHECKS:%=tests.checks.node.%)

### bench-trace [NODE=...] [ONLY=...]: 测量跟踪的开销（overhead）和报告的用时（report、processes）
bench-trace:
	@$(call need,$(COMMAND_NEEDS))
	+@$(build-command)
	@$(PYTHON) tests.checks.node.bench $(UVPOOL) '$(NODE)' $(ONLY)

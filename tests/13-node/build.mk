# 第 13 阶段的测试要运行 uvpool 命令，和一个链接真正的 libuv 的程序。它们不带 sanitizer。

TOOLS := $(if $(LAYER),$(dir $(OUT))uvpool,build/uvpool)
SUBJECT := $(TOOLS)/programs/tests/13-node/programs/subject

.PHONY: tools
test-program: tools
tools:
	CC='$(CC)' sh stages/packages.sh check python3 pkg-config libuv1-dev
	$(MAKE) -f stages/13-node/build.mk OUT=$(TOOLS) command $(SUBJECT)

$(OUT)/test: $(call objects-of,$(call newest,trace/queues.c,$(LAYER) stages/13-node))
$(call objects-of,$(wildcard tests/13-node/*.c)): \
  EXTRA_FLAGS += -Itests/13-node -DTOOLS='"$(TOOLS)"'

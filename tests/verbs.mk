# 运行测试。第 N 阶段要通过第 1 到 N 阶段的全部测试。

.PHONY: test

test-program = $(call out-of,$1)/test
# 较旧的 sanitizer 受不了新内核的地址随机化，能关就关。
NO_ASLR = $(shell setarch -R true 2>/dev/null && echo setarch -R)
run-tests = $(if $(SANITIZE),$(NO_ASLR))

## [stage-N] test [ONLY=...]: 运行测试；可以加 WAKEUP=pipe、SANITIZE=thread 或 address
test:
	@$(call need,gcc libc6-dev libcmocka-dev)
	+@$(foreach s,$(EACH),$(call build,tests/build.mk,$s) test-program &&) :
ifdef ONLY
	@$(run-tests) $(call test-program,$(ONE)) $(ONLY)
else
	@$(run-tests) sh tests/support/tally.sh $(foreach s,$(EACH),$(call test-program,$s))
endif

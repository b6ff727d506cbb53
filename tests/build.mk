# 构建一个阶段的测试程序。参数和 stages/build.mk 相同。

include stages/build.mk

HARNESS_LAYERS := $(call layers-of,$(STAGE),tests/harness) tests/support
HARNESS := $(call resolve,$(HARNESS_LAYERS))
# 一个阶段的测试是一个文件；多了就是一个目录。
CASES := $(foreach s,$(call stages-upto,$(STAGE)),\
  $(wildcard tests/$s.c) $(sort $(wildcard tests/$s/*.c)))
TEST_OBJECTS := $(call objects-of,$(CASES) $(filter %.c,$(HARNESS)))
# 凡是在 spies.h 里有 spy_xxx 的函数，链接时都换成我们的包装。
SPIED := $(shell sed -n 's/^extern struct spy spy_\([a-z0-9_]*\);.*/\1/p' tests/support/spies.h)

.PHONY: test-program
test-program: $(OUT)/test

$(TEST_OBJECTS): EXTRA_FLAGS := $(addprefix -I,$(HARNESS_LAYERS)) \
  -DSTAGE_NUMBER=$(call number-of,$(STAGE))
# sanitizer 自己启动时也会经过这些包装，那时它还不能工作。
$(call objects-of,tests/support/spies.c): EXTRA_FLAGS += -fno-sanitize=all
$(TEST_OBJECTS): $(filter %.h,$(HARNESS)) $(wildcard tests/[0-9]*/*.h)
$(OUT)/manifest: $(HARNESS) $(CASES)

$(OUT)/test: $(TEST_OBJECTS) $(OUT)/libuvpool.a
	$(COMPILE) $^ $(SPIED:%=-Wl,--wrap=%) $(LDFLAGS) -lcmocka -o $@

# 有的测试还要用到别的程序。
include $(wildcard $(patsubst %,tests/%/build.mk,$(call stages-upto,$(STAGE))))

# 构建评分用的测试程序。参数和 stages/build.mk 相同。

HERE := tests/tools/exercise
# 不优化，行号才准。写到一半时，用不着的函数和参数不算毛病；几乎必然是错的警告则当作错误。
override CFLAGS := -O0 -gdwarf-4 -Wno-unused-function -Wno-unused-parameter \
  $(addprefix -Werror=,implicit-function-declaration return-type int-conversion \
  incompatible-pointer-types) $(if $(filter thread,$(SANITIZE)),-DUNDER_TSAN) -I$(HERE)/problems
include tests/build.mk

$(OUT)/obj/$(LAYER)/%.o: EXTRA_FLAGS += -include $(HERE)/runtime/leftovers.h
# 应用题的每个小程序变成一条同名的测试。
as-test = $(call objects-of,$1): EXTRA_FLAGS += \
  -include $(HERE)/runtime/problem.h -DPROGRAM=$(basename $(notdir $1))
$(foreach program,$(filter $(HERE)/problems/%,$(CASES)),$(eval $(call as-test,$(program))))
$(TEST_OBJECTS): $(wildcard $(HERE)/*/*.h $(HERE)/problems/*/*.h)
EXTRAS := $(call objects-of,$(HERE)/runtime/leftovers.c)

# sanitizer 自己会报告调用栈。不用 PIE，栈上的地址就能直接交给 addr2line。
ifndef SANITIZE
override LDFLAGS += -no-pie
EXTRAS += $(call objects-of,$(HERE)/runtime/stacks.c)
endif

# 它们得绕过所有的 spy：测试可能正让 write 失败，或者永远等下去。
$(OUT)/test: $(EXTRAS) $(call objects-of,$(HERE)/runtime/c11_threads.c)
$(EXTRAS): EXTRA_FLAGS := -fno-sanitize=all -Itests/support \
  $(foreach name,$(SPIED),-D$(name)=__real_$(name))

# 探索线程的交错。第 N 阶段要通过第 2 到 N 阶段的全部场景。

.PHONY: explore step

threaded = $(or $(filter-out 01-%,$1),$(error 第 1 阶段还没有线程，没有交错可言；请从 stage-2 开始))
explorer-dir = $(or $(OUT),\
  build/explore/$1$(addprefix -,$(filter pipe,$(WAKEUP)) $(if $(LAYER),layer)))

# $(call run-explorer,命令,各阶段)。SCENARIO、PREEMPTIONS 等变量由 make 经环境传过去。
define run-explorer
@$(call need,gcc libc6-dev python3)
+@$(foreach s,$2,$(call build,tests/tools/explore/build.mk,$s) OUT=$(call explorer-dir,$s) \
  explorer $(if $(word 2,$2),$(call explorer-dir,$s)/digests) &&) :
@$(PYTHON) tests.tools.explore.report.commands $1 \
  $(foreach s,$2,$s=$(call explorer-dir,$s)/explorer)
endef

## [stage-N] explore: 搜索线程的交错；可以加 SCENARIO=名字、PREEMPTIONS=次数
## explore FILE=prog.c: 搜索你自己的程序，可以加 ARGS=参数；step 也能这样用
## stage-N step [BUG=...]: 由你来当调度器，一步一步地走
ifdef BUG
# 打上错误再探索，是故意写错的版本自己的事，规则在它们那里。
else ifdef FILE
explore step:
	@$(call need,gcc libc6-dev python3)
	+@MAKE='$(MAKE)' CC='$(CC)' $(PYTHON) tests.tools.explore.report.commands $@ \
	  $(lastword $(SELECTED))
else
explore:
	$(call run-explorer,$@,$(call threaded,$(if $(LAYER)$(OUT),$(ONE),$(EACH))))
step:
	$(call run-explorer,$@,$(call threaded,$(ONE)))
endif

# 探索线程的交错。第 N 阶段要通过第 2 到 N 阶段的全部场景。

.PHONY: explore step check-explorer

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
## stage-N step [BUG=...]: 由你来当调度器，一步一步地走
ifdef BUG
explore step:
	$(call with-bug,$@)
else
explore:
	$(call run-explorer,$@,$(call threaded,$(if $(LAYER)$(OUT),$(ONE),$(EACH))))
step:
	$(call run-explorer,$@,$(call threaded,$(ONE)))
endif

### check-explorer: 检查探索器自己
check-explorer:
	@$(call need,gcc libc6-dev python3)
	+@$(call build,tests/tools/explore/build.mk,02-init-once) OUT=build/explore/selftest \
	  SCENARIOS='$(wildcard tests/tools/explore/selftest/*.c)' explorer
	+@MAKE='$(MAKE)' $(PYTHON) tests.tools.explore.selftest.selftest \
	  build/explore/selftest/explorer

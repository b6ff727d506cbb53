# 运行各个阶段的演示。

.PHONY: tour

# 第 11 阶段的演示是前后对比：同一个程序，先链接第 10 阶段的库运行一遍。
define before.11-fast
+@$(call build,stages/build.mk,10-runloop) $(call out-of,10-runloop)/demo-11-fast
@$(call out-of,10-runloop)/demo-11-fast '第 10 阶段'
endef

# 第 8 阶段的演示在 fork 之后创建线程，TSan 默认不许这样做。
define run-plain-demo
@$(call need,gcc libc6-dev)
$(before.$1)
+@$(call build,stages/build.mk,$1) demo
@TSAN_OPTIONS="die_after_fork=0 $$TSAN_OPTIONS" $(call out-of,$1)/demo $(ARGS)
endef

# 一个阶段也可以在它的 verbs.mk 里定义自己的运行方法。
define run-demo
$(or $(demo.$1),$(run-plain-demo))

endef

define tour-stop
@printf '\n======== %s（make stage-%s）========\n\n' "$(call title-of,$1)" $(call number-of,$1)
$(call run-demo,$1)
endef

## tour: 依次运行所有演示，再生成书
tour:
	$(foreach s,$(EACH),$(call tour-stop,$s))
	@echo
	@$(MAKE) doc
	@echo '从前言读起。每读完一章，运行 make stage-N test。'

## stage-N [ARGS=...]: 构建第 N 阶段，运行它的演示
$(STAGE_GOALS):
	$(if $(VERBS),@:,$(call run-demo,$(call stage-named,$@)))

# 运行、对比和导出各个阶段。

.PHONY: tour diff export clangd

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

# $(call diff-file,阶段,文件名)：和更早的层比；新文件就和空文件比。
diff-file = diff -u --color=auto \
  $(or $(call newest,$2,$(filter-out stages/$1,$(call layers-of,$1,stages))),/dev/null) \
  stages/$1/$2 || [ $$? = 1 ] || exit;

## stage-N diff: 第 N 阶段改了什么（不含演示）
diff:
	@$(foreach s,$(EACH),$(foreach name,$(filter-out demo%,$(call names-in,stages/$s)),\
	  $(call diff-file,$s,$(name))))

## stage-N export: 把第 N 阶段的完整源码复制到 build/export/，并连成两个文件供通读
export: LAYERS = $(call layers-of,$(ONE),stages)
export:
	@rm -rf build/export
	@$(foreach name,$(call names-in,$(LAYERS)),\
	  install -D -m 644 $(call newest,$(name),$(LAYERS)) build/export/$(name) &&) :
	+@$(call build,stages/join.mk,$(ONE)) OUT=build/export/read joined
	@echo '$(ONE) 已导出到 build/export/（下次导出会覆盖它）。单独编译运行：'
	@echo '  cd build/export && cc $(LANGUAGE_FLAGS) -I. *.c -o demo && ./demo'
	@[ ! -d build/export/read ] || echo 想从头到尾读一遍线程池，就打开 build/export/read/*

# 路径里带着阶段名的文件用那个阶段的头文件，其余的用最后一个阶段的。
stage-of = $(firstword $(foreach s,$(STAGES),$(if $(findstring /$s,$1),$s)) $(lastword $(STAGES)))
include-dirs = $(call layers-of,$1,stages) $(call layers-of,$1,tests/harness) tests/support \
  tests/tools/explore/scenarios
# 这些文件里的 <uv.h> 是系统里 libuv 的。
ON_LIBUV := stages/13-node/trace/% stages/13-node/plug/libuv.c tests/13-node/programs/%
dirs-for = $(if $(filter $(ON_LIBUV),$1),stages/13-node,$(call include-dirs,$(call stage-of,$1)))
compile-command = {"directory": "$(subst ",\",$(subst \,\\,$(CURDIR)))", "file": "$1", "command": \
  "cc $(LANGUAGE_FLAGS) $(WARNINGS) $(addprefix -I,$(call dirs-for,$1) $(dir $1)) -c $1"}

## clangd: 生成 build/compile_commands.json，让编辑器能跳转
clangd: COMMANDS = $(foreach c,$(shell find stages tests -name '*.c'),$(call compile-command,$c))
clangd:
	$(shell mkdir -p build)$(file >build/compile_commands.json,[$(COMMANDS)])
	@sed -i 's/"} {"/"},\n{"/g' build/compile_commands.json
	@echo '已生成 build/compile_commands.json。'

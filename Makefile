# 命令的入口。这里只决定“对哪些阶段做”；“怎么做”写在各个目录的 verbs.mk 里。
# make help 列出的就是以 ## 开头的注释；给维护者的命令以 ### 开头。

MAKEFLAGS += --no-print-directory --no-builtin-rules
.DEFAULT_GOAL := help
# 命令按书写的顺序一个个执行；并行编译交给下面的 build。
.NOTPARALLEL:

include stages/overlay.mk

# stage-3 和 stage-03 都表示 03-post。
stage-named = $(or $(firstword $(filter $(1:stage-%=%)-% 0$(1:stage-%=%)-%,$(STAGES))),\
  $(error 没有 $1 这个阶段；可选的是 stage-1 到 stage-$(words $(STAGES))，详见 make help))

STAGE_GOALS := $(filter stage-%,$(MAKECMDGOALS))
VERBS := $(filter-out stage-% setup clean,$(MAKECMDGOALS))
# SELECTED 是点了名的阶段。没点名时，EACH 是所有阶段，ONE 是最后一个阶段。
SELECTED := $(foreach goal,$(STAGE_GOALS),$(call stage-named,$(goal)))
EACH := $(or $(SELECTED),$(STAGES))
ONE := $(lastword $(EACH))

# $(call build,规则文件,阶段) 目标：另起一个 make，构建这一个阶段。
build = $(MAKE) -s $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc)) -f $1 STAGE=$2
# $(PYTHON) 模块名：所有的 Python 包都以仓库的根目录为根。
PYTHON = PYTHONUTF8=1 python3 -B -u -m
# apt 装的 Python 库，只有系统的 Python 找得到。
SYSTEM_PYTHON = $(subst python3,/usr/bin/python3,$(PYTHON))
# $(call need,软件包…)：缺了就说明怎么安装，然后停下。
need = CC='$(CC)' sh stages/packages.sh check $1

.PHONY: help setup clean $(STAGE_GOALS)

list-commands = sed -n 's/^\#\{$1\} //p' $(MAKEFILE_LIST) | \
  awk -F ': ' '{ printf "  make %-30s %s\n", $$1, $$2 }'

help:
	@echo '命令（不写 stage-N 时，针对所有阶段或最后一个阶段）：'
	@$(call list-commands,2)
	@printf '\n修改本书时用的命令：\n'
	@$(call list-commands,3)
	@printf '\n阶段：\n'
	@$(foreach s,$(STAGES),printf '  stage-%-3s %-14s %s\n' \
	  $(call number-of,$s) $s "$(call title-of,$s)";)

## setup: 安装缺少的软件包
setup:
	@CC='$(CC)' sh stages/packages.sh install

# setup 不管写在哪里，都最先完成。
$(VERBS) $(STAGE_GOALS): | $(filter setup,$(MAKECMDGOALS))

include $(addprefix stages/,demo.mk diff.mk export.mk install.mk) tests/clangd.mk \
  $(wildcard $(addsuffix /verbs.mk,tests tests/tools/* stages/* doc doc/* tests/checks/*))

## clean: 删除 build/ 里生成的一切
clean:
	@rm -rf build

KNOWN := $(shell sed -n 's/^\.PHONY://p' $(MAKEFILE_LIST) | tr -cd 'a-z \n-')
UNKNOWN := $(filter-out help $(KNOWN),$(VERBS))
$(if $(UNKNOWN),$(error 没有 $(UNKNOWN) 这条命令；make help 会列出所有命令))

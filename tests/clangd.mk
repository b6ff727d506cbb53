# 告诉编辑器和 clang-tidy，每个 C 文件该怎样编译。

.PHONY: clangd

# 路径里带着阶段名的文件用那个阶段的头文件，其余的用最后一个阶段的。
stage-of = $(firstword $(foreach s,$(STAGES),$(if $(findstring /$s,$1),$s)) $(lastword $(STAGES)))
include-dirs = $(call layers-of,$1,stages) $(call layers-of,$1,tests/harness) tests/support \
  tests/tools/explore/scenarios tests/tools/exercise/problems
# 这些文件里的 <uv.h> 是系统里 libuv 的。
ON_LIBUV := $(addprefix stages/13-node/,trace/% preload/% launcher/%) \
  stages/13-node/plug/libuv.c tests/13-node/programs/%
dirs-for = $(if $(filter $(ON_LIBUV),$1),stages/13-node,$(call include-dirs,$(call stage-of,$1)))
compile-command = {"directory": "$(subst ",\",$(subst \,\\,$(CURDIR)))", "file": "$1", "command": \
  "cc $(LANGUAGE_FLAGS) $(WARNINGS) $(addprefix -I,$(call dirs-for,$1) $(dir $1)) -c $1"}

## clangd: 生成 build/compile_commands.json，让编辑器能跳转
clangd: C_FILES = $(shell find stages tests doc -name '*.c')
clangd: COMMANDS = $(foreach c,$(C_FILES),$(call compile-command,$c))
clangd:
	$(shell mkdir -p build)$(file >build/compile_commands.json,[$(COMMANDS)])
	@sed -i 's/"} {"/"},\n{"/g' build/compile_commands.json
	@echo '已生成 build/compile_commands.json。'

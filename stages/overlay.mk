# 阶段是一层层叠起来的：第 N 阶段的程序，由前 N 个目录里每个文件的最新版本组成。

STAGES := $(sort $(notdir $(wildcard stages/[0-9][0-9]-*)))

# 03-post 的序号 3，和它那一章的标题（在 shell 里求值）。
number-of = $(patsubst 0%,%,$(firstword $(subst -, ,$1)))
title-of = $$(sed -n '1s/^\# //p' stages/$1/README.md)

reverse = $(if $1,$(call reverse,$(wordlist 2,$(words $1),$1)) $(firstword $1))

# $(call stages-upto,阶段)：从第一个阶段到它。
stages-upto = $(wordlist 1,$(call number-of,$1),$(STAGES))
# 一个阶段自己的层。只为兼容 libuv 而写、正文不讲的文件，另放在 compat 里。
own-layers = $(wildcard $1 $1/compat)
# $(call layers-of,阶段,根目录)：根目录下组成这个阶段的各层，新的在前。
layers-of = $(call reverse,$(foreach s,$(call stages-upto,$1),$(call own-layers,$2/$s)))
# $(call names-in,各层)：这些层里出现过的源文件名。
names-in = $(sort $(foreach d,$1,$(patsubst $d/%,%,$(wildcard $d/*.[ch] $d/uv/*.h))))
# $(call newest,文件名,各层)：这个文件的最新版本。
newest = $(firstword $(wildcard $(addsuffix /$1,$2)))
# $(call resolve,各层)：每个文件的最新版本。
resolve = $(foreach name,$(call names-in,$1),$(call newest,$(name),$1))

# 各种句柄和请求靠“开头的字段相同”互相转换，所以要关掉严格别名优化。
# 在 32 位系统上，文件的偏移和大小默认只有 32 位，所以要指明 64 位。
LANGUAGE_FLAGS := -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -pthread -fno-strict-aliasing
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes

# 不同的编译选项各用各的输出目录。
out-of = build/$1$(addprefix -,$(SANITIZE) $(filter pipe,$(WAKEUP)))

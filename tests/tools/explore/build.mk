# 构建一个阶段的探索器。参数和 stages/build.mk 相同；另外可以用 SCENARIOS 换一批场景文件。

# 编译器会就地展开这些函数，那样的读写没有插桩。别的内建函数不能关：忘了包含头文件的 malloc 靠它。
KEPT_CALLS := memcpy memmove memset memcmp bzero strlen strcmp strncmp strcpy strncpy strcat \
  strncat sprintf snprintf
# 被测代码的编译选项。-fsanitize=thread 让编译器在每次读写之前插入调用，-O0 让局部变量都留在栈上。
# 后面几个不是每个编译器都有：x++ 里的读也要插桩；栈溢出时不跳过保护页；
# 局部变量有固定的初值，同样的选择才总带来同样的执行。
accepted = $(shell $(CC) -Werror $1 -S -x c /dev/null -o /dev/null 2>/dev/null && echo $1)
INSTRUMENT := -O0 -gdwarf-4 -fsanitize=thread -Wno-tsan -Wno-unknown-warning-option \
  -fno-pie -fno-common -fno-stack-protector -U_FORTIFY_SOURCE -Dregister= \
  $(addprefix -fno-builtin-,$(KEPT_CALLS)) \
  $(call accepted,-mllvm -tsan-instrument-read-before-write) \
  $(call accepted,-fstack-clash-protection) \
  $(or $(call accepted,-ftrivial-auto-var-init=zero),\
  $(call accepted,-ftrivial-auto-var-init=pattern))
WERROR := $(filter -Werror,$(CFLAGS))
override CFLAGS := $(WERROR) $(INSTRUMENT) -fdebug-prefix-map="$$PWD"=.
override SANITIZE :=
include stages/build.mk

HARNESS_LAYERS := $(call layers-of,$(STAGE),tests/harness)
# 第 1 阶段没有线程，只有播放器用的那个场景。
SCENARIO_NAMES := $(or $(filter-out 01-%,$(call stages-upto,$(STAGE))),ring)
SCENARIOS ?= $(wildcard $(SCENARIO_NAMES:%=tests/tools/explore/scenarios/%.c))
# SCENARIO 是一个文件时，它是读者自己写的场景。
OWN := $(filter %.c,$(SCENARIO))
$(if $(OWN),$(if $(wildcard $(OWN)),,$(error 找不到场景文件 $(OWN)；路径从仓库的根目录算起)))
SCENARIO_FILES := $(SCENARIOS) $(filter-out $(SCENARIOS),$(OWN))
SUBMIT := $(call objects-of,$(call newest,submit.c,$(HARNESS_LAYERS)))
SCENARIO_OBJECTS := $(call objects-of,$(SCENARIO_FILES)) $(SUBMIT)
LIBRARY := $(OUT)/libuvpool.a
# 核心与被测代码无关，所有的探索器共用一份。
CORE := build/explore/core.o

.PHONY: explorer program-flags
explorer: $(OUT)/explorer
# 读者的程序由 report/program.py 编译，用的是这些选项。
program-flags: $(CORE)
	@echo $(INSTRUMENT) $(addprefix -I,$(LAYERS))

$(SCENARIO_OBJECTS): EXTRA_FLAGS := $(addprefix -I,tests/tools/explore/scenarios $(HARNESS_LAYERS))
$(SCENARIO_OBJECTS): $(wildcard tests/tools/explore/scenarios/*.h) \
  tests/tools/explore/core/explore.h

# 所有文件当作一个来编译，每次读写都要经过的那些小函数才能内联。
$(CORE): $(wildcard tests/tools/explore/core/*.[ch])
	mkdir -p $(@D)
	$(CC) $(LANGUAGE_FLAGS) $(WARNINGS) $(WERROR) -O2 -U_FORTIFY_SOURCE -fno-pie \
	  -Itests/tools/explore/core $(addprefix -include ,$(filter %.c,$^)) \
	  -c -x c /dev/null -o $@.$$$$ && mv $@.$$$$ $@

$(OUT)/scenarios: export MANIFEST = $(SCENARIO_FILES)
$(OUT)/scenarios: FORCE
	$(refresh-manifest)

$(OUT)/explorer: $(CORE) $(SCENARIO_OBJECTS) $(LIBRARY) $(OUT)/scenarios \
  tests/tools/explore/link.sh tests/tools/explore/harmless.txt
	CC='$(CC)' sh tests/tools/explore/link.sh $(OUT) $(CORE) $(SCENARIO_OBJECTS) $(LIBRARY)

# 每个场景文件连同它用到的库代码的散列值。两个阶段的相同，搜索的结果就必然相同。
$(OUT)/digests: $(OUT)/explorer
	{ $(foreach file,$(SCENARIO_FILES),\
	  $(LD) -r -S $(call objects-of,$(file)) $(SUBMIT) $(LIBRARY) -o $@.o && \
	  echo "$$(sha256sum < $@.o | cut -c -64) $(file)" &&) :; } > $@

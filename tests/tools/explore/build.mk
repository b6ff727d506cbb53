# 构建一个阶段的探索器。参数和 stages/build.mk 相同；另外可以用 SCENARIOS 换一批场景文件。

include stages/overlay.mk tests/tools/explore/core.mk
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

.PHONY: explorer
explorer: $(OUT)/explorer

$(SCENARIO_OBJECTS): EXTRA_FLAGS := $(addprefix -I,tests/tools/explore/scenarios $(HARNESS_LAYERS))
$(SCENARIO_OBJECTS): $(wildcard tests/tools/explore/scenarios/*.h) \
  tests/tools/explore/core/explore.h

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

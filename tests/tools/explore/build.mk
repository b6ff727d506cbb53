# 构建一个阶段的探索器。参数和 stages/build.mk 相同；另外可以用 SCENARIOS 换一批场景文件。
#
# 被测代码（库和场景）先合成一个目标文件，再改两处：它调用的外部函数 f 都改名为 model_f；
# 它的全局变量都挪进 subject 这一节，每次执行之前一次复制就能复原。
# 线程局部变量单独放在 locals 一节。

WERROR := $(filter -Werror,$(CFLAGS))
override CFLAGS := $(WERROR) -O0 -gdwarf-4 -fdebug-prefix-map="$$PWD"=. \
  -fno-pie -fno-builtin -fno-stack-protector -U_FORTIFY_SOURCE \
  -fsanitize=thread -Wno-tsan -Wno-unknown-warning-option \
  -D__thread=_Thread_local -D_Thread_local='__attribute__((section("locals")))'
override SANITIZE :=
include stages/build.mk

# 这些名字与线程之间的先后无关，照常使用真正的那一个。
HARMLESS := explore_.* _GLOBAL_OFFSET_TABLE_ __errno_location __ctype_b_loc stdout stderr \
  getenv sysconf __sysconf get_nprocs sched_getaffinity __sched_cpucount getrlimit.* getpagesize \
  strerror.* str[n]*len str[n]*cmp str[r]*chr strc\?spn memcmp abs \
  .*strtou\?ll\? atoi v\?sn\?printf \
  pthread_attr_.* pthread_condattr_.* pthread_equal sigemptyset sigfillset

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
# 核心与阶段无关，所有的探索器共用一份。
CORE := build/explore/core.o

.PHONY: explorer
explorer: $(OUT)/explorer

$(SCENARIO_OBJECTS): EXTRA_FLAGS := $(addprefix -I,tests/tools/explore/scenarios $(HARNESS_LAYERS))
$(SCENARIO_OBJECTS): $(wildcard tests/tools/explore/scenarios/*.h) \
  tests/tools/explore/core/explore.h

# 所有文件当作一个来编译，每次读写都要经过的那些小函数才能内联。
$(CORE): $(wildcard tests/tools/explore/core/*.[ch])
	mkdir -p $(@D)
	$(CC) $(LANGUAGE_FLAGS) $(WARNINGS) $(WERROR) $(CPPFLAGS) -O2 -U_FORTIFY_SOURCE -fno-pie \
	  -Itests/tools/explore/core $(addprefix -include ,$(filter %.c,$^)) \
	  -c -x c /dev/null -o $@.$$$$ && mv $@.$$$$ $@

$(OUT)/scenarios: export MANIFEST = $(SCENARIO_FILES)
$(OUT)/scenarios: FORCE
	$(refresh-manifest)

$(OUT)/subject.o: $(SCENARIO_OBJECTS) $(LIBRARY) $(OUT)/scenarios tests/tools/explore/build.mk
	$(LD) -r $(SCENARIO_OBJECTS) $(LIBRARY) -o $@
	nm -u $@ | awk '{ print $$2 }' | grep -vx $(HARMLESS:%=-e '%') | \
	  sed 's/.*/& model_&/' > $(OUT)/renames
	objcopy --redefine-syms=$(OUT)/renames --rename-section .data=subject \
	  --rename-section .bss=subject,alloc,load,contents,data $@

# 每个改了名的函数都有一个弱定义兜底：没有替身的函数一旦被调用，就报出自己的名字。
REPORT_MISSING := { model_missing("\1", __builtin_return_address(0)); }
$(OUT)/missing.c: $(OUT)/subject.o
	{ echo 'void model_missing(const char*, void*);'; \
	  sed 's/\(.*\) \(.*\)/__attribute__((weak)) void \2(void) $(REPORT_MISSING)/' \
	  $(OUT)/renames; } > $@

# 每个场景文件连同它用到的库代码的散列值。两个阶段的相同，搜索的结果就必然相同。
$(OUT)/digests: $(OUT)/subject.o
	{ $(foreach file,$(SCENARIO_FILES),\
	  $(LD) -r -S $(call objects-of,$(file)) $(SUBMIT) $(LIBRARY) -o $@.o && \
	  echo "$$(sha256sum < $@.o | cut -c -64) $(file)" &&) :; } > $@

$(OUT)/explorer: $(CORE) $(OUT)/subject.o $(OUT)/missing.c
	$(CC) -no-pie $^ -o $@

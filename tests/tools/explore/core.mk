# 探索器的核心与被测代码无关，所有的探索器共用一份。要先包含 stages/overlay.mk。

CORE := build/explore/core.o
WERROR := $(filter -Werror,$(CFLAGS))

# 被测代码的编译选项。-fsanitize=thread 让编译器在每次读写之前插入调用；局部变量都留在栈上，
# 并且有个固定的初值（gcc 12 之前没有这个选项），同样的选择才总带来同样的执行。
accepted = $(shell $(CC) $1 -E -x c /dev/null >/dev/null 2>&1 && echo $1)
INSTRUMENT := -O0 -gdwarf-4 -fsanitize=thread -Wno-tsan -Wno-unknown-warning-option \
  -fno-pie -fno-common -fno-builtin -fno-stack-protector -U_FORTIFY_SOURCE -Dregister= \
  $(or $(call accepted,-ftrivial-auto-var-init=zero),\
  $(call accepted,-ftrivial-auto-var-init=pattern))

# 所有文件当作一个来编译，每次读写都要经过的那些小函数才能内联。
$(CORE): $(wildcard tests/tools/explore/core/*.[ch])
	mkdir -p $(@D)
	$(CC) $(LANGUAGE_FLAGS) $(WARNINGS) $(WERROR) -O2 -U_FORTIFY_SOURCE -fno-pie \
	  -Itests/tools/explore/core $(addprefix -include ,$(filter %.c,$^)) \
	  -c -x c /dev/null -o $@.$$$$ && mv $@.$$$$ $@

.PHONY: core
core: $(CORE)
	@echo $(INSTRUMENT)

# 构建一个阶段的库和演示。由 Makefile 里的 build 调用，可以传入：
#   STAGE     阶段的目录名
#   LAYER     叠在最上面的又一层（可选）
#   OUT       输出目录（可选）
#   WAKEUP    eventfd（默认）或 pipe
#   SANITIZE  thread 或 address（后者连同 UBSan）

include stages/overlay.mk

CFLAGS ?= -O2 -g
WAKEUP ?= eventfd
OUT ?= $(call out-of,$(STAGE))

flags.pipe := -DUVPOOL_WAKEUP_PIPE
flags.thread := -fsanitize=thread
flags.address := -fsanitize=address,undefined -fno-sanitize-recover=all
$(if $(filter-out eventfd pipe,$(WAKEUP)),$(error WAKEUP 只能是 eventfd 或 pipe，不能是 $(WAKEUP)))
$(if $(filter-out thread address,$(SANITIZE)),\
  $(error SANITIZE 只能是 thread 或 address，不能是 $(SANITIZE)))

LAYERS := $(LAYER) $(call layers-of,$(STAGE),stages)
FILES := $(call resolve,$(LAYERS))
HEADERS := $(filter %.h,$(FILES))
DEMO := $(filter %/demo.c,$(FILES))
SOURCES := $(filter-out $(DEMO) $(HEADERS),$(FILES))

COMPILE = $(CC) $(LANGUAGE_FLAGS) $(WARNINGS) $(addprefix -I,$(LAYERS)) \
  $(flags.$(WAKEUP)) $(flags.$(SANITIZE)) $(CPPFLAGS) $(CFLAGS)
objects-of = $(patsubst %.c,$(OUT)/obj/%.o,$1)
PRECOMPILED := $(if $(filter %/uv.h,$(HEADERS)),$(OUT)/uv.h.gch)
USE_PRECOMPILED := $(if $(PRECOMPILED),-iquote $(OUT) -include uv.h)

.PHONY: demo library files FORCE
.DELETE_ON_ERROR:
demo: $(OUT)/demo
library: $(OUT)/libuvpool.a
files:
	@echo $(FILES)

$(OUT)/demo: $(call objects-of,$(DEMO)) $(OUT)/libuvpool.a
	$(COMPILE) $^ $(LDFLAGS) -o $@

# 别的阶段的演示，链接这个阶段的库。
$(OUT)/demo-%: stages/%/demo.c $(OUT)/libuvpool.a
	$(COMPILE) $^ $(LDFLAGS) -o $@

$(OUT)/libuvpool.a: $(call objects-of,$(SOURCES)) $(OUT)/manifest
	rm -f $@
	$(AR) rcs $@ $(filter %.o,$^)

$(OUT)/obj/%.o: %.c $(HEADERS) $(OUT)/manifest $(PRECOMPILED)
	mkdir -p $(@D)
	$(COMPILE) $(if $(filter $(LAYER)/%,$<),,$(USE_PRECOMPILED)) $(EXTRA_FLAGS) -c $< -o $@

# 编译的时间大半花在 uv.h 带进来的系统头文件上，所以先把它编译好。只有 gcc 会用这个结果。
$(OUT)/uv.h.gch: $(HEADERS) $(OUT)/manifest
	$(COMPILE) -include uv.h -c -x c-header /dev/null -o $@

# 双引号会先找同一目录下的旧头文件，悄悄绕过后面的层，所以一律要求尖括号。
define refuse-quotes
if grep -Hn '^ *# *include *"' $(filter %.c %.h,$^) >&2; then \
  echo '请把上面的 #include "…" 改成 #include <…>，否则会用到旧阶段的头文件。' >&2; exit 1; fi
endef

# 编译选项或文件清单一变就全部重编：只看修改时间，发现不了头文件被新的一层盖住。
$(OUT)/manifest: export MANIFEST = $(COMPILE) $(LDFLAGS) $(FILES)
$(OUT)/manifest: $(FILES) FORCE
	$(refuse-quotes)
	$(refresh-manifest)

# 内容变了才改写，依赖它的文件也就只在这时重新构建。
define refresh-manifest
mkdir -p $(@D)
[ -f $@ ] && [ "$$MANIFEST" = "$$(cat $@)" ] || printf '%s\n' "$$MANIFEST" > $@
endef

# 构建 uvpool 命令。$(OUT) 下的 bin/ 和 lib/ 就是安装之后的样子。
# 换进去的线程池是第 5 阶段的；LAYER 可以再叠一层，也可以盖住 trace/ 里的文件。

override STAGE := 05-slow-io
override SANITIZE :=
OUT ?= build/uvpool
include stages/build.mk stages/libuv.mk

HERE := stages/13-node
LIB := $(OUT)/lib/uvpool
EXTRA_FLAGS := -fPIC -I$(HERE)

# 这些文件里的 <uv.h> 是系统里 libuv 的。
LIBUV_COMPILE += -Wno-psabi -I$(HERE) -idirafter stages/12-poll/compat
TRACER := $(foreach name,$(notdir $(wildcard $(HERE)/trace/*)),\
  $(call newest,trace/$(name),$(LAYER) $(HERE)))
COMMAND := $(patsubst $(HERE)/%,$(LIB)/%,$(wildcard $(HERE)/command/*.* $(HERE)/js/*.cjs))

.PHONY: command
command: $(OUT)/bin/uvpool $(COMMAND) $(LIB)/uvpool-trace.so $(LIB)/uvpool-plug.so
command: $(LIB)/js/addon.so

$(OUT)/bin/uvpool: $(HERE)/command/uvpool
	install -D $< $@

$(COMMAND): $(LIB)/%: $(HERE)/%
	install -D -m 644 $< $@

# 先写到别处再改名：也许有程序正用着旧的那一份。
define link-preload
mkdir -p $(@D)
$(LIBUV_COMPILE) -shared -fPIC $(filter %.c %.o %.a %.ld,$^) $(LDFLAGS) -ldl -o $@.new
mv $@.new $@
endef

$(LIB)/uvpool-trace.so: $(TRACER) stages/12-poll/compat/cpu_count.c $(OUT)/libuv-manifest
	$(link-preload)

$(LIB)/uvpool-plug.so: $(addprefix $(HERE)/,plug/libuv.c plug/ticket.h plug/exports.ld) \
  $(HERE)/trace/ring.h $(call objects-of,$(HERE)/plug/ticket.c) \
  $(OUT)/libuvpool.a $(OUT)/libuv-manifest
	$(link-preload)

$(LIB)/js/addon.so: $(HERE)/js/addon.c $(HERE)/trace/caller.h $(OUT)/libuv-manifest
	$(link-preload)

# 链接真正的 libuv 的程序：演示，和测试里被跟踪的程序。
$(OUT)/programs/%: %.c $(OUT)/libuv-manifest
	mkdir -p $(@D)
	$(LIBUV_COMPILE) -rdynamic $< $(LIBUV_LINK) -o $@

$(OUT)/libuv-manifest: export MANIFEST += $(TRACER)

# 构建 uvpool 命令。$(OUT) 下的 bin/ 和 lib/ 就是安装之后的样子。
# 换进去的线程池是第 5 阶段的；LAYER 可以再叠一层，也可以盖住 trace/ 里的文件。

override STAGE := 05-slow-io
override SANITIZE :=
OUT ?= build/uvpool
include stages/build.mk stages/libuv.mk

HERE := stages/13-node
LIB := $(OUT)/lib/uvpool
# 这两种加固要用到只有 glibc 才有的符号，musl 的程序就载入不了我们了。
ANY_LIBC := -U_FORTIFY_SOURCE -fno-stack-protector
EXTRA_FLAGS := -fPIC $(ANY_LIBC) -I$(HERE)
PRELOAD := $(wildcard $(HERE)/preload/*)

# 这些文件里的 <uv.h> 是系统里 libuv 的。
LIBUV_COMPILE += -Wno-psabi -I$(HERE)
TRACER := $(foreach name,$(notdir $(wildcard $(HERE)/trace/*)),\
  $(call newest,trace/$(name),$(LAYER) $(HERE)))
COMMAND := $(patsubst $(HERE)/%,$(LIB)/%,$(wildcard $(HERE)/command/*.* $(HERE)/js/*.cjs))

.PHONY: command
command: $(OUT)/bin/uvpool $(COMMAND) $(LIB)/uvpool-trace.so $(LIB)/uvpool-plug.so
command: $(LIB)/witness $(LIB)/js/addon.so

$(OUT)/bin/uvpool: $(addprefix $(HERE)/launcher/,main.c relay.c)
$(LIB)/witness: $(HERE)/launcher/witness.c
$(OUT)/bin/uvpool $(LIB)/witness: $(addprefix $(HERE)/launcher/,process.c launcher.h) \
  $(OUT)/libuv-manifest
	$(call link,)

$(COMMAND): $(LIB)/%: $(HERE)/%
	install -D -m 644 $< $@

# 先写到别处再改名：也许有程序正用着旧的那一份。
define link
mkdir -p $(@D)
$(LIBUV_COMPILE) $(filter %.c %.o %.a %.ld,$^) $1 $(LDFLAGS) -ldl -o $@.new
mv $@.new $@
endef
# 对着 musl 编译时不写明依赖它，glibc 的程序才载入得了我们。
NO_MUSL = $(if $(filter __GLIBC__,$(shell $(CC) -E -dM -include limits.h -x c /dev/null)),,\
  -nodefaultlibs -lgcc)
link-preload = $(call link,-shared -fPIC $(ANY_LIBC) $(NO_MUSL) $1)

# 每个请求都要经过十几个小函数，所以跨文件内联；短短的路径，libc 抄得比 gcc 展开的快。
# clang 的 -flto 要一个链接器插件，不是处处都有。
SPEED = -fno-builtin $(if $(findstring clang,$(shell $(CC) --version)),,-flto)
$(LIB)/uvpool-trace.so: $(TRACER) $(PRELOAD) $(OUT)/libuv-manifest
	$(call link-preload,$(SPEED))

$(LIB)/uvpool-plug.so: $(addprefix $(HERE)/,plug/libuv.c plug/ticket.h plug/exports.ld) \
  $(HERE)/trace/ring.h $(call objects-of,$(HERE)/plug/ticket.c) \
  $(PRELOAD) $(OUT)/libuvpool.a $(OUT)/libuv-manifest
	$(link-preload)

$(LIB)/js/addon.so: $(HERE)/js/addon.c $(HERE)/trace/caller.h $(OUT)/libuv-manifest
	$(link-preload)

# 链接真正的 libuv 的程序：演示，和测试里被跟踪的程序。
$(OUT)/programs/%: %.c $(OUT)/libuv-manifest
	mkdir -p $(@D)
	$(LIBUV_COMPILE) -rdynamic $< $(LIBUV_LINK) -o $@

$(OUT)/libuv-manifest: export MANIFEST += $(TRACER)

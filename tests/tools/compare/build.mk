# 把每个对照程序构建两遍：$(OUT)/compare/uvpool/ 和 $(OUT)/compare/libuv/。

include stages/build.mk stages/libuv.mk

HERE := tests/tools/compare
BOTH := $(OUT)/compare
# 文件名开头的数字，是它最早能用的阶段。
NUMBERS := $(foreach s,$(call stages-upto,$(STAGE)),$(firstword $(subst -, ,$s)))
CASES := $(sort $(wildcard $(NUMBERS:%=$(HERE)/%-*.c))) \
  $(HERE)/case.c $(HERE)/kit.c $(HERE)/resolver.c
DEMOS := $(filter $(call stages-upto,$(STAGE)),\
  06-async-send 07-cancel 08-fork-exit 09-fs-dns 10-runloop)
PROGRAMS := cases $(DEMOS)

.PHONY: both-sides
both-sides: $(foreach side,uvpool libuv,$(PROGRAMS:%=$(BOTH)/$(side)/%))

$(BOTH)/uvpool/cases $(BOTH)/libuv/cases: $(CASES) $(wildcard $(HERE)/*.h $(HERE)/../*.h)
$(foreach s,$(DEMOS),$(eval $(BOTH)/uvpool/$s $(BOTH)/libuv/$s: stages/$s/demo.c))

# libuv 没有消息循环和客户，把我们的这一层放到它上面。-idirafter 保证 <uv.h> 仍是它的。
$(BOTH)/libuv/10-runloop: $(filter %/runloop.c %/runloop.h %/client.c %/client.h,$(FILES))
$(BOTH)/libuv/10-runloop: LIBUV_COMPILE += $(addprefix -idirafter ,$(LAYERS))

$(PROGRAMS:%=$(BOTH)/uvpool/%): $(OUT)/libuvpool.a
	mkdir -p $(@D)
	$(COMPILE) -I$(HERE) $(filter %.c,$^) $(OUT)/libuvpool.a $(LDFLAGS) -o $@

$(PROGRAMS:%=$(BOTH)/libuv/%): $(OUT)/libuv-manifest
	mkdir -p $(@D)
	$(LIBUV_COMPILE) -I$(HERE) $(filter %.c,$^) $(LIBUV_LINK) -o $@

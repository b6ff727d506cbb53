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

# 第 9 阶段起的测试，链接真正的 libuv。碰内部的那些，在那里编译不了。
INTERNAL := %-internal.c %-heap.c tests/13-node/%
RECENT := $(shell pkg-config --atleast-version=1.52 libuv || echo %-recent.c)
TESTS := $(filter-out $(INTERNAL) $(RECENT),\
  $(foreach s,$(wordlist 9,99,$(call stages-upto,$(STAGE))),$(sort $(wildcard tests/$s/*.c))))
HARNESS_LAYERS := $(call layers-of,$(STAGE),tests/harness) tests/support
HARNESS := $(HERE)/harness/on_libuv.c $(filter %/runloop.c %/client.c,$(FILES)) \
  $(filter %/runner.c %/process.c %/spies.c %/job.c %/request.c,$(call resolve,$(HARNESS_LAYERS)))
TEST_OBJECTS := $(patsubst %.c,$(BOTH)/obj/%.o,$(TESTS) $(HARNESS))

.PHONY: tests-on-libuv
tests-on-libuv: $(if $(TESTS),$(BOTH)/libuv/test)

$(BOTH)/libuv/test: $(TEST_OBJECTS)
	mkdir -p $(@D)
	$(LIBUV_COMPILE) -rdynamic $^ $(LIBUV_LINK) -lcmocka -o $@

$(TEST_OBJECTS): $(BOTH)/obj/%.o: %.c $(OUT)/libuv-manifest \
  $(filter %.h,$(call resolve,$(HARNESS_LAYERS)))
	mkdir -p $(@D)
	$(LIBUV_COMPILE) -O0 -DON_LIBUV -DSTAGE_NUMBER=$(call number-of,$(STAGE)) \
	  $(addprefix -I,$(HERE)/harness $(HARNESS_LAYERS)) $(addprefix -idirafter ,$(LAYERS)) \
	  -c $< -o $@

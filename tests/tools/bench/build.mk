# 构建基准测试：同一份源码，同样的选项，链接不同的库。参数和 stages/build.mk 相同。

include stages/build.mk

PLAIN = $(CC) $(LANGUAGE_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS)

.PHONY: ours references
ours: $(OUT)/workloads
references: build/bench/workloads-libuv build/bench/floors

$(OUT)/workloads: $(call objects-of,tests/tools/bench/workloads.c) $(OUT)/libuvpool.a
	$(COMPILE) $^ $(LDFLAGS) -o $@

# 每次都重新构建：PKG_CONFIG_PATH 可能已经指向另一个 libuv。
build/bench/workloads-libuv: tests/tools/bench/workloads.c FORCE
	mkdir -p $(@D)
	$(PLAIN) $< $$(pkg-config --cflags --libs libuv) \
	  -Wl,-rpath,"$$(pkg-config --variable=libdir libuv)" $(LDFLAGS) -o $@

build/bench/floors: tests/tools/bench/floors.c FORCE
	mkdir -p $(@D)
	$(PLAIN) $< $(LDFLAGS) -o $@

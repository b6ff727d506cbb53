# 构建基准测试：同一份源码，同样的选项，链接不同的库。参数和 stages/build.mk 相同。

include stages/build.mk stages/libuv.mk

HERE := tests/tools/bench
WORKLOADS := $(addprefix $(HERE)/,driver.c workloads.c files.c)
# 有了 uv_poll 才能观察套接字。
SOCKET := $(HERE)/socket.c

.PHONY: ours references
ours: $(OUT)/workloads
references: build/bench/workloads-libuv build/bench/workloads-tbb

$(OUT)/workloads: $(WORKLOADS) $(if $(filter %/uv/poll.h,$(HEADERS)),$(SOCKET)) \
  $(wildcard $(HERE)/*.h) $(OUT)/libuvpool.a
	$(COMPILE) -I$(HERE) $(filter-out %.h,$^) $(LDFLAGS) -o $@

# 每次都重新构建：PKG_CONFIG_PATH 可能已经指向另一个 libuv。
build/bench/workloads-libuv: $(WORKLOADS) $(SOCKET) $(HERE)/floors.c FORCE
	mkdir -p $(@D)
	$(LIBUV_COMPILE) -I$(HERE) $(filter %.c,$^) $(LIBUV_LINK) -o $@

# 没装 oneTBB 就不和它比。
build/bench/workloads-tbb: $(HERE)/tbb.cc $(HERE)/compute.h
	mkdir -p $(@D)
	if pkg-config --exists tbb; then \
	  $(CXX) -Wall -Wextra -I$(HERE) $(CFLAGS) $< $$(pkg-config --cflags --libs tbb) -o $@; fi

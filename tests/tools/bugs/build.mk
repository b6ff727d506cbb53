# 构建在真线程上碰弱内存错误的程序。参数和 stages/build.mk 相同。

include stages/build.mk

$(OUT)/lost_update: $(call objects-of,tests/tools/bugs/lost_update.c) $(OUT)/libuvpool.a
	$(COMPILE) $^ $(LDFLAGS) -o $@

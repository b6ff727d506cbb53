# 把一个阶段的线程池连成 libuv 那样的两个文件，写进 OUT。参数和 stages/build.mk 相同。

include stages/build.mk

# 次序照着 libuv。这个阶段还没有的文件就跳过。
threadpool.c := pool.h post.h work.h pool.c inbox.c spin.c wait.c wq.c slow_io.c worker.c post.c \
  cleanup.c pool_size.c init.c work_submit.c cancel.c work_done.c queue_work.c shutdown.c
async.c := async.c wakeup.c
parts-of = $(foreach name,$($1),$(call newest,$(name),$(LAYERS)))

.PHONY: joined
joined: $(foreach file,threadpool.c async.c,$(if $(strip $(call parts-of,$(file))),$(OUT)/$(file)))

$(OUT)/threadpool.c $(OUT)/async.c: FORCE
	mkdir -p $(@D)
	awk -v title='第 $(call number-of,$(STAGE)) 阶段的 $(@F)，对应 libuv 里的同名文件。' \
	  -f stages/join.awk $(call parts-of,$(@F)) > $@

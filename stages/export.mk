# 把一个阶段的各层合到一个目录里。

.PHONY: export

## stage-N export: 把第 N 阶段的完整源码复制到 build/export/，再把线程池连成 libuv 那样的文件供通读
export: LAYERS = $(call layers-of,$(ONE),stages)
export:
	@rm -rf build/export
	@$(foreach name,$(call names-in,$(LAYERS)),\
	  install -D -m 644 $(call newest,$(name),$(LAYERS)) build/export/$(name) &&) :
	+@$(call build,stages/join.mk,$(ONE)) OUT=build/export/read joined
	@echo '$(ONE) 已导出到 build/export/（下次导出会覆盖它）。单独编译运行：'
	@echo '  cd build/export && cc $(LANGUAGE_FLAGS) -I. *.c -o demo && ./demo'
	@[ ! -d build/export/read ] || echo 想从头到尾读一遍线程池，就打开 build/export/read/*

# 同样的程序，分别链接本库和真正的 libuv，比较结果。

.PHONY: compare

OLDEST_LIBUV := 1.44

## [stage-N] compare [ONLY=...]: 和系统里的 libuv 对照；用 PKG_CONFIG_PATH 可以换一个版本
compare:
	$(if $(filter stages/06-%,$(call layers-of,$(ONE),stages)),,\
	  $(error $(ONE) 还没有 uv_queue_work 等公开接口；从 stage-6 起才能对照))
	$(if $(SANITIZE),$(error 对照要数线程、量内存，不能加 SANITIZE))
	@$(call need,gcc libc6-dev python3 pkg-config libuv1-dev libcmocka-dev)
	@pkg-config --print-errors --exists 'libuv >= $(OLDEST_LIBUV)'
	+@$(call build,tests/tools/compare/build.mk,$(ONE)) both-sides $(if $(ONLY),,tests-on-libuv)
	@$(PYTHON) tests.tools.compare.compare $(call out-of,$(ONE))/compare \
	  "$$(pkg-config --modversion libuv)" $$ONLY

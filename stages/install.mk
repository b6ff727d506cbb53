# 把库和命令装到系统里，把源码打成包。

.PHONY: install dist

VERSION := 1.0.0
install: export PREFIX ?= /usr/local

## [stage-N] install: 把库和 uvpool 命令装到 PREFIX（默认是 /usr/local）；可以加 DESTDIR
install: PUBLIC_HEADERS = $(foreach file,$(call resolve,$(call layers-of,$(ONE),stages)),\
  $(if $(filter %/uv.h,$(file))$(findstring /uv/,$(file)),$(file)))
install: HAS_COMMAND = $(filter 13-%,$(call stages-upto,$(ONE)))
install:
	$(if $(filter stages/06-%,$(call layers-of,$(ONE),stages)),,\
	  $(error $(ONE) 还没有 uv_queue_work 等公开接口；从 stage-6 起才能安装))
	$(if $(SANITIZE),$(error 带 SANITIZE 的库只供测试，不能安装))
	@$(call need,gcc libc6-dev)
	+@$(call build,stages/build.mk,$(ONE)) library
	+@$(if $(HAS_COMMAND),! $(call need,$(COMMAND_NEEDS)) 2>/dev/null || $(build-command))
	@COMMAND_BUILT='$(if $(HAS_COMMAND),build/uvpool)' COMMAND_NEEDS='$(COMMAND_NEEDS)' \
	  CC='$(CC)' sh stages/install.sh $(VERSION) \
	  $(call out-of,$(ONE))/libuvpool.a $(PUBLIC_HEADERS)

### dist: 把源码打包到 build/
dist: NAME = uvpool-$(VERSION)
dist:
	@mkdir -p build
	@tar -czf build/$(NAME).tar.gz --transform 's,^,$(NAME)/,S' --sort=name \
	  --owner=0 --group=0 --numeric-owner --exclude-backups --exclude=__pycache__ \
	  $(wildcard README.md LICENSE Makefile stages tests doc diagrams .ci .clang* .git[ai]*)
	@echo '已生成 build/$(NAME).tar.gz。'

# 在别的程序里跟踪、替换 libuv 的线程池。

.PHONY: trace plug

UVPOOL := build/uvpool/bin/uvpool
COMMAND_NEEDS := gcc libc6-dev python3 pkg-config libuv1-dev
build-command = $(call build,stages/13-node/build.mk,13-node) command

# CMD 原样交给 shell，其中的 $ 不归 make 管。
unexport CMD
trace plug: export UVPOOL_CMD = $(value CMD)

## trace CMD='...' [DIR=...]: 运行一个 Node 或 libuv 程序，看它的线程池满没满，被谁占着
## plug CMD='...': 运行一个程序，让它的 uv_queue_work 改用本书的线程池
trace: export UVPOOL_DIR = $(or $(value DIR),build/trace)
trace: OPTIONS = -o "$$UVPOOL_DIR"
trace plug:
	$(if $(value CMD),,$(error 请给出要运行的命令，例如 make $@ CMD='node app.js'))
	@$(call need,$(COMMAND_NEEDS))
	+@$(build-command)
	@unset MAKEFLAGS MAKELEVEL MFLAGS; exec $(UVPOOL) $@ $(OPTIONS) -- bash -c "$$UVPOOL_CMD"

# 演示链接的是真正的 libuv。
DEMO_ON_LIBUV := build/uvpool/programs/stages/13-node/demo
define demo.13-node
@$(call need,$(COMMAND_NEEDS))
+@$(build-command) $(DEMO_ON_LIBUV)
@echo '一个普通的 libuv 程序，在 uvpool trace 之下：'
@$(UVPOOL) trace -o build/trace -- $(DEMO_ON_LIBUV)
@printf '\n同一个程序，在 uvpool plug 之下：\n'
@$(UVPOOL) plug -- $(DEMO_ON_LIBUV)
endef

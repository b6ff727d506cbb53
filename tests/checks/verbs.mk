# 给维护者的检查。它们另外需要的软件，见 doc/contributing.md。

.PHONY: outputs check-outputs check-book check-cksum check-install check-libuv
.PHONY: check-node bench-trace check-portability check-sources

BROWSERS = chromium firefox
NODE ?= node
# apt 装的 selenium 只有系统的 Python 找得到。
WITH_SELENIUM = $(subst python3,/usr/bin/python3,$(PYTHON))
IN_BROWSER = $(WITH_SELENIUM) unittest $(addprefix tests.checks.book.,browser search players)

### [stage-N] outputs [PAGES=...]: 用真实的运行结果填写文稿里空着或过期的输出
outputs:
	@$(call need,python3)
	@$(PYTHON) tests.checks.book.outputs update $(BOOK_PAGES)

### [stage-N] check-outputs: 运行书里的命令，核对它们的输出
check-outputs:
	@$(call need,python3)
	@$(PYTHON) tests.checks.book.outputs check $(BOOK_PAGES)

### check-book [BROWSERS=...]: 检查 Markdown、书的构建工具和链接，再在浏览器里把书用一遍
check-book: doc
	@$(call need,cmark clang)
	@$(PYTHON) tests.checks.book.markdown
	@printf '%s\n' $(foreach name,$(BROWSERS),'BROWSER=$(name) $(IN_BROWSER)') \
	  '$(PYTHON) unittest tests.checks.book.mistakes tests.checks.book.links' | \
	  MAKEFLAGS= xargs -P 3 -I {} sh -c {}

### check-cksum: 用各种文件和恶劣的环境，对照第 9 阶段的演示和系统的 cksum
check-cksum:
	@$(call need,gcc libc6-dev)
	+@$(call build,stages/build.mk,09-fs-dns) demo
	@bash tests/checks/cksum/check.sh $(call out-of,09-fs-dns)/demo

### check-install: 检查装好的库和源码包
check-install:
	@bash tests/checks/install/check.sh

### check-libuv [LIBUV=...]: 检查导读的注解和并排显示；给出源码目录，就再对着它排一遍
check-libuv:
	@$(call need,doxygen python3)
	@$(PYTHON) unittest -q tests.checks.libuv.notes

### check-node [NODE=...]: 在一个 Node 上检查 uvpool trace 和 plug
check-node:
	@$(call need,$(COMMAND_NEEDS))
	+@$(build-command)
	@$(WITH_SELENIUM) tests.checks.node.check $(UVPOOL) '$(NODE)' $(ONLY)

### bench-trace [NODE=...]: 测量跟踪的开销，和生成报告的用时
bench-trace:
	@$(call need,$(COMMAND_NEEDS))
	+@$(build-command)
	@$(PYTHON) tests.checks.node.bench $(UVPOOL) '$(NODE)'

### check-portability: 检查 32 位、musl、Windows 上的检出，以及测试全都卡住的情形
check-portability:
	@MAKEFLAGS= bash tests/checks/portability/check.sh

### check-sources [SEEN=...]: 检查后面阶段里的副本、行宽，和 export 连成的文件
check-sources:
	@$(call need,gcc libc6-dev python3)
	@$(PYTHON) tests.checks.sources.copies $(SEEN)
	@MAKEFLAGS= sh tests/checks/sources/check.sh 2 3 4 5 6 7 8 11 12

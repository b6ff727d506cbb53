# 对书的检查。BOOK_PAGES 在 doc/verbs.mk 里。

.PHONY: outputs check-outputs check-book

### [stage-N] outputs [PAGES=...]: 用真实的运行结果填写文稿里空着或过期的输出
outputs:
	@$(call need,python3)
	@$(PYTHON) tests.checks.book.outputs update $(BOOK_PAGES)

### [stage-N] check-outputs: 运行书里的命令，核对它们的输出
check-outputs:
	@$(call need,python3)
	@$(PYTHON) tests.checks.book.outputs check $(BOOK_PAGES)

# 还需要 chromium-driver、python3-selenium 和 fonts-noto-cjk。apt 装的 selenium 只有系统的 Python 找得到。
### check-book: 检查书的构建工具，再在 Chromium 里把书用一遍
check-book: doc
	@MAKEFLAGS= $(PYTHON) tests.checks.book.mistakes
	@/usr/bin/python3 -B -m unittest tests.checks.book.browser tests.checks.book.players

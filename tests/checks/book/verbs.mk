# 检查书，和书里的输出。

.PHONY: outputs check-outputs check-book

BROWSERS = chromium firefox
IN_BROWSER = $(SYSTEM_PYTHON) unittest $(addprefix tests.checks.book.,browser search players)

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

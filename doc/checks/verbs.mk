# 检查书，和书里的输出。

.PHONY: outputs check-outputs check-book check-libuv

BROWSERS = chromium firefox
BOOK_CHECKS = reading search published players playing
IN_BROWSER = $(SYSTEM_PYTHON) unittest $(addprefix doc.checks.,$(BOOK_CHECKS))
# 这一项对照的是游戏和 make step，与浏览器无关，做一遍就够了。
STEPPING = 'BROWSER=$(firstword $(BROWSERS)) $(SYSTEM_PYTHON) unittest doc.checks.stepping'

### [stage-N] outputs [PAGES=...]: 用真实的运行结果填写文稿里空着或过期的输出
outputs:
	@$(call need,python3-markdown-it)
	@$(SYSTEM_PYTHON) doc.checks.outputs update $(BOOK_PAGES)

### [stage-N] check-outputs: 运行书里的命令，核对它们的输出
check-outputs:
	@$(call need,python3-markdown-it)
	@$(SYSTEM_PYTHON) doc.checks.outputs check $(BOOK_PAGES)

### check-book [BROWSERS=...]: 检查书的构建工具，再在浏览器里把书用一遍
check-book: doc
	@printf '%s\n' $(foreach name,$(BROWSERS),'BROWSER=$(name) $(IN_BROWSER)') \
	  $(if $(filter playing,$(BOOK_CHECKS)),$(STEPPING)) \
	  '$(SYSTEM_PYTHON) unittest doc.checks.mistakes' | MAKEFLAGS= xargs -P 3 -I {} sh -c {}

### check-libuv [LIBUV=...]: 检查导读的注解和并排显示；给出源码目录，就再对着它排一遍
check-libuv:
	@$(call need,doxygen python3-markdown-it)
	@$(SYSTEM_PYTHON) unittest -q $(addprefix doc.checks.libuv_notes.,\
	  Notes Addresses MadeUpCopy $(if $(strip $(LIBUV)),RealCopy))

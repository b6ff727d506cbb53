# 书的构建。工具在 doc/book/，页框和样式在 doc/theme/。

.PHONY: doc snippets diagrams

# 改写或检查哪些文稿：点了名的阶段，加上 PAGES；都没给就是全部。
BOOK_PAGES = $(SELECTED:%=stages/%/README.md) $(PAGES)

### doc PAGES=...: 在已经生成的书里只重排这几篇
## doc [LIBUV=...]: 生成书，入口是 build/doc/html/index.html；给出 libuv 的源码目录，导读就带上原文
doc:
	@$(call need,doxygen graphviz python3-markdown-it gcc libc6-dev)
	@$(SYSTEM_PYTHON) doc.book doc $(PAGES)

### [stage-N] snippets [PAGES=...]: 用源码刷新文稿里的代码片段
snippets:
	@$(call need,doxygen python3-markdown-it)
	@$(SYSTEM_PYTHON) doc.book snippets $(BOOK_PAGES)

### diagrams: 由 diagrams/*.dot 重新生成过期的 SVG
diagrams:
	@$(call need,graphviz python3-markdown-it)
	@$(SYSTEM_PYTHON) doc.book diagrams

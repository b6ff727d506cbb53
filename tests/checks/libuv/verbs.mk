# 检查 libuv 的导读。

.PHONY: check-libuv

### check-libuv [LIBUV=...]: 检查导读的注解和并排显示；给出源码目录，就再对着它排一遍
check-libuv:
	@$(call need,doxygen python3)
	@$(PYTHON) unittest -q tests.checks.libuv.notes

# 像使用者那样检查 make install 和 make dist 的产物。

.PHONY: check-install

### check-install: 检查装好的库和源码包
check-install:
	@bash tests/checks/install/check.sh

# 检查安装和打包。

.PHONY: check-install

### check-install: 检查装好的库和源码包
check-install:
	@bash tests/checks/install/check.sh

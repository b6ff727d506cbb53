# 检查别的平台。

.PHONY: check-portability

### check-portability: 检查 32 位、musl、模拟的 aarch64，以及测试全都卡住的情形
check-portability:
	@MAKEFLAGS= bash tests/checks/portability/check.sh

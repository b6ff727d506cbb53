# 检查第 9 阶段的演示。

.PHONY: check-cksum

### check-cksum: 用各种文件和恶劣的环境，对照第 9 阶段的演示和系统的 cksum
check-cksum:
	@$(call need,gcc libc6-dev)
	+@$(call build,stages/build.mk,09-fs-dns) demo
	@bash tests/checks/cksum/check.sh $(call out-of,09-fs-dns)/demo

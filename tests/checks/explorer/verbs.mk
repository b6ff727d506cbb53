.PHONY: check-explorer

### check-explorer: 检查探索器自己
check-explorer:
	@$(call need,gcc libc6-dev python3)
	+@$(call build,tests/tools/explore/build.mk,02-init-once) OUT=build/explore/check \
	  SCENARIOS='$(wildcard tests/checks/explorer/*.c)' explorer
	+@MAKE='$(MAKE)' CC='$(CC)' $(PYTHON) tests.checks.explorer build/explore/check/explorer

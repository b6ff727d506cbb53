# 和真正的 libuv 比速度。

.PHONY: bench

# 负载要用定时器，所以从第 10 阶段起才能参加。第 12 阶段之后，库没有再变。
BENCH_ABLE := $(wordlist 10,$(words $(STAGES)),$(STAGES))
BENCHED := $(or $(SELECTED),$(wordlist 1,3,$(BENCH_ABLE)))

## bench [ONLY=...]: 和系统里的 libuv 比速度，两三分钟；更多选项见 doc/benchmarks.md
bench:
	$(if $(filter-out $(BENCH_ABLE),$(BENCHED)),\
	  $(error 基准测试要用定时器，从 stage-10 起才能运行))
	$(if $(SANITIZE),$(error 带 SANITIZE 量出的速度没有意义))
	@$(call need,gcc libc6-dev python3 pkg-config libuv1-dev)
	+@$(foreach s,$(BENCHED),$(call build,tests/tools/bench/build.mk,$s) ours &&) :
	+@$(call build,tests/tools/bench/build.mk,$(ONE)) references
	@$(PYTHON) tests.tools.bench.bench "$$(pkg-config --modversion libuv)" \
	  $(foreach s,$(BENCHED),$(call number-of,$s)=$(call out-of,$s)/workloads)

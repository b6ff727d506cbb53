# 内存序的实验，讲解在 doc/memory-order.md。

.PHONY: litmus

## litmus: 在这台机器上数一数，各种内存序会丢多少次通知
litmus:
	@$(call need,gcc libc6-dev)
	@mkdir -p build
	@$(CC) $(LANGUAGE_FLAGS) $(WARNINGS) -O2 $(CFLAGS) \
	  tests/tools/litmus/litmus.c -o build/litmus
	@build/litmus

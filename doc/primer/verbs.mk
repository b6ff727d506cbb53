# 书里那些独立的小程序。文稿用最简单的命令编译它们，make check-outputs 核对运行的结果；
# 在那之前，先像演示那样打开全部警告，把它们编译一遍。

SMALL_PROGRAMS := $(wildcard doc/primer/*.c doc/primer/*/*.c)

check-outputs: $(SMALL_PROGRAMS:doc/%.c=build/%.o)

build/primer/%.o: doc/primer/%.c
	@mkdir -p $(@D)
	@$(CC) $(LANGUAGE_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) \
	  $(addprefix -I,$(call layers-of,06-async-send,stages)) -c $< -o $@

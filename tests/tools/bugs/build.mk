# 写在别的构建规则前面：make -f 这个文件 -f 规则 BASE=目录 LAYER=…
#
# BASE 是同一阶段不带 LAYER 时刚构建好的目录。LAYER 没有换头文件，就只需编译它自己的文件。

override PRECOMPILED :=
is-rebuilt = $(filter $(LAYER)/%,$1 $(HEADERS))
override objects-of = $(foreach file,$1,\
  $(if $(call is-rebuilt,$(file)),$(OUT),$(BASE))/obj/$(file:.c=.o))

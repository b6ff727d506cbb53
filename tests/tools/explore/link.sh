#!/bin/sh
# link.sh 目录 核心 目标文件…：把被测代码接到探索器的核心上，得到“目录/explorer”。
#
# 被测代码先合成一个目标文件，再改几处：它调用的外部函数 f 都改名为 model_f；
# 它的全局变量都挪进 subject 这一节，每次执行之前一次复制就能复原；它自己的名字不再对外可见。
set -eu
out=$1 core=$2
shift 2

${LD:-ld} -r "$@" -o "$out/subject.o"
${NM:-nm} -u "$out/subject.o" | awk '{ print $2 }' |
  grep -Evx -f "$(dirname "$0")/harmless.txt" >"$out/modelled"
sed 's/.*/& model_&/' "$out/modelled" >"$out/renames"
${OBJCOPY:-objcopy} --redefine-syms="$out/renames" \
  --redefine-sym main=subject_main --keep-global-symbol=subject_main \
  --rename-section .text=code --rename-section .data=subject \
  --rename-section .bss=subject,alloc,load,contents,data \
  --rename-section .init_array=constructors --rename-section .fini_array=destructors \
  "$out/subject.o"

# 每个改了名的函数都有一个弱定义兜底：没有替身的函数一旦被调用，就报出自己的名字。
{
  echo 'void model_missing(const char*, void*);'
  sed 's/.*/__attribute__((weak)) void model_&(void) \
    { model_missing("&", __builtin_return_address(0)); }/' "$out/modelled"
} >"$out/missing.c"
# shellcheck disable=SC2086 # CC 可以带选项。
${CC:-cc} -no-pie -pthread "$core" "$out/subject.o" "$out/missing.c" -lm -o "$out/explorer"

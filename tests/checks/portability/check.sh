#!/bin/bash
# 照 Windows 上 git 的默认设置检出一份，再用它做其余的检查。
. tests/checks/promise.sh
here=tests/checks/portability

# says 模式 命令…：命令要成功，输出要符合模式。
says() {
  "${@:2}" 2>&1 | tee "$scratch/said"
  # shellcheck disable=SC2053
  [[ $(<"$scratch/said") == $1 ]]
}

check_out_as_windows() (
  export GIT_DIR=$scratch/git GIT_INDEX_FILE=$scratch/index
  git init -q --bare
  git --work-tree=. add -- .gitattributes Makefile stages tests doc/verbs.mk
  git --work-tree=. -c core.autocrlf=true checkout-index -a --prefix="$scratch/copy/"
)

far_write() {
  make install CC="$*" CFLAGS='-O0 -Werror' PREFIX="$scratch/$1" >/dev/null &&
    PKG_CONFIG_PATH=$scratch/$1/lib/pkgconfig pkg-config --cflags --libs uvpool |
    xargs "$@" "$here/far_write.c" -o far_write && ./far_write
}

hang_in_two_stages() {
  cc -D_GNU_SOURCE -Itests/support "$here/hangs.c" tests/support/runner.c -lcmocka -o hangs &&
    ! TEST_TIMEOUT=1 sh tests/support/tally.sh ./hangs ./hangs
}

check_out_as_windows
cd "$scratch/copy"
promise 'core.autocrlf=true 时检出的源码能用' says '*堆内存增加了 0 字节*' make stage-1
promise '32 位：偏移和大小都是 64 位的' says 'HEAD 4294967300 4294967300' far_write gcc -m32
promise 'musl：能编译，取到的属性正确' says 'HEAD 4294967300 4294967300' far_write musl-gcc
promise '接连三条测试卡住就停下' \
  says '*剩下的 2 条没有运行*0 passed, 3 failed' hang_in_two_stages

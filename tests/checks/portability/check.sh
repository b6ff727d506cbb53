#!/bin/bash
# 在 32 位、musl 和模拟的 aarch64 上检查。都在一份副本里做，不碰 build/。
. tests/checks/promise.sh
here=tests/checks/portability
export CFLAGS='-O0 -Werror' TEST_TIMEOUT=60

# says 模式 命令…：命令要成功，输出要符合模式。
says() {
  "${@:2}" 2>&1 | tee "$scratch/said"
  # shellcheck disable=SC2053
  [[ $(<"$scratch/said") == $1 ]]
}

far_write_in_32_bits() {
  make install CC='gcc -m32' PREFIX="$scratch/32" >/dev/null &&
    PKG_CONFIG_PATH=$scratch/32/lib/pkgconfig pkg-config --cflags --libs uvpool |
    xargs gcc -m32 "$here/far_write.c" -o far_write && ./far_write
}

# cmocka 还要求载入 glibc 的 ld.so；让这个名字指向 musl，它就当作已经载入了。
on_musl() {
  local root=$scratch/musl
  mkdir "$root"
  cp -P /usr/include/cmocka.h /usr/lib/x86_64-linux-gnu/libcmocka.so* "$root"
  ln -s /usr/lib/x86_64-linux-musl/libc.so "$root/ld-linux-x86-64.so.2"
  musl-gcc -shared -fPIC "$here/cmocka_on_musl.c" -o "$root/libchk.so"
  CC=musl-gcc CPPFLAGS="-isystem $root" \
    LDFLAGS="-L$root -Wl,-rpath,$root,--allow-shlib-undefined,--no-as-needed -lchk" "$@"
}

# 内核把 aarch64 的程序交给 qemu-user-static 去运行。
on_aarch64() {
  local root=$scratch/arm64 tools=aarch64-linux-gnu
  [ -d "$root" ] || sh "$here/arm64.sh" "$root"
  export QEMU_LD_PREFIX=/usr/$tools
  export PKG_CONFIG_SYSROOT_DIR=$root PKG_CONFIG_LIBDIR=$root/usr/lib/$tools/pkgconfig
  PATH=/usr/$tools/bin:$PATH CC="clang --target=$tools" CPPFLAGS="-isystem $root/usr/include" \
    LDFLAGS="-L$root/usr/lib/$tools -Wl,-rpath,$root/usr/lib/$tools" "$@"
}

hang_in_two_stages() {
  cc -D_GNU_SOURCE -Itests/support "$here/hangs.c" tests/support/runner.c -lcmocka -o hangs &&
    ! TEST_TIMEOUT=1 sh tests/support/tally.sh ./hangs ./hangs
}

mkdir "$scratch/copy"
cp -r Makefile stages tests "$scratch/copy"
cd "$scratch/copy"
promise '32 位：偏移和大小都是 64 位的' says 'HEAD 4294967300 4294967300' far_write_in_32_bits
promise 'musl：库的全部测试' on_musl make stage-12 test
promise 'aarch64：库的全部测试' on_aarch64 make stage-12 test
promise 'aarch64：探索器抓得到错误' on_aarch64 make stage-4 break BUG=touch-after-run
promise '接连三条测试卡住就停下' \
  says '*剩下的 2 条没有运行*0 passed, 3 failed' hang_in_two_stages

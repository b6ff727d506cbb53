#!/bin/bash
# 以使用者的身份检查 make install 和 make dist。要用到 g++、pkg-config 和 libuv1-dev。
. tests/checks/promise.sh
cp tests/checks/install/consumer.c "$scratch/"

# consume 前缀 软件包 编译器和选项…：在仓库外面编译并运行 consumer.c。
# pkg-config 用反斜杠转义空格，xargs 认得，$(…) 不认得。
consume() (
  cd "$scratch"
  PKG_CONFIG_PATH=$1/lib/pkgconfig pkg-config --cflags --libs "$2" |
    xargs "${@:3}" -Wall -Wextra -Werror -MD -MF headers consumer.c -o consumer
  [ "$(./consumer)" = 49 ] || fail '程序的输出不对'
)

c_and_cxx() {
  local stage
  for stage in stages/0[6-9]-* stages/[1-9][0-9]-*; do
    stage=$(basename "${stage%%-*}")
    make "stage-$stage" install PREFIX="$scratch/$stage"
    # 有的头文件 uv.h 不包含，所以把装上的全部包含一遍。
    printf '#include "%s"\n' "$scratch/$stage"/include/uvpool/{uv.h,uv/*.h} >"$scratch/all.h"
    consume "$scratch/$stage" uvpool cc -std=c11 -Wpedantic -include all.h
    consume "$scratch/$stage" uvpool c++ -std=c++11 -Wpedantic -include all.h -x c++
  done
}

odd_prefixes() {
  make install PREFIX="$scratch/my libs/it's #1 & 库/"
  consume "$scratch/my libs/it's #1 & 库" uvpool cc
  make install PREFIX="$(realpath --relative-to=. "$scratch")/relative"
  consume "$scratch/relative" uvpool cc
  HOME=$scratch make install 'PREFIX=~/tilde'
  consume "$scratch/tilde" uvpool cc
}

destdir() {
  local prefix="$scratch/final place" staging="$scratch/staging area"
  make install PREFIX="$prefix" DESTDIR="$staging"
  [ ! -e "$prefix" ] || fail '有文件装到了 DESTDIR 外面'
  mv "$staging$prefix" "$prefix"
  consume "$prefix" uvpool cc
}

beside_libuv() {
  local prefix=$scratch/beside
  make install PREFIX="$prefix"
  if find "$prefix" -type f -printf '%P\n' |
    grep -vxE 'lib/libuvpool\.a|lib/pkgconfig/uvpool\.pc|include/uvpool/(uv|uv/\w+)\.h' |
    grep -vxE 'bin/uvpool|lib/uvpool/.*'; then
    fail '多装了上面这些文件'
  fi

  # 装在 /usr/local 时，编译器总会搜索这两个目录。
  consume "$prefix" libuv cc -isystem "$prefix/include" -L"$prefix/lib"
  if grep uvpool "$scratch/headers"; then fail '用 libuv 的程序包含了我们的头文件'; fi
  consume "$prefix" uvpool cc
  if grep -E 'include/uv[./]' "$scratch/headers"; then fail '我们的程序包含了 libuv 的头文件'; fi
  if ldd "$scratch/consumer" | grep libuv; then fail '我们的程序链接了 libuv'; fi
}

symbols() {
  make install PREFIX="$scratch/symbols"
  nm -g --defined-only "$scratch/symbols/lib/libuvpool.a" |
    awk 'NF == 3 { print $3 }' >"$scratch/names"
  grep -qx uv_queue_work "$scratch/names" || fail '没有读到符号表'
  if grep -v '^uv' "$scratch/names"; then fail '上面这些符号不以 uv 开头'; fi
}

the_command() {
  local prefix="$scratch/my tools/库"
  make install PREFIX="$scratch/before moving"
  mkdir "$scratch/my tools"
  mv "$scratch/before moving" "$prefix"
  ln -s "$prefix/bin/uvpool" "$scratch/uvpool"
  consume "$prefix" libuv cc
  cd "$scratch"
  ./uvpool trace -o report -- ./consumer 2>&1 | grep '共有 1 个请求'
  ./uvpool report report
  [ -s report/index.html ] || fail '没有网页'
  [ "$(./uvpool plug -- ./consumer 2>&1)" = 49 ] || fail 'plug 没有接到请求'
}

without_libuv() {
  local prefix=$scratch/without
  PKG_CONFIG_LIBDIR=/nonexistent PKG_CONFIG_PATH='' make install PREFIX="$prefix" >"$scratch/said"
  grep '没有安装 uvpool 命令.*libuv1-dev' "$scratch/said"
  [ ! -e "$prefix/bin" ] || fail '装上了命令'
  consume "$prefix" uvpool cc
}

refusals() {
  if make stage-5 install PREFIX="$scratch/early" 2>"$scratch/why"; then fail '装上了第 5 阶段'; fi
  grep stage-6 "$scratch/why"
  if make install PREFIX="$scratch/consumer.c" 2>"$scratch/why"; then fail '装进了一个文件里'; fi
  grep 无法写入 "$scratch/why"
}

# 源码包能不能用，由 .ci/run 来查：它的所有检查都在源码包里做。
tarball() {
  mkdir "$scratch/unpacked"
  tar -xzf "$(make dist | grep -o 'build/.*\.tar\.gz')" -C "$scratch/unpacked"
  for name in README.md LICENSE Makefile stages tests doc diagrams; do
    diff -r -x __pycache__ -x '*~' "$name" "$scratch"/unpacked/*/"$name"
  done
}

promise '从第 6 阶段起，装好的库能供仓库外的 C 和 C++ 程序使用' c_and_cxx
promise 'PREFIX 可以带空格、引号和中文，可以是相对路径，可以以 ~ 开头' odd_prefixes
promise '装进 DESTDIR 的文件，搬到 PREFIX 就能用' destdir
promise '和系统里的 libuv 互不干扰' beside_libuv
promise '导出的符号都以 uv 开头' symbols
promise '装好的 uvpool 命令不依赖仓库，搬了家、路径里有空格也能用' the_command
promise '没有 libuv 的头文件时只装库，并说明少装了什么' without_libuv
promise '阶段太早或者位置写不进去时，说明原因并失败' refusals
promise '源码包里的文件一个不少' tarball

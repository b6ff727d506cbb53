#!/bin/sh
# 项目用到的软件包，名字以 Debian 和 Ubuntu 的为准。
#   packages.sh install         安装所有缺少的
#   packages.sh check 软件包…   缺了就说明怎么安装，并以失败退出
set -eu

ALL='gcc libc6-dev libcmocka-dev doxygen graphviz python3 python3-markdown-it
  libuv1-dev pkg-config'

# has_header 头文件 [选项]。CC 和各种选项可以由几个词组成，所以不加引号。
# shellcheck disable=SC2086
has_header() {
  echo "#include <$1>" | ${CC:-cc} ${CPPFLAGS:-} ${2:-} -M -x c - >/dev/null 2>&1
}

is_present() {
  case $1 in
    gcc) compiler=${CC:-cc} && command -v "${compiler%% *}" ;;
    libc6-dev) has_header pthread.h ;;
    libcmocka-dev) has_header cmocka.h ;;
    libuv1-dev) flags=$(pkg-config --cflags libuv 2>/dev/null) && has_header uv.h "$flags" ;;
    # PATH 里的 python3 也许是 pyenv 的，看不到 apt 装的库。
    python3-markdown-it) /usr/bin/python3 -c 'import markdown_it' 2>/dev/null ;;
    graphviz) command -v dot ;;
    *) command -v "$1" ;;
  esac >/dev/null
}

missing_among() {
  for package; do
    is_present "$package" || printf ' %s' "$package"
  done
}

check() {
  missing=$(missing_among "$@")
  [ -n "$missing" ] || return 0
  echo "缺少软件包：${missing# }。运行 make setup 即可安装。" >&2
  return 1
}

install() {
  # shellcheck disable=SC2086
  missing=$(missing_among $ALL)
  [ -n "$missing" ] || return 0
  if ! command -v apt-get >/dev/null; then
    echo "这个系统没有 apt。请用它的包管理器安装这些软件包（名字可能略有不同）：${missing# }" >&2
    return 1
  fi
  echo "即将用 apt 安装：${missing# }"
  as_root=
  if [ "$(id -u)" != 0 ]; then
    command -v sudo >/dev/null ||
      { echo "没有 sudo。请以 root 身份运行：apt-get install$missing" >&2 && return 1; }
    as_root=sudo
  fi
  $as_root apt-get update -qq
  # shellcheck disable=SC2086
  $as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends $missing
}

"$@"

#!/bin/sh
# install.sh 版本 静态库 公开头文件…
# 安装位置来自环境变量 PREFIX 和 DESTDIR。头文件放进 include/uvpool/，不会盖住 libuv 的。
# COMMAND_BUILT 是 uvpool 命令的构建目录，COMMAND_NEEDS 是它需要的软件包。
set -eu

version=$1 library=$2
shift 2

# 有的 shell 不展开 PREFIX=~/x 里的波浪号；写进 uvpool.pc 的又必须是绝对路径。
absolute() {
  case $1 in
    '' | /*) printf '%s\n' "${1%/}" ;;
    \~ | \~/*) absolute "$HOME${1#\~}" ;;
    *) realpath -ms -- "$1" ;;
  esac
}

# 在路径里的空格、引号等字符前面加上反斜杠。pkg-config 和 shell 都认这种写法。
escaped() {
  printf '%s\n' "$1" | sed 's/[][[:blank:]\\"'\''#$&()*;<>?`|]/\\&/g'
}

pkg_config_file() {
  cat <<END
prefix=$(escaped "$prefix")

Name: uvpool
Description: libuv 线程池的教学实现
Version: $version
Cflags: -I\${prefix}/include/uvpool -D_FILE_OFFSET_BITS=64 -pthread
Libs: -L\${prefix}/lib -luvpool -pthread
END
}

# 都是先删掉旧文件再写新的，所以不妨碍正被跟踪的程序。
install_command() {
  if ! missing=$(echo "$COMMAND_NEEDS" | xargs sh stages/packages.sh check 2>&1); then
    echo "没有安装 uvpool 命令（trace、report 和 plug）。$missing"
    return
  fi
  install -D -m 755 "$COMMAND_BUILT/bin/uvpool" "$root/bin/uvpool"
  mkdir -p "$root/lib"
  cp -R --remove-destination "$COMMAND_BUILT/lib/uvpool" "$root/lib"
  chmod -R a+rX "$root/lib/uvpool"
  echo '这样查看一个程序的线程池：'
  printf '  %s/bin/uvpool trace -- node app.js\n' "$(escaped "$prefix")"
}

prefix=$(absolute "${PREFIX-}")
root=$(absolute "${DESTDIR:-}")$prefix

if ! install -D -m 644 "$library" "$root/lib/libuvpool.a"; then
  echo "无法写入 $root。请换一个位置（例如 PREFIX=~/.local），或者以 root 身份安装。" >&2
  exit 1
fi
for header; do
  case $header in
    */uv/*) install -D -m 644 -t "$root/include/uvpool/uv" "$header" ;;
    *) install -D -m 644 -t "$root/include/uvpool" "$header" ;;
  esac
done
pkg_config_file | install -D -m 644 /dev/stdin "$root/lib/pkgconfig/uvpool.pc"

echo "已安装到 $root。这样编译你的程序："
printf '  export PKG_CONFIG_PATH=%s/lib/pkgconfig\n' "$(escaped "$prefix")"
echo '  pkg-config --cflags --libs uvpool | xargs cc main.c'
[ -z "${COMMAND_BUILT-}" ] || install_command

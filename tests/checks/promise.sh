# shellcheck shell=bash
# 用 shell 写的检查都以它开头：准备一个临时目录 scratch，再用 promise 一条条地查。
set -euo pipefail
scratch=$(mktemp -d)
failed=0
trap 'rm -rf "$scratch"; [ "$failed" = 0 ] || exit 1' EXIT
unset PREFIX DESTDIR

fail() {
  echo "$1" >&2
  exit 1
}

# promise 说明 命令…：在子 shell 里运行命令，只在失败时显示它的输出。
promise() {
  set +e # 把命令写成 if 的条件，set -e 在它里面就不起作用了。
  (set -e && "${@:2}") >"$scratch/log" 2>&1
  local status=$?
  set -e
  if [ "$status" = 0 ]; then
    echo "  ✓ $1"
  else
    echo "  ✗ $1"
    tail -n 30 "$scratch/log" | sed 's/^/      /'
    failed=1
  fi
}

#!/bin/sh
# 源码不超过 100 列（汉字算两列）；每个阶段连成的文件，换掉它的各个部分之后仍能构建出演示。
set -eu

wide=$(find Makefile .ci stages tests doc diagrams -type f \
  -regex '.*\(\.\([ch]\|py\|mk\|sh\|awk\|js\|css\|dot\)\|Makefile\|\.ci/.*\)' -print0 |
  LC_ALL=C.UTF-8 xargs -0 wc -L | awk '$1 > 100 && $2 != "total" { print $2 }')
[ -z "$wide" ] || { printf '这些文件里有超过 100 列的行：\n%s\n' "$wide" >&2; exit 1; }

for stage in "$@"; do
  make -s "stage-$stage" export >/dev/null
  (
    cd build/export
    sed -n 's|^/\* ==== \([a-z_]*\.c\).*|\1|p' read/*.c | xargs rm
    cc -std=c11 -D_GNU_SOURCE -pthread -Wall -Werror -I. ./*.c read/*.c -o demo
    ./demo >/dev/null
  )
done
echo '副本、行宽和连成的文件都没有问题。'

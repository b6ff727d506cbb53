#!/bin/sh
# 运行给出的测试程序。只有一个时列出每条承诺；有几个时只列出失败的，最后合计。
[ $# -gt 1 ] || exec "$1"

results=$(mktemp)
trap 'rm "$results"' EXIT
gave_up=3 # 接连卡住时，测试程序的退出码

all_passed=0 all_failed=0 status=0
for program; do
  : >"$results"
  "$program" --brief --results "$results" || status=$?
  passed=$(cut -f 1 "$results" | grep -cx passed)
  failed=$(cut -f 1 "$results" | grep -cvx passed)
  printf '%-36s 通过 %s 项，失败 %s 项\n' "$program" "$passed" "$failed"
  all_passed=$((all_passed + passed)) all_failed=$((all_failed + failed))
  if [ "$status" = "$gave_up" ]; then
    echo '后面的阶段也不再测试。'
    break
  fi
done
echo "$all_passed passed, $all_failed failed"
exit $status

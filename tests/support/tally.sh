#!/bin/sh
# 运行给出的测试程序。只有一个时列出每条承诺；有几个时只列出失败的，最后合计。
[ $# -gt 1 ] || exec "$1"

passed=0 failed=0 status=0
for program; do
  report=$("$program") || status=$?
  summary=$(printf '%s\n' "$report" | tail -n 1)
  read -r p _ f _ <<END
$summary
END
  [ "$f" = 0 ] || printf '%s\n' "$report" | sed '$d; /^  ✓/d; /^tests\//d; /^$/d'
  printf '%-36s 通过 %s 项，失败 %s 项\n' "$program" "$p" "$f"
  passed=$((passed + p)) failed=$((failed + f))
  [ "$status" != 3 ] || { echo '后面的阶段也不再测试。' && break; }
done
echo "$passed passed, $failed failed"
exit $status

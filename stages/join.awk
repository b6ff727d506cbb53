# 把几个源文件连成一个：include 提到最前面，每个文件开头的注释变成小标题。
# 用法：awk -v title=一句话 -f join.awk 文件…

FNR == 1 {
  name = FILENAME
  sub(/.*\//, "", name)
  is_joined["#include <" name ">"] = 1
  in_opening = 1
  body = body "\n"
}

in_opening && /^\/\*\*$|@file/ { next }
in_opening && sub(/^ \* @brief /, "/* ==== " name "：") { body = body $0 "\n"; next }
in_opening && /^ \*\/$/ {
  in_opening = 0
  sub(/\n$/, " */\n\n", body)
  next
}

/^#pragma once/ { next }
/^#include/ { includes[$0] = 1; next }
$0 != "" || body !~ /\n\n$/ { body = body $0 "\n" }

END {
  print "/* " title
  print " * 这个文件是生成的；要修改，请改每个小标题里的那个文件。 */"
  fflush()
  for (line in includes)
    if (!(line in is_joined))
      print line | "LC_ALL=C sort"
  close("LC_ALL=C sort")
  printf "%s", body
}

#!/usr/bin/env bash
# 用法：check.sh 演示程序。每一条都在临时目录里运行它，和系统的 cksum 比较。
. tests/checks/promise.sh
program=$(realpath "$1")
cd "$scratch"

ours() { timeout 300 "$program" "$@"; }

# same 参数…：两个程序都成功，输出也相同。
same() { ours "$@" >ours.txt && cksum "$@" | cmp - ours.txt; }

# complains 文字 参数…：退出码是 1，标准错误里有这段文字。
complains() {
  local status=0
  ours "${@:2}" 2>errors.txt || status=$?
  [ "$status" = 1 ] && grep -q "$1" errors.txt
}

odd_names() {
  local names=('a b' '中文' '-n' "100%s\\" $'two\nlines' $'\xff')
  for name in "${names[@]}"; do echo "$name" >"./$name"; done
  same -- "${names[@]}"
}

unreadable() {
  complains 'missing：No such file' 1 missing . 131073 >ours.txt &&
    grep -q '\.：Is a directory' errors.txt &&
    cksum 1 131073 | cmp - ours.txt
}

standard_input() {
  seq 100000 | ours - 1 /dev/stdin - >ours.txt &&
    seq 100000 | cksum - 1 /dev/stdin - | cmp - ours.txt
}

# 管道比线程多，而且写的一方按顺序来：抢先打开后面的管道，就会死锁。
named_pipes() {
  feed() { for pipe in fifo{1..8}; do timeout 300 dd if=131073 of="$pipe" status=none; done; }
  mkfifo fifo{1..8}
  feed &
  ours fifo{1..8} >ours.txt || return
  feed &
  cksum fifo{1..8} | cmp - ours.txt
}

many_files() { mkdir many && (cd many && seq 30000 | split -l 1 -a 4) && same many/*; }

# 三个标准描述符，循环自己最多三个，留给文件的只有一两个。
few_descriptors() {
  cksum many/xaa* >expected.txt
  (ulimit -n 7 && exec "$program" many/xaa*) | cmp - expected.txt
}

# 文件比内存的限额大得多。
huge_file() {
  truncate -s 4100M huge && echo end >>huge && cksum huge >expected.txt
  (ulimit -d 262144 && ours huge) | cmp - expected.txt
}

broken_streams() {
  complains 'No space left' 1 >/dev/full && complains 'No space left' many/* >/dev/full &&
    complains 'Bad file descriptor' 1 >&- && complains 'Bad file descriptor' - <&-
}

sizes=(5000000 0 1 131071 131072 131073)
for size in "${sizes[@]}"; do seq 1000000 >"$size" && truncate -s "$size" "$size"; done

promise '空文件和各种大小的文件，结果按参数的顺序打印' same "${sizes[@]}"
promise '名字里有空格、中文、换行或乱码' odd_names
promise '读不了的文件得到一条消息，其余的照算，退出码是 1' unreadable
promise '标准输入可以出现多次，内容只归第一次' standard_input
promise '命名管道比工作线程还多' named_pipes
promise '三万个文件' many_files
promise '最多只能打开 7 个描述符' few_descriptors
promise '超过 4 GiB 的文件，内存限制在 256 MiB' huge_file
promise '标准输出写不了或标准输入关着时，报错退出' broken_streams

/* 第 13 阶段的承诺：uvpool 命令。被跟踪的是 programs/subject.c，它的每一步都是安排好的。 */
#include <shell.h>

#define COUNT_EVENTS(pattern) "; grep -c '" pattern "' $D/t/trace.json"

TEST(trace_kinds, "五种请求都认得，带着路径或主机名；被取消的不算执行过") {
  run("UV_THREADPOOL_SIZE=1 " TRACE SUBJECT
      "kinds /gone; sed -En "
      "'s/.*name\":\"([^\"]*).*cat\":\"(\\w*).*detail\":\"([^\"]*).*/\\1 \\2 \\3/p'"
      " $D/t/trace.json");
  assert_says("共有 8 个请求，其中 2 个被取消");
  assert_says(
      "work:hold request \n"
      "fs.stat cancelled /first\n"
      "fs.stat request /gone\n"
      "fs.fstat request fd 2\n"
      "getaddrinfo request a.invalid\n"
      "getnameinfo request 127.0.0.1\n"
      "random request \n"
      "getaddrinfo cancelled b.invalid\n");
}

TEST(trace_counts, "两个循环随机地提交和取消，执行过的请求一个不多，一个不少") {
  run(TRACE SUBJECT "storm 3000 > $D/ran" COUNT_EVENTS(
      "\"ph\":\"X\",\"cat\":\"request\"") " | cmp - $D/ran && echo 相同");
  assert_says("共有 6000 个请求，其中");
  assert_says("相同");
  assert_never_says("在排队\n");
}

TEST(trace_fork, "fork 出的子进程有自己的记录") {
  run(TRACE SUBJECT "fork");
  assert_says("共有 1 个请求");
  assert_says("共有 2 个请求");
  assert_says("线程池没有满过");
}

TEST(trace_computing, "说得出谁占着线程、谁在等，以及占着线程的是在计算") {
  run(TRACE SUBJECT "spin " UNTIL_REPORTED("的时间在计算"));
  assert_says("4 个线程全被占着");
  assert_says("fs.stat 合计等了");
  assert_says("占着线程的是 work:spin（100%）");
  assert_says("进程能用");
  assert_never_says("阻塞的线程不占 CPU");
}

TEST(trace_cap, "域名查询在等名额时，不说成线程池满了") {
  run(TRACE SUBJECT "lookups " UNTIL_REPORTED("名额卡住了"));
  assert_says("线程池没有满过");
  assert_says("名额卡住了");
}

TEST_EACH(trace_killed, 0, 3,
          "命令、uvpool 或整个进程组被杀死，报告里仍有那四个阻塞的读") {
  const char* ends[] = {"kill -SEGV $SUBJECT", "kill -TERM $PARENT",
                        "kill -KILL $PARENT", "kill -KILL 0"};
  const char* statuses[] = {"状态 139", "状态 143", "状态 137", "状态 137"};
  setenv("END", ends[n], 1);
  run("ulimit -c 0; setsid " TRACE SUBJECT "reads " UNTIL_REPORTED(
      "加线程有用") "'; eval $END; exit 1'; echo 状态 $?");
  assert_says(statuses[n]);
  assert_says("进程结束时，4 个请求在执行，1 个在排队");
  assert_says("加线程有用：阻塞的线程不占 CPU");
  assert_says("index.html");
}

TEST(trace_passes_through, "标准输入、标准输出和退出码原样传递") {
  run("echo 进去 | " TRACE
      "sh -c 'cat; exit 7' > $D/out; echo $? $(cat $D/out)");
  assert_says("\n7 进去\n");
}

TEST(trace_closes_output, "命令关掉标准输出，读的一方马上就知道") {
  run("mkfifo $D/gate; " TRACE
      "sh -c 'exec >&-; cat $D/gate > /dev/null' | "
      "{ cat; : > $D/gate; echo 读完了; }");
  assert_says("读完了");
}

TEST(trace_cannot_run, "命令没能运行，就只说原因") {
  run("echo 乱写的 > $D/bad; chmod +x $D/bad; " TRACE "$D/bad; echo 状态 $?");
  assert_says("无法运行");
  assert_says("状态 126");
  assert_never_says("跟踪器");
}

TEST(trace_signals_once, "发给整个进程组的信号，命令只收到一次") {
  run("setsid " TRACE SUBJECT "signals");
  assert_says("收到 1 次");
}

TEST(trace_unused, "程序只是自己读了线程数，就说线程池没有被用到") {
  run(TRACE SUBJECT "idle");
  assert_says("没有被用到");
}

TEST(trace_unrecognised, "遇到不是 libuv 的线程池，就说认不出，程序照常运行") {
  run(TRACE UVPOOL "plug -- " SUBJECT "storm 100; echo 状态 $?");
  assert_says("没有认出来");
  assert_says("状态 0");
}

TEST_EACH(trace_limit, 0, 1,
          "文件写不下了，程序照常运行，丢掉的请求有准确的计数") {
  setenv("LIMITED", n ? "prlimit --fsize=400000" : "", 1);
  run(UVPOOL
      "trace --limit 1 -o $D/t -- $LIMITED " SUBJECT
      "storm 12000 > /dev/null 2> $D/said; echo 状态 $?; echo 合计 $(("
      "$(grep -oE '(共有|此后的) [0-9]+' $D/said | tr -cd '0-9\\n' | paste -sd+)))");
  assert_says("状态 0\n合计 24000\n");
}

TEST_EACH(trace_damaged, 0, 2, "记录损坏了，就说是哪个文件，不下结论") {
  const char* offsets[] = {"19", "31", "55"}; /* 线程数、起点、停止的原因 */
  setenv("AT", offsets[n], 1);
  run(TRACE SUBJECT
      "storm 10 > /dev/null 2>&1; printf '\377' | "
      "dd of=$(ls $D/t/*/*.trace) bs=1 seek=$AT conv=notrunc; " UVPOOL
      "report $D/t");
  assert_says("文件头损坏了");
  assert_never_says("个请求");
}

TEST(trace_export_killed, "写 trace.json 的进程被杀死了，就说出来，网页照写") {
  run(TRACE SUBJECT
      "storm 10 > /dev/null 2>&1; rm $D/t/index.html; echo 'import os; "
      "os.register_at_fork(after_in_child=lambda: os.kill(os.getpid(), 9))' "
      "> $D/sitecustomize.py; PYTHONPATH=$D " UVPOOL
      "report $D/t || ls $D/t/index.html");
  assert_says("被信号 9 结束了");
  assert_says("/t/index.html\n");
}

TEST(trace_is_private, "路径在终端里只是文字；记录和报告只有主人能读") {
  run("UV_THREADPOOL_SIZE=1 " TRACE SUBJECT
      "kinds \"$(printf '/\\033[2J\"\\377')\" abandon; "
      "python3 -m json.tool $D/t/trace.json > /dev/null && "
      "echo 别人能读的：$(find $D/t -perm /077)。");
  assert_says("fs.stat /\\x1b[2J\"\\xff");
  assert_says("别人能读的：。");
}

TEST(plug_frees_pool, "换上第二个线程池，四个计算任务挡不住 stat") {
  run(UVPOOL "plug -- " SUBJECT "overtake");
  assert_string_equal(output, "stat 先做完了\n");
}

TEST(plug_cancels, "换了线程池，每个请求仍然恰好回调一次，取消了的不会执行") {
  run(UVPOOL "plug -- " SUBJECT "storm 3000 > /dev/null; echo 状态 $?");
  assert_string_equal(output, "状态 0\n");
}

TEST(plug_waits_at_exit, "换了线程池，进程退出时仍然等排着队的任务做完") {
  run(UVPOOL "plug -- " SUBJECT "exit | wc -l");
  assert_string_equal(output, "100\n");
}

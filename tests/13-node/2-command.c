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
}

TEST_EACH(trace_doing, 0, 2, "分得出工作线程是在计算、等 I/O，还是等别的线程") {
  const char* scenes[] = {"spin", "reads", "lookups"};
  const char* doings[] = {"computing", "io", "other_thread"};
  setenv("SCENE", scenes[n], 1);
  setenv("DOING", doings[n], 1);
  run(TRACE SUBJECT
      "$SCENE 'until " UVPOOL
      "report --json $D/t | grep -q \"doing.*$DOING\"; do :; done'; echo 状态 $?");
  assert_says("状态 0");
}

TEST_EACH(trace_killed, 0, 3,
          "命令、uvpool 或整个进程组被杀死，报告里仍有那四个阻塞的读") {
  const char* ends[] = {"kill -SEGV $SUBJECT", "kill -TERM $PARENT",
                        "kill -KILL $PARENT", "kill -KILL 0"};
  const char* statuses[] = {"状态 139", "状态 143", "状态 137", "状态 137"};
  setenv("END", ends[n], 1);
  run("ulimit -c 0; setsid " TRACE SUBJECT
      "reads 'eval $END; exit 1'; echo 状态 $?");
  assert_says(statuses[n]);
  assert_says("4 个请求在执行，1 个在排队");
  assert_says("index.html");
}

TEST(trace_passes_through, "标准输入、标准输出和退出码原样传递") {
  run("echo 进去 | " TRACE
      "sh -c 'cat; exit 7' > $D/out; echo $? $(cat $D/out)");
  assert_says("\n7 进去\n");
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

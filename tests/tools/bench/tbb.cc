/* 另一个对手：oneTBB 上的 window 和 small。参数和输出同 driver.c。
 * 任务交给 task_arena，结果经由一个会阻塞的队列回到提交者。 */
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>

#include <oneapi/tbb/concurrent_queue.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>

#include <compute.h>

using Clock = std::chrono::steady_clock;

enum { WINDOW = 64 };

static tbb::concurrent_bounded_queue<int> results;

static void submit(tbb::task_arena& arena, int steps) {
  arena.enqueue([steps] {
    compute(steps);
    results.push(0);
  });
}

/* 回来一个再交一个，直到时间用完。返回做了多少个任务。 */
static long keep_in_flight(tbb::task_arena& arena, int steps, long micros) {
  auto deadline = Clock::now() + std::chrono::microseconds(micros);
  long submitted = 0, delivered = 0;
  bool is_late = false;

  for (; submitted < WINDOW; submitted++)
    submit(arena, steps);
  for (int result; delivered < submitted;) {
    results.pop(result);
    if (++delivered % WINDOW == 0)
      is_late = Clock::now() > deadline;
    if (!is_late) {
      submit(arena, steps);
      submitted++;
    }
  }
  return delivered;
}

int main(int, char** argv) {
  int threads = atoi(getenv("UV_THREADPOOL_SIZE"));
  int steps = strcmp(argv[1], "small") == 0 ? SMALL_STEPS : 0;
  /* 它默认不让线程多过核数；提交者也要算一个。 */
  tbb::global_control allowed(tbb::global_control::max_allowed_parallelism,
                              threads + 1);
  tbb::task_arena arena(threads, 0);
  keep_in_flight(arena, steps, 5000); /* 创建线程的时间不算在成绩里。 */

  clock_t cpu = clock();
  auto start = Clock::now();
  long tasks = keep_in_flight(arena, steps, 2000 * atol(argv[2]));
  std::chrono::nanoseconds elapsed = Clock::now() - start;
  printf("%ld %lld %lld 0\n", tasks, (long long)elapsed.count(),
         (clock() - cpu) * (1000000000LL / CLOCKS_PER_SEC));
}

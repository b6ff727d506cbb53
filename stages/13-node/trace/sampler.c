/**
 * @file
 * @brief 跟踪器自己的一个线程，定时查看别的线程在做什么，用了多少 CPU。
 *
 * “执行时间减去 CPU 时间”分不出计算和阻塞，因为其中还有等 CPU 的时间。内核知道：
 * /proc 里的 syscall 文件要么说线程能运行，要么说它睡在哪个系统调用里。
 */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <trace/tracer.h>

/** 一毫秒的纳秒数。 */
#define MS ((uint64_t)1000000)

/** 多久查看一次。线程很多时还会更久，好让采样至多用掉一个核的二十分之一。 */
#define INTERVAL (10 * MS)

/** 多久记一次 CPU 的用量。 */
#define PERIOD (100 * MS)

/** 没有动静的几段并成一段，最多这么长。 */
#define LONGEST_PERIOD (60000 * MS)

/** 较新的系统调用在各种体系结构上编号相同，旧的头文件里却没有。 */
enum {
  CLOSE_RANGE = 436,  /**< close_range */
  EPOLL_PWAIT2 = 441, /**< epoll_pwait2 */
};

/** close_range 的 CLOSE_RANGE_UNSHARE。 */
#define UNSHARE_FIRST 2

/** 上一次读到的一个线程的账。 */
struct trace_account {
  uint32_t in_proc; /**< 是哪个线程的 */
  uint32_t turn;    /**< 那时它的 turn */
  uint64_t cpu;     /**< 用掉的 CPU 时间 */
  uint64_t starved; /**< 等 CPU 的时间 */
};

/** 只有采样的线程用得到的状态。 */
struct trace_sampler {
  struct trace_account accounts[TRACE_MAX_WORKERS + 1]; /**< 同 trace_threads */
  uint64_t process_cpu; /**< 上一次读到的整个进程的 CPU 时间 */
  struct trace_usage period; /**< 正在累计的这一段 */
  struct trace_cell* total;  /**< 从头到尾的合计 */
  struct trace_cell* quiet; /**< 还可以延长的、没有动静的那一段 */
};

/** 采样的线程的状态。 */
static struct trace_sampler sampler;

/** 读线程的一个 /proc 文件的开头。下一次调用会盖掉它。 */
static const char* ask(uint32_t thread, const char* file) {
  static char text[128];
  char path[64];
  snprintf(path, sizeof(path), "/proc/self/task/%u/%s", thread, file);
  return trace_read(path, text, sizeof(text));
}

/** 进程换过用户，就读不了 syscall 文件了，只好看线程的状态。看不到就是 TRACE_DOINGS。 */
static enum trace_doing state_of(uint32_t thread) {
  const char* name_end = strrchr(ask(thread, "stat"), ')');
  if (name_end == NULL)
    return TRACE_DOINGS;
  return name_end[2] == 'R' ? TRACE_COMPUTING : TRACE_ASLEEP;
}

/** 线程在做什么。睡在系统调用里的话，*call 是它的编号。 */
static enum trace_doing look_at(uint32_t thread, long* call) {
  const char* text = ask(thread, "syscall");
  *call = -1;
  if (text[0] == '\0')
    return state_of(thread);
  if (text[0] == 'r')
    return TRACE_COMPUTING;
  if (text[0] != '-') /* -1 是在等缺页。 */
    *call = (long)trace_number(&text);
  return *call == SYS_futex ? TRACE_OTHER_THREAD : TRACE_IO;
}

/** 循环线程没事可做的时候，睡在这几个系统调用里。 */
static bool is_polling(long call) {
#ifdef SYS_epoll_wait
  if (call == SYS_epoll_wait)
    return true;
#endif
  return call == SYS_epoll_pwait || call == EPOLL_PWAIT2;
}

/** turn 是奇数，线程就正在执行请求。 */
static bool is_running(uint32_t turn) {
  return turn % 2 == 1;
}

/** 查看循环线程。 */
static void sample_loop(void) {
  long call;
  enum trace_doing doing = look_at(trace_threads[0].in_proc, &call);
  if (doing == TRACE_DOINGS)
    return;
  sampler.period.loop_samples++;
  if (doing != TRACE_ASLEEP && !is_polling(call))
    sampler.period.loop_busy++;
}

/**
 * read 和 write 只有描述符。被采到两次的算是慢的，值得查一下它是哪个文件。
 * @context 采样的线程，持有记录的锁，所以格子不会被收走。
 */
static void name_descriptor(struct trace_cell* cell, uint32_t thread) {
  static char target[PATH_MAX];
  char link[64];
  uint32_t samples = 0;
  for (int i = 0; i < TRACE_DOINGS; i++)
    samples += cell->request.doing[i];
  if (cell->request.fd < 0 || samples != 2)
    return;
  snprintf(link, sizeof(link), "/proc/self/task/%u/fd/%d", thread,
           cell->request.fd);
  ssize_t length = readlink(link, target, sizeof(target));
  if (length > 0 && cell->request.ended == 0) /* 做完了，号码就可能换了主人。 */
    trace_cell_append(cell, sizeof(cell->request), target, (size_t)length);
}

/**
 * 查看第 i 个工作线程。看完它已经换了请求，这一次就不算。
 * @context 采样的线程，不持锁。
 */
static void sample_worker(unsigned i) {
  const struct trace_watched* thread = &trace_threads[i];
  uint32_t turn = thread->turn, index = thread->cell;
  uint16_t kind = thread->kind;
  long call;
  if (!is_running(turn))
    return;
  enum trace_doing doing = look_at(thread->in_proc, &call);

  trace_lock();
  if (thread->turn == turn && doing != TRACE_DOINGS) {
    struct trace_cell* cell = trace_cell(index);
    trace_kind(kind)->kind.doing[doing]++;
    if (cell != NULL) {
      cell->request.doing[doing]++;
      name_descriptor(cell, thread->in_proc);
    }
  }
  trace_unlock();
}

/** 把第 i 个线程新用掉的时间，加到 *cpu 和 *starved 上。返回它有没有开始或者结束过请求。 */
static bool settle_account(unsigned i, uint64_t* cpu, uint64_t* starved) {
  struct trace_account* old = &sampler.accounts[i];
  struct trace_account now = {trace_threads[i].in_proc, trace_threads[i].turn,
                              0, 0};
  bool has_moved = now.turn != old->turn;
  if (i != 0 && !has_moved && !is_running(now.turn))
    return false;

  const char* text = ask(now.in_proc, "schedstat");
  now.cpu = trace_number(&text);
  now.starved = trace_number(&text);
  bool is_new_loop = i == 0 && old->in_proc != now.in_proc;
  if (!is_new_loop && now.cpu >= old->cpu) {
    *cpu += now.cpu - old->cpu;
    *starved += now.starved - old->starved;
  }
  *old = now;
  return has_moved;
}

/** 把紧接着的一段并进 sum。 */
static void add_usage(struct trace_usage* sum, const struct trace_usage* more) {
  sum->span.end = more->span.end;
  sum->process_cpu += more->process_cpu;
  sum->workers_cpu += more->workers_cpu;
  sum->workers_starved += more->workers_starved;
  sum->loop_cpu += more->loop_cpu;
  sum->loop_starved += more->loop_starved;
  sum->loop_samples += more->loop_samples;
  sum->loop_busy += more->loop_busy;
}

/**
 * 把一段用量写进一个新的格子，返回它或者 NULL。
 * @context 采样的线程，持有记录的锁。
 */
static struct trace_cell* write_usage(enum trace_content content) {
  struct trace_cell* cell = trace_cell_new();
  if (cell != NULL) {
    cell->usage = sampler.period;
    cell->content = content;
  }
  return cell;
}

/**
 * 写下刚结束的一段。闲着的服务不该一秒添十格，把请求的细节挤掉。
 * @context 采样的线程，持有记录的锁。
 */
static void store_period(bool is_quiet) {
  if (sampler.total == NULL)
    sampler.total = write_usage(TRACE_TOTAL);
  else
    add_usage(&sampler.total->usage, &sampler.period);

  struct trace_cell* last = sampler.quiet;
  if (last != NULL && is_quiet &&
      sampler.period.span.end - last->usage.span.begin < LONGEST_PERIOD) {
    add_usage(&last->usage, &sampler.period);
    return;
  }
  if (last != NULL)
    trace_cell_retire(last);
  last = write_usage(TRACE_USAGE);
  sampler.quiet = is_quiet ? last : NULL;
  if (last != NULL && !is_quiet)
    trace_cell_retire(last);
}

/**
 * 结束这一段，开始下一段。
 * @context 采样的线程，不持锁。
 */
static void end_period(unsigned nthreads) {
  struct trace_usage* period = &sampler.period;
  bool has_requests = false;
  settle_account(0, &period->loop_cpu, &period->loop_starved);
  for (unsigned i = 1; i <= nthreads; i++)
    if (settle_account(i, &period->workers_cpu, &period->workers_starved))
      has_requests = true;
  uint64_t process_cpu = trace_clock(CLOCK_PROCESS_CPUTIME_ID);
  period->process_cpu = process_cpu - sampler.process_cpu;
  sampler.process_cpu = process_cpu;

  uint64_t now = period->span.end = trace_lock();
  trace_file->wall_offset = (int64_t)(trace_clock(CLOCK_REALTIME) - now);
  store_period(!has_requests && period->loop_busy == 0 &&
               period->process_cpu < PERIOD / 20);
  trace_unlock();
  *period = (struct trace_usage){.span.begin = now};
}

/** 采样的线程。它换用一张空的描述符表（Linux 5.9 起），就占不到程序的描述符。 */
static void* sample_forever(void* unused) {
  syscall(CLOSE_RANGE, 0, ~0U, UNSHARE_FIRST);
  prctl(PR_SET_NAME, "uvpool");
  for (uint64_t pause = INTERVAL;;) {
    struct timespec nap = {.tv_nsec = (long)MIN(pause, 999 * MS)};
    nanosleep(&nap, NULL);
    uint64_t spent = trace_clock(CLOCK_THREAD_CPUTIME_ID);
    uint64_t now = trace_lock();
    unsigned nthreads = trace_file->nthreads;
    trace_unlock();

    if (sampler.accounts[0].in_proc == 0) /* 头一次只是记下起点。 */
      settle_account(0, &sampler.period.loop_cpu, &sampler.period.loop_starved);
    sample_loop();
    for (unsigned i = 1; i <= nthreads; i++)
      sample_worker(i);
    if (now - sampler.period.span.begin >= PERIOD)
      end_period(nthreads);
    spent = trace_clock(CLOCK_THREAD_CPUTIME_ID) - spent;
    pause = MAX(INTERVAL, 20 * spent);
  }
  return unused;
}

/**
 * 启动采样的线程。它屏蔽所有的信号；启动不了，记录里就没有采样。
 * @context 启动线程池的线程，不持锁。
 */
void trace_start_sampler(void) {
  memset(&sampler, 0, sizeof(sampler));
  sampler.period.span.begin = trace_file->began;
  sampler.process_cpu = trace_clock(CLOCK_PROCESS_CPUTIME_ID);

  sigset_t all, before;
  pthread_t thread;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  if (IN_LIBC(pthread_create)(&thread, NULL, sample_forever, NULL) == 0)
    pthread_detach(thread);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/**
 * @file
 * @brief 认出线程池：它的变量都没有名字可查，启动的步骤却独一无二。
 *
 * 同一个线程依次读 UV_THREADPOOL_SIZE，初始化一把静态的锁，让附近的三个节点自成一环，
 * 再创建线程。哪一步对不上，就不是我们认得的线程池。
 */
#include <errno.h>
#include <link.h>
#include <string.h>
#include <sys/param.h>

#include <trace/tracer.h>

/** 在锁的前后各找多少个字。 */
#define REACH 64

/** 进程里的线程池。 */
struct trace_pool trace_pool;

/** 启动线程池的几个步骤。 */
enum start_step {
  NOT_STARTING, /**< 平时 */
  READ_SIZE,    /**< 读了环境变量 */
  MADE_MUTEX,   /**< 初始化了一把静态的锁 */
  SPAWNING,     /**< 正在创建工作线程 */
};

/** 一把可能属于线程池的锁，和它附近的内存。 */
struct trace_suspect {
  pthread_mutex_t* mutex; /**< 这把锁 */
  void** first;           /**< 要查看的第一个字 */
  int count;              /**< 一共几个字 */
  bool was_ring[2 * REACH]; /**< 初始化锁的时候，哪些位置已经自成一环 */
};

/** 这个线程走到了哪一步。 */
static TRACE_PER_THREAD enum start_step step;

/** 这个线程刚初始化的锁。 */
static TRACE_PER_THREAD struct trace_suspect suspect;

/** 认出来的那一把。fork 出的子进程还会在同样的地址上再启动一次。 */
static struct trace_suspect confirmed;

/** 从 word 开始的两个字，是不是都指着 word 自己。 */
static bool is_ring(void* const* word) {
  return word[0] == word && word[1] == word;
}

/** 锁在这个模块的静态存储里，就定下要查看的范围，不越出它所在的段。 */
static int find_segment(struct dl_phdr_info* module, size_t size, void* data) {
  void** center = data;
  (void)size;
  for (int i = 0; i < module->dlpi_phnum; i++) {
    const ElfW(Phdr)* segment = &module->dlpi_phdr[i];
    uintptr_t offset = (uintptr_t)center - module->dlpi_addr - segment->p_vaddr;
    if (segment->p_type != PT_LOAD || offset >= segment->p_memsz)
      continue;
    int below = (int)MIN(REACH, offset / sizeof(void*));
    int above =
        (int)MIN(REACH, (segment->p_memsz - offset) / sizeof(void*) - 1);
    suspect.first = center - below;
    suspect.count = below + above;
    return 1;
  }
  return 0;
}

/** 找出初始化锁之后才自成一环的节点。恰好有三个，才是 libuv 的线程池。 */
static bool find_queues(struct trace_queues* queues) {
  int found = 0;
  for (int i = 0; i < suspect.count; i++) {
    bool is_new = is_ring(&suspect.first[i]) && !suspect.was_ring[i];
    if (is_new && found++ < TRACE_RINGS)
      queues->nodes[found - 1] = LIBUV_NODE(suspect.first[i]);
  }
  return found == TRACE_RINGS;
}

/**
 * 开始记录。不成功就如实留个记号，程序照常运行。
 * @context 启动线程池的线程，不持锁；工作线程还不存在。
 */
static bool start_recording(void) {
  if (trace_limit() == 0) {
    trace_give_up("limit");
    return false;
  }
  if (trace_record_open() != 0) {
    trace_give_up("unwritable");
    return false;
  }
  trace_find_node();
  trace_start_sampler();
  return true;
}

/**
 * 开始跟踪 suspect。认不出，或者进程里已经有一个线程池了，也留个记号。
 * @context 启动线程池的线程，不持锁；工作线程还不存在。
 */
static bool adopt_suspect(void) {
  struct trace_queues queues = trace_pool.queues;
  bool is_known = suspect.mutex == confirmed.mutex || find_queues(&queues);
  if (!is_known || trace_pool.mutex != NULL) {
    trace_give_up("unrecognised");
    return false;
  }
  confirmed = suspect;
  trace_remember(&queues);
  trace_pool.queues = queues;
  if (!start_recording())
    return false;
  trace_pool.mutex = suspect.mutex;
  return true;
}

/** 第一步：读线程数。 */
void trace_saw_getenv(const char* name) {
  if (strcmp(name, "UV_THREADPOOL_SIZE") == 0 && trace_is_wanted())
    step = READ_SIZE;
}

/** 第二步：紧接着初始化的那把锁，要在静态存储里。 */
void trace_saw_mutex_init(pthread_mutex_t* mutex) {
  if (step != READ_SIZE)
    return;
  step = dl_iterate_phdr(find_segment, mutex) ? MADE_MUTEX : NOT_STARTING;
  suspect.mutex = mutex;
  for (int i = 0; step == MADE_MUTEX && i < suspect.count; i++)
    suspect.was_ring[i] = is_ring(&suspect.first[i]);
}

/** 第三步：创建线程。这时队列已经初始化，还没有人动过。 */
void trace_saw_thread_create(void) {
  if (step == MADE_MUTEX) {
    int saved = errno;
    step = NOT_STARTING; /* 下面的加锁是我们自己的。 */
    if (adopt_suspect())
      step = SPAWNING;
    errno = saved;
  }
  if (step == SPAWNING) {
    trace_lock();
    trace_file->nthreads++;
    trace_unlock();
  }
}

/** 第二、三步之间不该加锁；第三步之后拿起这把锁，就是启动完了。 */
void trace_saw_any_lock(const pthread_mutex_t* mutex) {
  if (step == MADE_MUTEX || (step == SPAWNING && mutex == suspect.mutex))
    step = NOT_STARTING;
}

/** address 是否在线程池的静态变量附近。 */
bool trace_is_near_pool(const void* address) {
  uintptr_t distance = (uintptr_t)address - (uintptr_t)confirmed.first;
  return distance < (size_t)confirmed.count * sizeof(void*);
}

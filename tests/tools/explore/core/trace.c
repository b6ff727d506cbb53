/**
 * @file
 * @brief 重放时，把发生的每件事写到标准输出。
 *
 * 这里只有地址和数字，换成名字和句子是 report/ 的事。每件事一行，用制表符分开：
 * 线程、操作、对象、数值、调用栈、文字。内存的变化和栈帧的位置也写成这样的行。
 */
#include <stdio.h>
#include <unwind.h>

#include <core.h>

/** 调试信息给帧指针寄存器的编号。 */
#ifdef __x86_64__
#define FRAME_POINTER 6
#else
#define FRAME_POINTER 29
#endif

enum {
  ALL_ACCESSES = 20000, /**< 普通的读写超过这么多次，就只记一部分： */
  BURST = 200, /**< 别的每件事之后的这么多次，和最后的这么多次 */
  MAX_WATCHED = 2048, /**< 一段内存太大，就只看两头的这么多字节 */
};

/** 一段内存。 */
struct range {
  const char *start, *end; /**< 两端 */
};

/** 一次函数调用在栈上的位置。局部变量的地址，是从这三个之一算起的。 */
struct frame {
  uintptr_t top, pointer, bottom; /**< 调用者的栈指针，帧指针，栈指针 */
  bool is_reported;               /**< 已经写出去了 */
};

static struct frame frames[MAX_THREADS]
                          [MAX_FRAMES]; /**< 下标同 thread.frames */
static long* reported; /**< 每个字上次报告的值；搜索时是 NULL */
static struct range touched[2]; /**< 最近要碰的内存：赋值有两边 */
static bool is_muted;           /**< 暂时不记录 */
static long last_access; /**< 这次执行一共有几次普通的读写 */
static long spared_access; /**< 导致失败的较早的那一次，不能略去 */
static long burst, kept; /**< 上一件别的事以来有几次；一共记了几次 */

/** 报告一个字，如果它变了。 */
static void report_word(const long* word) {
  long index = memory_word(word);
  if (index < 0 || reported[index] == *word)
    return;
  reported[index] = *word;
  printf("0\tmemory\t%ld\t%ld\t\t\n", (long)word, *word);
}

/** 报告这段内存里变了的字。 */
static void report_range(struct range range) {
  const char* at = range.start - (uintptr_t)range.start % sizeof(long);
  for (; at < range.end; at += sizeof(long))
    if (at < range.start + MAX_WATCHED || at >= range.end - MAX_WATCHED)
      report_word((const long*)at);
}

/** 报告线程的一个栈帧：它在哪里，里面有什么。 */
static void report_frame(const struct thread* thread, int level) {
  struct frame* frame = &frames[thread->id][level];
  if (!frame->is_reported)
    printf("%d\tframe\t%lu\t%lu\t%lu\t%lu\n", thread->id, frame->top,
           frame->pointer, (uintptr_t)thread->frames[level], frame->bottom);
  frame->is_reported = true;
  /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
  report_range((struct range){(char*)frame->bottom, (char*)frame->top});
}

/** 给对象起名要用的线索：栈上的，看它所在的帧；堆上的，看哪个局部变量指着它。 */
static void report_clues(const void* object) {
  int owner = memory_stack_owner(object);
  if (owner >= 0) {
    int level = top_frame(&threads[owner]);
    while (level > 1 && frames[owner][level].top <= (uintptr_t)object)
      level--;
    report_frame(&threads[owner], level);
  } else if (memory_is_heap(object)) {
    for (int level = 1; level <= top_frame(self); level++)
      report_frame(self, level);
  }
}

/** 开始记录。total_accesses 来自先前不记录的一遍。 */
void trace_enable(long total_accesses) {
  last_access = total_accesses;
  reported = memory_table(sizeof(long));
  memory_reset();
  const char* at = subject_start - (uintptr_t)subject_start % sizeof(long);
  for (; at < subject_end; at += sizeof(long))
    report_word((const long*)at);
}

/** 是否在记录。 */
bool trace_is_enabled(void) {
  return reported != NULL && !is_muted;
}

/** 暂停或恢复记录。自旋的线程会把同样的事做几千遍，不必都记下。 */
void trace_mute(bool muted) {
  is_muted = muted;
}

/** 下一遍记录时，不要略去第 access 次读写。 */
void trace_spare(long access) {
  spared_access = access;
}

/** 沿着调用栈往外走，直到走过被测代码最里面的那一帧。 */
static _Unwind_Reason_Code locate(struct _Unwind_Context* context, void* to) {
  struct frame* frame = to;
  if (frame->bottom != 0) {
    frame->top = _Unwind_GetCFA(context);
    return _URC_END_OF_STACK;
  }
  if (_Unwind_GetIP(context) == (uintptr_t)self->frames[top_frame(self)]) {
    frame->bottom = _Unwind_GetCFA(context);
    frame->pointer = _Unwind_GetGR(context, FRAME_POINTER);
  }
  return _URC_NO_REASON;
}

/** 正在运行的线程进入了一个函数。沿着调用栈走很慢，而同一个函数的帧总是同样的形状。 */
void trace_call(void) {
  static struct sample {
    const void* code;    /* 哪个函数 */
    uintptr_t stack_end; /* 量它的那一次，栈用到了哪里 */
    struct frame frame;
  } samples[1021];
  if (reported == NULL)
    return;

  const void* code = self->frames[top_frame(self)];
  struct sample* sample = &samples[(uintptr_t)code % 1021];
  if (sample->code != code) {
    *sample =
        (struct sample){.code = code, .stack_end = (uintptr_t)self->stack_end};
    _Unwind_Backtrace(locate, &sample->frame);
  }
  uintptr_t shift = (uintptr_t)self->stack_end - sample->stack_end;
  frames[self->id][top_frame(self)] =
      (struct frame){sample->frame.top + shift, sample->frame.pointer + shift,
                     sample->frame.bottom + shift, false};
}

/** 报告正在运行的函数的局部变量。 */
void trace_locals(void) {
  if (reported != NULL && self->depth > 0)
    report_frame(self, top_frame(self));
}

/** 这段内存就要被读写了：报告它现在的值，以及过后的变化。 */
void trace_watch(const void* address, size_t size) {
  if (reported == NULL)
    return;
  report_range(touched[1]);
  touched[1] = touched[0];
  touched[0] = (struct range){address, (const char*)address + size};
}

/** 记下 thread 的一件事。 */
void trace_thread(const struct thread* thread, const char* op,
                  const void* object, long value, const char* text) {
  if (!trace_is_enabled())
    return;
  burst = 0;
  report_range(touched[1]);
  report_range(touched[0]);
  report_clues(object);
  printf("%d\t%s\t%ld\t%ld\t", thread->id, op, (long)object, value);
  for (int i = top_frame(thread); i > 0; i--)
    printf("%ld ", (long)thread->frames[i]);
  putchar('\t');
  for (; *text != '\0'; text++)
    putchar((unsigned char)*text < ' ' ? ' ' : *text);
  putchar('\n');
}

/** 这次普通的读写要不要记。 */
static bool is_worth_keeping(void) {
  return last_access <= ALL_ACCESSES || accesses == spared_access ||
         accesses > last_access - BURST ||
         (burst < BURST && kept < ALL_ACCESSES);
}

/** 记下一次普通的读写、分配或打印。这样的事太多时，略去一部分，并且说一声。 */
void trace_access(const char* op, const void* address, size_t size,
                  const char* text) {
  static bool is_skipping;
  if (!trace_is_enabled())
    return;
  long earlier = burst;
  bool keeps = is_worth_keeping();
  if (keeps) {
    kept++;
    trace_watch(address, size);
    trace_thread(self, op, address, (long)size, text);
  } else if (!is_skipping) {
    trace("skip", NULL, 0);
  }
  is_skipping = !keeps;
  burst = earlier + 1;
}

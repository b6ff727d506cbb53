/**
 * @file
 * @brief 重放时，把发生的每件事写到标准输出。
 *
 * 这里只有地址和数字，换成名字和句子是 report/ 的事。每件事一行，用制表符分开：
 * 线程、操作、对象、数值、调用栈、文字。内存的变化也写成这样的行，操作是 memory。
 */
#include <stdio.h>
#include <string.h>

#include <core.h>

/** 最多盯着多少个字。 */
#define MAX_WATCHED 16384

/** 一个被盯着的字。 */
struct word {
  const char* address; /**< 它在哪里 */
  long reported;       /**< 上次报告的值 */
};

static struct word watched[MAX_WATCHED]; /**< 被测代码碰过的内存 */
static int watched_count;                /**< watched 的长度 */
static bool is_enabled; /**< 搜索时不记录，重放时才记录 */
static bool is_muted;   /**< 暂时不记录 */

/** 开始记录。 */
void trace_enable(void) {
  is_enabled = true;
  trace_watch(subject_start, (size_t)(subject_end - subject_start));
}

/** 暂停或恢复记录。自旋的线程会把同样的事做几千遍，不必都记下。 */
void trace_mute(bool muted) {
  is_muted = muted;
}

/** 从现在起，报告这段内存的变化。 */
void trace_watch(const void* address, size_t size) {
  if (!is_enabled)
    return;
  const char* word = (const char*)address - (uintptr_t)address % sizeof(long);
  for (; word < (const char*)address + size; word += sizeof(long)) {
    int i = 0;
    while (i < watched_count && watched[i].address != word)
      i++;
    if (i == watched_count && i < MAX_WATCHED)
      watched[watched_count++].address = word;
  }
}

/** 报告上一件事以来变了的内存。 */
static void report_changes(void) {
  for (struct word* word = watched; word < watched + watched_count; word++) {
    if (memcmp(&word->reported, word->address, sizeof(long)) == 0)
      continue;
    memcpy(&word->reported, word->address, sizeof(long));
    printf("0\tmemory\t%ld\t%ld\t\t\n", (long)word->address, word->reported);
  }
}

/** 记下 thread 的一件事。 */
void trace_thread(const struct thread* thread, const char* op,
                  const void* object, long value, const char* text) {
  if (!is_enabled || is_muted)
    return;
  report_changes();
  printf("%d\t%s\t%ld\t%ld\t", thread->id, op, (long)object, value);
  for (int i = thread->depth; i > 0; i--)
    printf("%ld ", (long)thread->frames[i]);
  putchar('\t');
  for (; *text != '\0'; text++)
    putchar((unsigned char)*text < ' ' ? ' ' : *text);
  putchar('\n');
}

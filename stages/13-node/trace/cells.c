/**
 * @file
 * @brief 分配格子。文件满了，就丢掉最旧的细节，像飞行记录仪那样。
 *
 * 请求回调之后，它的格子才排进 history 的队尾；要用格子时从队首丢起。所以没结束的请求
 * 永远不会被丢掉。轮到队首而不丢的有两种：同类里最长的那一个，和最严重的卡顿期间的。
 *
 * 这里的函数都要拿着记录的锁来调用，哪个线程都可以。
 */
#include <string.h>
#include <sys/param.h>

#include <trace/tracer.h>

/** 格子的头部占几个字节。 */
#define HEAD offsetof(struct trace_cell, request)

/** 每分配这么多格，就把映射的页交还内核一次。 */
#define RESIDENT ((4 << 20) / TRACE_CELL_SIZE)

/** 先进先出的一串格子。 */
struct trace_list {
  uint32_t first; /**< 队首 */
  uint32_t last;  /**< 队尾 */
  uint32_t size;  /**< 共有几格，连同各自的文字 */
};

/** 格子的去向。不在这几个链表里的，都还在用。 */
struct trace_lists {
  TRACE_OWN_LINE struct trace_list free; /**< 空的 */
  struct trace_list history;             /**< 可以丢掉的，旧的在前 */
  struct trace_list kept[2]; /**< 为排队的卡顿、等循环的卡顿留下的 */
  uint32_t serial;           /**< 上一个流水号 */
};

/** 本进程的记录文件里的格子。 */
static struct trace_lists cells;

/** 至今最严重的那两次卡顿里，请求等了多久。它们的起止写在文件头里。 */
static _Atomic uint64_t worst[2];

/** 编号是 index 的格子。 */
static struct trace_cell* at(uint32_t index) {
  return (struct trace_cell*)trace_file + index;
}

/** 同上，但 0 是 NULL。 */
struct trace_cell* trace_cell(uint32_t index) {
  return index == 0 ? NULL : at(index);
}

/** cell 的编号；NULL 是 0。 */
uint32_t trace_cell_index(const struct trace_cell* cell) {
  return cell == NULL ? 0 : (uint32_t)(cell - at(0));
}

/** 换了一个空的文件。 */
void trace_cells_reset(void) {
  memset(&cells, 0, sizeof(cells));
  worst[0] = worst[1] = 0;
}

/** cell 连同它的文字，共有几格。 */
static uint32_t size_of(const struct trace_cell* cell) {
  uint32_t size = 0;
  for (; cell != NULL; cell = trace_cell(cell->more))
    size++;
  return size;
}

/** 把 back 整个接在 front 后面。 */
static struct trace_list join(struct trace_list front, struct trace_list back) {
  if (front.size == 0 || back.size == 0)
    return front.size == 0 ? back : front;
  at(front.last)->next = back.first;
  return (struct trace_list){front.first, back.last, front.size + back.size};
}

/** 把 cell 排到队尾。 */
static void push(struct trace_list* list, struct trace_cell* cell) {
  uint32_t index = trace_cell_index(cell);
  *list = join(*list, (struct trace_list){index, index, size_of(cell)});
}

/** 取出队首。list 不能是空的。 */
static struct trace_cell* pop(struct trace_list* list) {
  struct trace_cell* cell = at(list->first);
  list->first = cell->next;
  list->size -= size_of(cell);
  return cell;
}

/** 清空 cell 和它的文字。 */
static void release(struct trace_cell* cell) {
  while (cell != NULL) {
    struct trace_cell* more = trace_cell(cell->more);
    atomic_store_explicit(&cell->content, TRACE_FREE, memory_order_relaxed);
    cell->more = 0;
    push(&cells.free, cell);
    cell = more;
  }
}

/** history 里的一格，说的是哪一段时间的事。 */
static struct trace_span life_of(const struct trace_cell* cell) {
  if (cell->content == TRACE_USAGE)
    return cell->usage.span;
  return (struct trace_span){cell->request.queued, cell->request.collected};
}

/**
 * 第 i 种卡顿还要不要 cell。留下的超过了文件的八分之一，就把卡顿的结尾提前到此为止，
 * 也不再留只是在排队的；到了六分之一就一个也不留，结尾再提前到用不着它的时候。
 */
static bool is_needed_by_stall(int i, const struct trace_cell* cell) {
  struct trace_span* stall = &trace_file->stalls[i];
  struct trace_span life = life_of(cell);
  if (life.begin > stall->end || life.end < stall->begin)
    return false;
  uint32_t kept = cells.kept[i].size;
  if (kept < trace_file_capacity() / 8)
    return true;

  bool has_run = cell->content == TRACE_REQUEST && cell->request.started != 0;
  uint64_t started = has_run ? cell->request.started : life.begin;
  bool has_room = kept < trace_file_capacity() / 6;
  stall->end = MIN(stall->end, has_room ? life.end : started);
  return has_room && started <= stall->end;
}

/**
 * 什么也不改变地写一笔。交还了内核的页，先读就只映射成只读的，此后每写一页都要再缺页；
 * 先写，内核就可以把一大片一次映射好。
 */
static void touch(struct trace_cell* cell) {
  cell->is_unsettled = false;
  atomic_signal_fence(memory_order_seq_cst);
}

/** 处置 history 里最旧的一个。 */
static void drop_oldest(void) {
  touch(at(cells.history.first));
  struct trace_cell* cell = pop(&cells.history);
  trace_file->horizon = MAX(trace_file->horizon, life_of(cell).end);
  if (cell->honours > 0)
    push(&cells.history, cell);
  else if (is_needed_by_stall(0, cell))
    push(&cells.kept[0], cell);
  else if (is_needed_by_stall(1, cell))
    push(&cells.kept[1], cell);
  else
    release(cell);
}

/** 还在用的格子，是不是不到文件的四分之 quarters。 */
bool trace_cells_have_spare(unsigned quarters) {
  uint32_t in_use = trace_file->cells - cells.free.size - cells.history.size;
  return in_use < trace_file_capacity() / 4 * quarters;
}

/** 丢到有空的格子为止，取出一个。history 里只剩不能丢的，就是 NULL。 */
static struct trace_cell* reuse(void) {
  for (uint32_t tries = cells.history.size; tries > 0; tries--) {
    if (cells.free.size > 0 || cells.history.size == 0)
      break;
    drop_oldest();
  }
  return cells.free.size == 0 ? NULL : pop(&cells.free);
}

/** 下一次多半要用 cell，先把它的两个缓存行取来。 */
static void expect(const struct trace_cell* cell) {
  __builtin_prefetch(cell, 1);
  __builtin_prefetch((const char*)cell + TRACE_CELL_SIZE / 2, 1);
}

/** 一个清零了的格子，填好之后再写 content。实在没有了就是 NULL。 */
struct trace_cell* trace_cell_new(void) {
  uint32_t fresh = cells.free.size == 0 ? trace_file_extend() : 0;
  struct trace_cell* cell = fresh != 0 ? at(fresh) : reuse();
  if (cell == NULL)
    return NULL;

  if (++cells.serial % RESIDENT == 0)
    trace_file_let_go();
  expect(at(fresh != 0 ? fresh + 1 : cells.history.first));
  memset((void*)cell, 0, sizeof(*cell));
  cell->serial = cells.serial;
  return cell;
}

/** 把文字的开头放在 cell 的末尾，最多 room 个字节。返回放了多少。 */
static size_t fill(struct trace_cell* cell, size_t room, const char* text,
                   size_t length) {
  cell->length = (uint8_t)MIN(room, length);
  memcpy((char*)(cell + 1) - cell->length, text, cell->length);
  return cell->length;
}

/** 给还在用的 cell 添一段文字。它自己的内容占着 taken 个字节。没有格子了，文字就不全。 */
void trace_cell_append(struct trace_cell* cell, size_t taken, const char* text,
                       size_t length) {
  size_t done = 0;
  if (cell->length == 0 && cell->more == 0)
    done = fill(cell, TRACE_CELL_SIZE - HEAD - taken, text, length);
  while (cell->more != 0)
    cell = trace_cell(cell->more);

  struct trace_cell* more;
  while (done < length && (more = trace_cell_new()) != NULL) {
    done += fill(more, TRACE_CELL_SIZE - HEAD, text + done, length - done);
    more->serial = cell->serial;
    atomic_store_explicit(&more->content, TRACE_TEXT, memory_order_release);
    cell->more = trace_cell_index(more);
    cell = more;
  }
}

/** cell 不会再改了，将来可以丢掉。 */
void trace_cell_retire(struct trace_cell* cell) {
  push(&cells.history, cell);
}

/** 在这个阶段等了 duration，是不是比以前的都久。只有这个函数不持锁也可以调用。 */
bool trace_is_worst_stall(enum trace_phase phase, uint64_t duration) {
  return duration > worst[phase == TRACE_RETURN];
}

/** 有一个请求在 span 里一直在等。比以前的都久，就改留这一段的细节。 */
void trace_cells_saw_stall(enum trace_phase phase, struct trace_span span) {
  int i = phase == TRACE_RETURN;
  if (!trace_is_worst_stall(phase, span.end - span.begin))
    return;
  worst[i] = span.end - span.begin;
  cells.history = join(cells.kept[i], cells.history);
  cells.kept[i].size = 0;
  span.begin = MAX(span.begin, trace_file->horizon);
  trace_file->stalls[i] = span;
}

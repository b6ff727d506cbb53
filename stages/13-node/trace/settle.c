/**
 * @file
 * @brief 结账：把回调过的请求算进合计，此后它的格子才可以丢掉。
 *
 * 循环线程的时间最贵。攒一批再算，就不必每个回调都拿一次锁，直方图也还在缓存里。
 * 进程死了还没结的账，由读记录的人补上。
 */
#include <trace/tracer.h>

/** 一批有几个。 */
#define BATCH 32

/** 一个循环线程攒下的账。 */
struct trace_batch {
  unsigned size;         /**< 攒了几个 */
  uint32_t cells[BATCH]; /**< 它们的格子，按回调的顺序 */
};

/** 当前的线程的。 */
static TRACE_PER_THREAD struct trace_batch batch;

/**
 * 父进程的账不归我们。
 * @context 刚 fork 出的子进程里唯一的线程。
 */
void trace_settle_forget(void) {
  batch.size = 0;
}

/**
 * 第 index 格里的请求在 now 轮到了回调。返回是不是攒满了；满了就得马上结账。
 * @context 循环线程，不持锁。
 */
bool trace_settle_later(uint32_t index, uint64_t now) {
  struct trace_cell* cell = trace_cell(index);
  cell->is_unsettled = true;
  cell->request.collected = now;
  batch.cells[batch.size++] = index;
  return batch.size == BATCH;
}

/**
 * 把一个请求的各个阶段算进合计。
 * @context 循环线程，持有记录的锁。
 */
static void count_phases(struct trace_cell* cell) {
  const struct trace_request* r = &cell->request;
  uint64_t left_queue = r->started != 0 ? r->started : r->ended;
  trace_count(r->kind, TRACE_WAIT, left_queue - r->queued, cell);
  if (r->started != 0)
    trace_count(r->kind, TRACE_RUN, r->ended - r->started, cell);
  trace_count(r->kind, TRACE_RETURN, r->collected - r->ended, cell);
}

/**
 * 把本线程攒下的账都结了。
 * @context 循环线程，持有记录的锁。
 */
void trace_settle(void) {
  for (unsigned i = 0; i < batch.size; i++) {
    struct trace_cell* cell = trace_cell(batch.cells[i]);
    count_phases(cell);
    cell->is_unsettled = false;
    trace_cell_retire(cell);
  }
  batch.size = 0;
}

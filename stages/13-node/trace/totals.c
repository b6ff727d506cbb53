/**
 * @file
 * @brief 每个种类从头到尾的合计。它们的格子不会被丢掉，大小也不随请求数增长。
 *
 * 这里的函数都要拿着记录的锁来调用，哪个线程都可以。
 */
#include <string.h>

#include <trace/tracer.h>

/** 时长最多有这么多个二进制位，合两百年。 */
#define OCTAVES 63

/** 一个种类的格子都在哪里。 */
struct trace_entry {
  uv_req_type type;               /**< 请求的 type */
  uintptr_t subtype;              /**< 见 trace_description */
  struct trace_cell* cell;        /**< 合计 */
  uint32_t longest[TRACE_PHASES]; /**< 各阶段最长的请求 */
  uint32_t tallies[TRACE_PHASES][OCTAVES]; /**< 直方图的各行，用到时才分配 */
};

/** 见过的种类，下标就是编号。 */
static struct trace_entry entries[TRACE_MAX_KINDS];

/** entries 用了几项。 */
static uint16_t used;

/** 换了一个空的文件。 */
void trace_totals_reset(void) {
  memset(entries, 0, used * sizeof(entries[0]));
  used = 0;
}

/** 见过的一个种类，或者 NULL。 */
static struct trace_cell* find(uv_req_type type, uintptr_t subtype) {
  for (int i = 0; i < used; i++)
    if (entries[i].type == type && entries[i].subtype == subtype)
      return entries[i].cell;
  return NULL;
}

/** 添一个种类；添不了就是 NULL。 */
static struct trace_cell* add(uv_req_type type, uintptr_t subtype) {
  struct trace_cell* cell = used < TRACE_MAX_KINDS ? trace_cell_new() : NULL;
  if (cell == NULL)
    return NULL;
  cell->kind.number = used;
  cell->kind.type = (uint16_t)type;
  cell->kind.fs_type = type == UV_FS ? (uint32_t)subtype : 0;
  cell->content = TRACE_KIND;
  entries[used].type = type;
  entries[used].subtype = subtype;
  entries[used++].cell = cell;
  return cell;
}

/** 这种请求的合计所在的格子，或者 NULL。任务的种类太多了，后来的就都算作一种。 */
struct trace_cell* trace_kind_for(const struct trace_description* what) {
  uintptr_t subtype = what->subtype;
  struct trace_cell* cell = find(what->type, subtype);
  if (cell == NULL && what->type == UV_WORK && used >= TRACE_MAX_WORKS) {
    subtype = 0;
    cell = find(UV_WORK, subtype);
  }
  return cell != NULL ? cell : add(what->type, subtype);
}

/** 编号是 number 的种类所在的格子。 */
struct trace_cell* trace_kind(uint16_t number) {
  return entries[number].cell;
}

/** 在直方图里记一笔。 */
static void tally(uint16_t number, enum trace_phase phase, uint64_t duration) {
  duration |= 1;
  int octave = 63 - __builtin_clzll(duration);
  uint32_t* row = &entries[number].tallies[phase][octave];
  struct trace_cell* cell = *row != 0 ? trace_cell(*row) : trace_cell_new();
  if (cell == NULL)
    return;
  if (*row == 0) {
    cell->tally = (struct trace_tally){number, phase, octave, {0}};
    cell->content = TRACE_TALLY;
    *row = trace_cell_index(cell);
  }
  uint64_t excess = duration - ((uint64_t)1 << octave);
  cell->tally.counts[excess * TRACE_BUCKETS >> octave]++;
}

/** 一个请求结束了一个阶段。cell 是它的格子，可以是 NULL。 */
void trace_count(uint16_t number, enum trace_phase phase, uint64_t duration,
                 struct trace_cell* cell) {
  struct trace_entry* entry = &entries[number];
  struct trace_kind* kind = &entry->cell->kind;
  if (duration > kind->longest[phase]) {
    kind->longest[phase] = duration;
    if (entry->longest[phase] != 0)
      trace_cell(entry->longest[phase])->honours--;
    if (cell != NULL)
      cell->honours++;
    entry->longest[phase] = trace_cell_index(cell);
  }
  kind->total[phase] += (double)duration;
  tally(number, phase, duration);
}

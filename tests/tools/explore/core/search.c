/**
 * @file
 * @brief 在“选择”组成的树上做深度优先搜索。
 *
 * 程序的全部不确定性都来自 search_choose，所以一串选择就是一种交错。搜索不保存程序的状态：
 * 每次都从头执行，照着上一次的路走，只把最后一个还有余地的选择换掉。
 */
#include <stdio.h>
#include <stdlib.h>

#include <core.h>

/** 记住多少个到过的状态。记不下就忘掉旧的，只是多做些重复的搜索。 */
#define VISITED_SLOTS (1U << 22)

/** 路上的一个岔口。 */
struct fork {
  int taken;   /**< 这一次走第几条 */
  int allowed; /**< 一共可以走几条 */
};

static struct fork path[MAX_FORKS]; /**< 走过的路 */
static int length;                  /**< path 里已经定下的岔口数 */
static int depth;                   /**< 这次执行走过的岔口数 */
static int shared; /**< 到第几个岔口为止，和上一次走的一样 */
static int bound;  /**< 一次执行最多抢占几次 */
static int spent;  /**< 这次执行已经抢占了几次 */

/** 从树根开始新的一轮搜索。 */
void search_start(int preemptions) {
  bound = preemptions;
  length = depth = shared = spent = 0;
}

/** 不搜索，只照着 choices 走一遍。走完之后总选第一条。 */
void search_follow(const struct choices* choices) {
  search_start(MAX_STEPS);
  for (; length < choices->count; length++)
    path[length].taken = choices->taken[length];
}

/**
 * 从 all_options 条路里选一条。前 free_options 条不花代价，其余的算一次抢占。
 * 第一次来到这个岔口时，走第 first_try 条。
 */
int search_choose(int free_options, int all_options, int first_try) {
  if (depth == MAX_FORKS)
    return 0;
  if (depth == length)
    path[length++] =
        (struct fork){first_try, spent < bound ? all_options : free_options};

  int taken = path[depth++].taken;
  if (taken < 0 || taken >= all_options) {
    fprintf(stderr, "第 %d 个选择不存在：同样的选择没有带来同样的执行。\n",
            depth);
    exit(EXIT_FAILURE);
  }
  spent += taken >= free_options;
  return taken;
}

/** 这次执行走过了几个岔口。 */
int search_depth(void) {
  return depth;
}

/** 这次执行抢占了几次。 */
int search_preemptions(void) {
  return spent;
}

/** 走过 forks 个岔口时，是否还在重走上一次的路。 */
bool search_retraces(int forks) {
  return forks < shared;
}

/** 是否到过这个状态，而且当时剩下的抢占次数不比现在少。是的话，往后的路都走过了。 */
bool search_visited(uint64_t state) {
  static uint64_t visited[VISITED_SLOTS]; /* 最低的字节存剩下的抢占次数。 */
  if (depth < length)
    return false;

  uint64_t* slot = &visited[state % VISITED_SLOTS];
  uint64_t entry = state >> 8 << 8 | (uint8_t)(bound - spent);
  if (*slot >> 8 == state >> 8 && *slot >= entry)
    return true;
  *slot = entry;
  return false;
}

/** 为下一次执行换一条路。所有的路都走过了就返回 false。 */
bool search_backtrack(void) {
  length = depth;
  depth = spent = 0;
  while (length > 0 && ++path[length - 1].taken >= path[length - 1].allowed)
    length--;
  shared = length;
  return length > 0;
}

/** 把刚走过的路写成 search_follow 认得的样子。 */
void search_describe(struct choices* choices) {
  choices->count = depth;
  for (int i = 0; i < depth; i++)
    choices->taken[i] = path[i].taken;
}

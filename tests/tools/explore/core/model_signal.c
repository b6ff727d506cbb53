/**
 * @file
 * @brief 信号的替身。
 *
 * 处理函数由发信号的线程代为执行，其间收信号的线程冻结在它的调度点上，效果就是它被打断了。
 * 屏蔽不分信号，要么全屏蔽，要么全不屏蔽；没有处理函数的信号被忽略。
 */
#include <signal.h>

#include <model.h>

static char masks[MAX_THREADS]; /**< 影子的 value 是这个线程有没有屏蔽信号 */
static char installed[NSIG]; /**< 影子的 value 是这个信号有没有处理函数 */
static void (*handlers[NSIG])(int); /**< 各个信号的处理函数 */

/** 安装处理函数。 */
int model_sigaction(int signum, const struct sigaction* action, void* old) {
  ENTER();
  if (rules.is_program) /* 它也许在等进程外面来的信号。 */
    fail("unknown", NULL, 0, "sigaction");
  if (old != NULL)
    fail("unsupported", NULL, 0, "sigaction 的这种用法");
  model_step(STEP("sigaction", &installed[signum]));
  shadow_of(&installed[signum])->value = action->sa_handler != SIG_DFL;
  handlers[signum] = action->sa_handler;
  return 0;
}

/** 屏蔽或者恢复。以 SIGINT 为准。 */
int model_pthread_sigmask(int how, const sigset_t* set, sigset_t* old) {
  ENTER();
  struct cell* mask = shadow_of(&masks[self->id]);
  model_step(STEP("sigmask", mask->address));
  long was_blocked = mask->value;
  if (set != NULL && (how == SIG_SETMASK || sigismember(set, SIGINT)))
    mask->value = how != SIG_UNBLOCK && sigismember(set, SIGINT);
  if (old != NULL)
    (was_blocked ? sigfillset : sigemptyset)(old);
  return 0;
}

/** 等 id 不屏蔽信号的时候，打断它。 */
int model_pthread_kill(pthread_t id, int signum) {
  static const long forever = 1;
  ENTER();
  if (rules.is_program)
    fail("unknown", NULL, 0, "pthread_kill");
  struct thread* victim = model_thread_of(id);
  const char* mask = &masks[victim->id];
  model_step((struct step){"kill", mask, .unless = &shadow_of(mask)->value});
  shadow_order(shadow_of(&installed[signum]));
  if (!shadow_of(&installed[signum])->value)
    return 0;

  const long* unless = victim->next.unless;
  remember(victim->history);
  trace_thread(self, "say", NULL, victim->id, "信号到了，进入处理函数");
  if (victim != self)
    victim->next.unless = &forever;
  handlers[signum](signum);
  victim->next.unless = unless;
  ENTER();
  trace_thread(self, "say", NULL, 0, "处理函数返回");
  return 0;
}

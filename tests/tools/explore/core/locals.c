/**
 * @file
 * @brief 线程局部变量：让每个纤程各有一份。
 *
 * 编译器靠“线程指针”寄存器找到线程局部变量。每个纤程向一个永远睡着的真线程借它的那一份，
 * 切换纤程时连寄存器一起换。核心自己没有线程局部变量，所以被测代码也没有时，这里什么都不做。
 */
#include <link.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <core.h>

#if defined(__x86_64__)
#include <asm/prctl.h>
#define GET_THREAD_POINTER(pointer) \
  syscall(SYS_arch_prctl, ARCH_GET_FS, &pointer)
#define SET_THREAD_POINTER(pointer) \
  syscall(SYS_arch_prctl, ARCH_SET_FS, pointer)
#elif defined(__aarch64__)
#define GET_THREAD_POINTER(pointer) __asm__("mrs %0, tpidr_el0" : "=r"(pointer))
#define SET_THREAD_POINTER(pointer) __asm__("msr tpidr_el0, %0" ::"r"(pointer))
#else
#error 探索器只支持 x86-64 和 aarch64
#endif

/** 一个真线程的线程局部存储。 */
static struct loan {
  void* pointer; /**< 它的线程指针 */
  char* data;    /**< 被测代码的变量在哪里 */
} loans[MAX_THREADS + 1];

static const ElfW(Phdr) * image; /**< 这些变量的初值和大小；没有就是 NULL */
static sem_t is_lent;            /**< 新的真线程填好了它的 loan */

/** 填写调用者自己的 loan。只看第一个模块，也就是可执行文件。 */
static int describe_loan(struct dl_phdr_info* module, size_t size, void* to) {
  struct loan* loan = to;
  (void)size;
  for (int i = 0; i < module->dlpi_phnum; i++)
    if (module->dlpi_phdr[i].p_type == PT_TLS)
      image = &module->dlpi_phdr[i];
  GET_THREAD_POINTER(loan->pointer);
  loan->data = module->dlpi_tls_data;
  return true;
}

/** 真线程的一生。 */
static _Noreturn void* lend(void* loan) {
  dl_iterate_phdr(describe_loan, loan);
  sem_post(&is_lent);
  for (;;)
    pause();
}

/** 创建一个不收信号的真线程。C 库会把它的线程局部存储放在我们给的栈上。 */
static void borrow(int thread) {
  pthread_attr_t attributes;
  pthread_t lender;
  sigset_t all, before;

  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, memory_locals(thread), LOCALS_SIZE);
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  if (pthread_create(&lender, &attributes, lend, &loans[thread]) != 0) {
    fputs("线程局部变量太大了，探索器放不下。\n", stderr);
    exit(EXIT_FAILURE);
  }
  sem_wait(&is_lent);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/** 在第一次执行之前调用一次。 */
void locals_setup(void) {
  sem_init(&is_lent, 0, 0);
  dl_iterate_phdr(describe_loan, &loans[EXPLORER]);
}

/** 给一个新线程的变量赋初值，返回它们的地址。 */
void* locals_reset(int thread) {
  if (image == NULL)
    return NULL;
  if (loans[thread].data == NULL)
    borrow(thread);
  memset(loans[thread].data, 0, image->p_memsz);
  /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
  return memcpy(loans[thread].data, (void*)image->p_vaddr, image->p_filesz);
}

/** 换上这个纤程的那一份。 */
void locals_switch(int fiber) {
  if (image != NULL)
    SET_THREAD_POINTER(loans[fiber].pointer);
}

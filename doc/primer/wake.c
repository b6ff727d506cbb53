/* 主线程睡在 epoll_wait 里，另一个线程用 eventfd 把它叫醒。 */

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

static int wakeup_fd;

static void* waker(void* arg) {
  for (int i = 0; i < 3; i++)
    eventfd_write(wakeup_fd, 1);
  return arg;
}

int main(void) {
  struct epoll_event wanted = {.events = EPOLLIN}, happened;
  pthread_t thread;
  uint64_t count;

  wakeup_fd = eventfd(0, 0);
  int epoll_fd = epoll_create1(0);
  epoll_ctl(epoll_fd, EPOLL_CTL_ADD, wakeup_fd, &wanted);
  printf("起初：%d 个可读\n", epoll_wait(epoll_fd, &happened, 1, 0));

  pthread_create(&thread, NULL, waker, NULL);
  printf("睡醒：%d 个可读\n", epoll_wait(epoll_fd, &happened, 1, -1));
  pthread_join(thread, NULL);
  printf("再问：%d 个可读\n", epoll_wait(epoll_fd, &happened, 1, 0));

  eventfd_read(wakeup_fd, &count);
  printf("读到了 %" PRIu64 "\n", count);
  printf("读过：%d 个可读\n", epoll_wait(epoll_fd, &happened, 1, 0));
  close(epoll_fd);
  close(wakeup_fd);
  return 0;
}

/* 创建两个线程，等它们结束。它们共用什么，又各有什么？ */

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static const char* greeting = "你好";

static void* greet(void* arg) {
  int* number = arg;
  int calls = 0;

  calls++;
  printf("%s，我是 %d 号，calls 是 %d\n", greeting, *number, calls);
  *number *= 10;
  return NULL;
}

int main(void) {
  pthread_t first, second;
  int* numbers = malloc(2 * sizeof(int));

  numbers[0] = 1;
  numbers[1] = 2;
  pthread_create(&first, NULL, greet, &numbers[0]);
  pthread_create(&second, NULL, greet, &numbers[1]);
  pthread_join(first, NULL);
  pthread_join(second, NULL);
  printf("numbers 现在是 %d 和 %d\n", numbers[0], numbers[1]);
  free(numbers);
  return 0;
}

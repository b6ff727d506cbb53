#include <tasks.h>

static struct job A, B, C;

SCENARIO(chain, 3, "提交 A、B、C；A 要等 B，B 要等 C") {
  start_pool();
  A.needs = &B;
  B.needs = &C;
  post(&A);
  post(&B);
  post(&C);
  await_job(&A);
}

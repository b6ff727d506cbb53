/* 写的次序反了：先宣布，后写数据。 */
#include <stdatomic.h>

#include "team.h"

static atomic_int data, published;

static void* publisher(void* unused) {
  if (is_broken)
    published = true;
  data = 42;
  published = true;
  return unused;
}

static void* subscriber(void* unused) {
  if (published)
    assert(data == 42);
  return unused;
}

int main(int argc, char** argv) {
  read_arguments(argc, argv);
  start(0, team_size / 2, publisher);
  start(team_size / 2, team_size, subscriber);
  join_all();
}

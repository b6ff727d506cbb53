/* 这个目录里是题目的要求，而不是库的承诺：只在给填空的练习评分时检查。 */
#include <expect.h>
#include <queue.h>
#include <runner.h>

struct item {
  int value;
  QUEUE node;
};

TEST(item_has_type, "container_of 的结果是 type*") {
  struct item item;
  expect(_Generic(container_of(&item.node, struct item, node), struct item *
                  : true, default
                  : false),
         "它是别的类型。");
}

/* 只有两头是通的队列：谁想走过中间，就会碰到空指针。 */
static QUEUE head, first = {.prev = &head}, last = {.next = &head};
static QUEUE head = {.next = &first, .prev = &last};

TEST(tail_never_walks, "插到队尾不遍历队列") {
  QUEUE node;
  QUEUE_INSERT_TAIL(&head, &node);
  assert_ptr_equal(last.next, &node);
}

TEST(move_never_walks, "整队搬走不遍历队列，而且可以当作一条语句") {
  QUEUE to, *from = &head;
  if (n == 0)
    QUEUE_MOVE(from, &to);
  else
    abort();
  assert_ptr_equal(last.next, &to);
}

/* 账户：查余额和扣款都拿着锁，可是中间放开过。 */
#include "team.h"

struct account {
  pthread_mutex_t lock;
  int balance;
};

static struct account* account;

static void* withdraw(void* unused) {
  pthread_mutex_lock(&account->lock);
  bool is_enough = account->balance >= 100;
  if (is_broken) {
    pthread_mutex_unlock(&account->lock);
    pthread_mutex_lock(&account->lock);
  }
  if (is_enough)
    account->balance -= 100;
  pthread_mutex_unlock(&account->lock);
  return unused;
}

int main(int argc, char** argv) {
  read_arguments(argc, argv);
  account = malloc(sizeof(*account));
  pthread_mutex_init(&account->lock, NULL);
  account->balance = 150;
  start(0, team_size, withdraw);
  join_all();
  assert(account->balance == 50);
  free(account);
}

#include <arpa/inet.h>
#include <netdb.h>
#include <stdio.h>

#include <kit.h>

struct gate slow_lookups;
_Atomic int lookups_started;

__attribute__((constructor)) static void prepare(void) {
  gate_init(&slow_lookups);
}

struct answer {
  struct addrinfo info;
  struct sockaddr_in address;
  char name[256];
};

/* 参数名和 glibc 的声明保持一致：req 是 hints，pai 是结果。 */
int getaddrinfo(const char* name, const char* service,
                const struct addrinfo* req, struct addrinfo** pai) {
  (void)service, (void)req;
  lookups_started++;
  if (strcmp(name, "slow") == 0)
    gate_pass(&slow_lookups);
  if (strcmp(name, "missing") == 0)
    return EAI_NONAME;

  struct answer* answer = calloc(1, sizeof(*answer));
  if (answer == NULL)
    return EAI_MEMORY;
  answer->address.sin_family = answer->info.ai_family = AF_INET;
  answer->address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  answer->info.ai_addr = (struct sockaddr*)&answer->address;
  answer->info.ai_addrlen = sizeof(answer->address);
  snprintf(answer->name, sizeof(answer->name), "%s", name);
  answer->info.ai_canonname = answer->name;
  *pai = &answer->info;
  return 0;
}

void freeaddrinfo(struct addrinfo* ai) {
  free(ai);
}

int getnameinfo(const struct sockaddr* sa, socklen_t salen, char* host,
                socklen_t hostlen, char* serv, socklen_t servlen, int flags) {
  (void)sa, (void)salen, (void)flags;
  lookups_started++;
  snprintf(host, hostlen, "mock");
  snprintf(serv, servlen, "echo");
  return 0;
}

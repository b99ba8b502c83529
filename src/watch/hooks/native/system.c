#include "system.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <sys/mman.h>

enum { kMonotonicClock = 1, kLockRetryNs = 50000 };

/// As the kernel's original calls take it, also on a 32-bit system.
typedef struct {
  long seconds;
  long nanoseconds;
} Time;

static int (*program_clock)(int, Time*);
static atomic_int lock_owner;

long system_call(long number, const Word arguments[6]) {
#ifdef __x86_64__
  register Word fourth __asm__("r10") = arguments[3];
  register Word fifth __asm__("r8") = arguments[4];
  register Word sixth __asm__("r9") = arguments[5];
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(arguments[0]), "S"(arguments[1]), "d"(arguments[2]), "r"(fourth), "r"(fifth),
                     "r"(sixth)
                   : "rcx", "r11", "memory");
  return number;
#else
#ifdef __aarch64__
#define REGISTER(index) __asm__("x" #index)
#define TRAP "mov x8, %[number]\n svc 0"
#define SCRATCH "x8"
#else
#define REGISTER(index) __asm__("r" #index)
// Thumb code may keep its frame pointer in r7.
#define TRAP "mov ip, r7\n mov r7, %[number]\n svc 0\n mov r7, ip"
#define SCRATCH "ip"
#endif
  register Word first REGISTER(0) = arguments[0];
  register Word second REGISTER(1) = arguments[1];
  register Word third REGISTER(2) = arguments[2];
  register Word fourth REGISTER(3) = arguments[3];
  register Word fifth REGISTER(4) = arguments[4];
  register Word sixth REGISTER(5) = arguments[5];
  __asm__ volatile(TRAP
                   : "+r"(first)
                   : [number] "r"(number), "r"(second), "r"(third), "r"(fourth), "r"(fifth), "r"(sixth)
                   : SCRATCH, "memory");
  return (long)first;
#endif
}

long open_path(const char* path, int flags) {
  return SYSTEM_CALL(openat, (Word)AT_FDCWD, (Word)path, (Word)flags | (Word)O_CLOEXEC, 0600);
}

void* map_shared(long file, size_t size) {
#ifdef SYS_mmap2
  const Word address = (Word)SYSTEM_CALL(mmap2, 0, size, PROT_READ | PROT_WRITE, MAP_SHARED, (Word)file, 0);
#else
  const Word address = (Word)SYSTEM_CALL(mmap, 0, size, PROT_READ | PROT_WRITE, MAP_SHARED, (Word)file, 0);
#endif
  return address > (Word)-4096 ? NULL : (void*)address;
}

int process_id(void) { return (int)SYSTEM_CALL(getpid, 0); }

int allowed_cores(void) {
  unsigned char mask[512] = {0};
  const long size = SYSTEM_CALL(sched_getaffinity, 0, sizeof(mask), (Word)mask);
  int cores = 0;
  for (long bit = 0; bit < size * 8; ++bit)
    cores += (int)(((unsigned)mask[bit / 8] >> (unsigned)(bit % 8)) & 1U);
  return cores;
}

void use_clock(Word clock_gettime) {
  if (program_clock == NULL) program_clock = (int (*)(int, Time*))clock_gettime;
}

int64_t nanoseconds_now(void) {
  Time now = {0};
  if (program_clock != NULL) {
    program_clock(kMonotonicClock, &now);
  } else {
    SYSTEM_CALL(clock_gettime, kMonotonicClock, (Word)&now);
  }
  return ((int64_t)now.seconds * 1000000000) + now.nanoseconds;
}

void lock(void) {
  // After a fork, the lock may be held by a thread that this process does not have.
  const int own = process_id();
  const Time pause = {0, kLockRetryNs};
  while (atomic_exchange(&lock_owner, own) == own) SYSTEM_CALL(nanosleep, (Word)&pause);
}

void unlock(void) { lock_owner = 0; }

size_t text_length(const char* text) {
  size_t length = 0;
  while (text[length] != '\0') ++length;
  return length;
}

const char* after_start(const char* text, const char* start) {
  for (; *start != '\0'; ++start, ++text) {
    if (*text != *start) return NULL;
  }
  return text;
}

bool is_same_text(const char* one, const char* other) {
  const char* rest = after_start(one, other);
  return rest != NULL && *rest == '\0';
}

bool contains_text(const char* text, const char* part) {
  while (*text != '\0' && after_start(text, part) == NULL) ++text;
  return *text != '\0';
}

const char* file_name(const char* path) {
  const char* name = path;
  for (; *path != '\0'; ++path) {
    if (*path == '/') name = path + 1;
  }
  return name;
}

void append_text(char* buffer, size_t size, const char* text) {
  size_t length = text_length(buffer);
  while (text != NULL && *text != '\0' && length + 1 < size) buffer[length++] = *text++;
  buffer[length] = '\0';
}

void append_number(char* buffer, size_t size, Word number) {
  if (number >= 10) append_number(buffer, size, number / 10);
  append_text(buffer, size, (const char[]){(char)('0' + (number % 10)), '\0'});
}

void* memcpy(void* restrict to, const void* restrict from, size_t size) {
  // Without volatile, the compiler could turn the loop into a call of this function.
  for (size_t i = 0; i < size; ++i) ((volatile char*)to)[i] = ((const char*)from)[i];
  return to;
}

void* memset(void* to, int byte, size_t size) {
  for (size_t i = 0; i < size; ++i) ((volatile char*)to)[i] = (char)byte;
  return to;
}

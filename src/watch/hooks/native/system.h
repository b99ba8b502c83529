// The few things that the hook needs from the system.
//
// The hook is loaded into every process that the program starts, so it uses no C library. An auditing library
// gets its own second copy of libc. That copy must match the process's glibc, uses up static TLS, and is not
// told about forks and threads. System calls have none of these problems, and leave errno unchanged.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>

typedef uintptr_t Word;

enum { kPathSize = 4096 };

/// Returns a negative errno on failure.
long system_call(long number, const Word arguments[6]);
#define SYSTEM_CALL(name, ...) system_call(SYS_##name, (const Word[6]){__VA_ARGS__})

long open_path(const char* path, int flags);
/// Maps a file for reading and writing, shared with other processes. Null on failure.
void* map_shared(long file, size_t size);
int process_id(void);
/// The number of cores that the calling thread may use, or 0 if that is not known.
int allowed_cores(void);

/// The program's own clock_gettime is faster than a system call.
void use_clock(Word clock_gettime);
int64_t nanoseconds_now(void);

/// One lock for the whole hook. Never call the runtime while holding it.
void lock(void);
void unlock(void);

size_t text_length(const char* text);
/// The rest of `text`, or null if it does not start with `start`.
const char* after_start(const char* text, const char* start);
bool is_same_text(const char* one, const char* other);
bool contains_text(const char* text, const char* part);
const char* file_name(const char* path);
/// Appends as much as fits in a buffer of `size` bytes.
void append_text(char* buffer, size_t size, const char* text);
void append_number(char* buffer, size_t size, Word number);

// The compiler also calls these by itself.
void* memcpy(void* restrict to, const void* restrict from, size_t size);
void* memset(void* to, int byte, size_t size);

#include <dlfcn.h>
#include <time.h>
#include <unistd.h>
#ifdef __APPLE__
#include <mach-o/dyld.h>
#else
#include <link.h>
#endif

#include "helper.h"

void* open_library(const char* path) { return dlopen(path, RTLD_NOW); }
void* open_library_for_all(const char* path) { return dlopen(path, RTLD_NOW | RTLD_GLOBAL); }

void search_as_program_beside(const char* library) { (void)library; }
const char* library_error(void) { return dlerror(); }
void* library_function(void* library, const char* name) { return dlsym(library, name); }

static void put_library(const char* path, int* count) {
  if (path[0] != '/') return;
  if ((*count)++ > 0) put(", ");
  put_string(path);
}

#ifdef __APPLE__
void put_loaded_libraries(void) {
  int count = 0;
  for (uint32_t i = 0; i < _dyld_image_count(); ++i) put_library(_dyld_get_image_name(i), &count);
}
#else
static int put_object(struct dl_phdr_info* info, size_t size, void* count) {
  (void)size;
  put_library(info->dlpi_name, count);
  return 0;
}

void put_loaded_libraries(void) {
  int count = 0;
  dl_iterate_phdr(put_object, &count);
}
#endif

const void* runtime_path(const char* path) { return path; }
FILE* open_file(const char* path, bool to_write) { return fopen(path, to_write ? "w" : "r"); }

long long nanoseconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (now.tv_sec * 1000000000LL) + now.tv_nsec;
}

void prepare_streams(void) {}
void leave_at_once(void) { _exit(0); }

bool list_gpus(void) { return refuse("only Windows lists them"); }
bool list_npus(void) { return list_gpus(); }

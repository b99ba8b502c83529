// The functions that glibc's loader calls through LD_AUDIT. They record each library that is loaded, and each
// search that fails, from the moment that a process first looks for ONNX Runtime.
#include "process.h"
#include "records.h"
#include "runtimes.h"
#include "static_tls.h"

#define EXPORTED __attribute__((visibility("default")))

/// la_objsearch gets this flag with the name that was asked for, and then other flags with each path.
enum { kOriginalName = 1 };
/// la_activity gets this flag when the loader has finished a change.
enum { kConsistent = 0 };

static bool has_started;

/// The loader does not report a failure. So a search is kept in the mapped file until a library is loaded,
/// and ortvet also finds it there if the loader ends the process.
static size_t search_size;

static const char* path_of(const struct link_map* object) {
  return object->l_name[0] != '\0' ? object->l_name : program_path();
}

static void record_library(const struct link_map* object) {
  Record record;
  begin_record(&record, "library");
  put_path(&record, "path=", path_of(object));
  put_number(&record, "base=", object->l_addr);
  write_record(&record);
}

/// Also records the libraries that are already loaded.
static void start_at(const struct link_map* object) {
  if (counters != NULL) return;
  start_recording();
  while (object->l_prev != NULL) object = object->l_prev;
  for (; object != NULL && counters != NULL; object = object->l_next) record_library(object);
}

static bool is_runtime_name(const char* path) { return contains_text(file_name(path), "onnxruntime"); }

static void add_to_search(const char* name, const char* value) {
  const size_t name_size = text_length(name);
  const size_t value_size = text_length(value) + 1;
  if (search_size + name_size + value_size >= kSearchSize) return;
  memcpy(counters->search + search_size, name, name_size);
  memcpy(counters->search + search_size + name_size, value, value_size);
  search_size += name_size + value_size;
  counters->search[search_size] = '\0';
}

static void forget_search(void) {
  counters->search[0] = '\0';
  search_size = 0;
}

/// The functions here are the same in every version, and on ARM64 the loader refuses an older version.
EXPORTED unsigned la_version(unsigned newest) { return newest; }

// NOLINTNEXTLINE(readability-non-const-parameter): glibc fixes the type.
EXPORTED void la_activity(uintptr_t* cookie, unsigned flag) {
  (void)cookie;
  if (flag == kConsistent) has_started = true;
}

// The loader's cookie for an object is the address of its link_map.
// NOLINTNEXTLINE(readability-non-const-parameter): glibc fixes the type.
EXPORTED char* la_objsearch(const char* name, uintptr_t* cookie, unsigned flag) {
  const struct link_map* asking = (const struct link_map*)*cookie;
  if (is_watched() && is_runtime_name(name)) start_at(asking);
  if (counters != NULL && flag == kOriginalName) {
    if (search_size > 0) write_fields(counters->search, search_size);
    forget_search();
    add_to_search("missing", "");
    add_to_search("name=", name);
    add_to_search("needed_by=", path_of(asking));
  } else if (counters != NULL && search_size > 0) {
    add_to_search("tried=", name);
  }
  return (char*)name;
}

/// The object is mapped, and nothing has been bound to its symbols yet.
// NOLINTNEXTLINE(readability-non-const-parameter)
EXPORTED unsigned la_objopen(struct link_map* object, long space, uintptr_t* cookie) {
  (void)cookie;
  if (counters != NULL) forget_search();
  if (!has_started && space == 0) make_room_for_tls(object);
  if (!is_watched()) return 0;
  if (is_same_text(file_name(object->l_name), "libc.so.6")) {
    const ElfW(Sym)* clock = find_function(object, "clock_gettime");
    if (clock != NULL) use_clock(object->l_addr + clock->st_value);
  }
  const bool has_api = find_function(object, "OrtGetApiBase") != NULL;
  if (has_api || is_runtime_name(object->l_name)) start_at(object);
  if (counters == NULL) return 0;
  record_library(object);
  // Python's own hook watches the module.
  if (has_api && !contains_text(file_name(object->l_name), "pybind11_state"))
    watch_runtime(object, path_of(object));
  return 0;
}

// NOLINTNEXTLINE(readability-non-const-parameter)
EXPORTED unsigned la_objclose(uintptr_t* cookie) {
  forget_runtime((const struct link_map*)*cookie);
  return 0;
}

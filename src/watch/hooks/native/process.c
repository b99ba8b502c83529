#include "process.h"

#include <elf.h>
#include <fcntl.h>

char** variables;
Word page_size;

static char** arguments;
/// The path that exec was given.
static const char* started_path;
/// 0 if the loader itself was started, with the program as its argument.
static Word loader_address;

/// glibc gives these arguments to each library's constructor.
__attribute__((constructor)) static void keep_arguments(int count, char** words, char** environment) {
  (void)count;
  arguments = words;
  variables = environment;
  while (*environment != NULL) ++environment;
  for (const Word* entry = (const Word*)(environment + 1); entry[0] != AT_NULL; entry += 2) {
    if (entry[0] == AT_PAGESZ) page_size = entry[1];
    if (entry[0] == AT_EXECFN) started_path = (const char*)entry[1];
    if (entry[0] == AT_BASE) loader_address = entry[1];
  }
}

const char* variable(const char* name_and_equals) {
  for (char** entry = variables; *entry != NULL; ++entry) {
    const char* value = after_start(*entry, name_and_equals);
    if (value != NULL) return value;
  }
  return "";
}

const char* program_path(void) {
  static char path[kPathSize];
  if (path[0] == '\0')
    SYSTEM_CALL(readlinkat, (Word)AT_FDCWD, (Word) "/proc/self/exe", (Word)path, sizeof(path) - 1);
  return path;
}

/// The path that was started gives the process its name, so it is used where it can be.
static const char* path_to_start(void) {
  char start[SELFMAG + 1] = "";
  const long file = open_path(started_path, O_RDONLY);
  if (file >= 0) {
    SYSTEM_CALL(read, (Word)file, (Word)start, SELFMAG);
    SYSTEM_CALL(close, (Word)file);
  }
  if (is_same_text(start, ELFMAG)) return started_path;
  // For a script, the kernel has already put the interpreter first.
  return after_start(start, "#!") != NULL ? arguments[0] : "/proc/self/exe";
}

void start_again(const char* name_and_equals, char* entry) {
  if (loader_address == 0 || started_path == NULL || arguments[0] == NULL) return;
  size_t count = 0;
  while (variables[count] != NULL) ++count;
  char* changed[count + 2];
  size_t kept = 0;
  for (size_t i = 0; i < count; ++i) {
    if (after_start(variables[i], name_and_equals) == NULL) changed[kept++] = variables[i];
  }
  changed[kept] = entry;
  changed[kept + 1] = NULL;
  SYSTEM_CALL(execve, (Word)path_to_start(), (Word)arguments, (Word)changed);
}

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "helper.h"

static const struct {
  const char* name;
  bool (*run)(void);
} kSteps[] = {{"import", load_runtime}, {"session", create_session}, {"placement", place_nodes},
              {"output", run_session},  {"limits", measure_limits},  {"nvidia", describe_nvidia},
              {"gpus", list_gpus},      {"npus", list_npus},         {"load", load_model},
              {"run", run_first},       {"time", time_runs}};

/// "name=value" entries, each ended by a NUL.
static char request[1U << 20U];
static char members[1U << 20U];
static size_t used;
static char refusal[4000];

const char* request_value(const char* name, int index) {
  const size_t length = strlen(name);
  for (const char* entry = request; *entry != '\0'; entry += strlen(entry) + 1) {
    if (strncmp(entry, name, length) == 0 && entry[length] == '=' && index-- == 0) return entry + length + 1;
  }
  return NULL;
}

long long request_number(const char* name, int index) {
  const char* text = request_value(name, index);
  return text != NULL ? strtoll(text, NULL, 10) : 0;
}

void put(const char* format, ...) {
  va_list values;
  va_start(values, format);
  const int length = vsnprintf(members + used, sizeof(members) - used, format, values);
  va_end(values);
  if (length > 0 && (size_t)length < sizeof(members) - used) used += (size_t)length;
}

void put_string(const char* text) {
  put("\"");
  for (const unsigned char* c = (const unsigned char*)text; *c != '\0'; ++c) {
    put(*c < ' ' || *c == '"' || *c == '\\' ? "\\u%04x" : "%c", *c);
  }
  put("\"");
}

void put_member(const char* name, const char* text) {
  put("\"%s\": ", name);
  put_string(text);
  put(", ");
}

bool refuse(const char* message) {
  if (refusal[0] == '\0')
    snprintf(refusal, sizeof(refusal), "%s", message != NULL ? message : "no reason was given");
  return false;
}

static bool run_step(const char* name, FILE* records) {
  const char* nonce = request_value("nonce", 0);
  fflush(NULL);
  fprintf(stderr, "\n%s %s\n", nonce, name);
  fflush(stderr);
  used = 0;
  bool passed = false;
  for (size_t i = 0; i < sizeof(kSteps) / sizeof(kSteps[0]); ++i) {
    if (strcmp(kSteps[i].name, name) == 0) passed = kSteps[i].run();
  }
  if (!passed) {
    used = 0;
    put_member("kind", "error");
    put_member("message", refusal[0] != '\0' ? refusal : "there is no such step");
  }
  members[used] = '\0';
  // Every member ends in a comma, so a dummy member closes the object.
  fprintf(records, "\n%s {\"step\": \"%s\", \"%s\": {%s\"\": 0}}\n", nonce, name,
          passed ? "result" : "failure", members);
  fflush(records);
  return passed;
}

/// Is the Python whose library the first argument names, with the other arguments.
static int run_as_python(int count, char** words) {
  void* python = open_library_for_all(words[1]);
  int (*python_main)(int, char**) = python != NULL ? library_function(python, "Py_BytesMain") : NULL;
  if (python_main != NULL) return python_main(count - 1, words + 1);
  fprintf(stderr, "%s\n", library_error());
  return 2;
}

int main(int count, char** words) {
  if (count > 1) return run_as_python(count, words);
  prepare_streams();
  FILE* records = fdopen(dup(STDOUT_FILENO), "wb");
  if (fread(request, 1, sizeof(request) - 2, stdin) == 0 || records == NULL) return 2;
  dup2(STDERR_FILENO, STDOUT_FILENO);
  for (int i = 0; request_value("step", i) != NULL && run_step(request_value("step", i), records); ++i) {
  }
  fflush(NULL);
  leave_at_once();
}

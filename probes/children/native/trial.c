// The steps that run the user's model on one provider. They do the same as python/ortvet_trial.py.
#include <stdlib.h>
#include <string.h>

#include "runtime_api.h"

enum { kMaxValues = 4096, kMaxRank = 32, kTextTensor = 8, kNanosecondsPerMs = 1000000 };
/// The kinds of value, from ONNXType.
enum { kTensor = 1, kSequence = 2, kMap = 3 };

/// In bytes, by the type's number in onnx.proto.
static const size_t kElementSizes[] = {0, 4, 1, 1, 2, 2, 4, 8, 0, 1, 2, 8, 4, 8};

static long long began;
static long long last_run;
static void* allocator;
static void* run_options;
static const char* input_names[kMaxValues];
static void* inputs[kMaxValues];
static size_t input_count;
static char* output_names[kMaxValues];
static void* outputs[kMaxValues];
static size_t output_count;
static int tensors_written;
static long long output_room;

static void set_default_log_level(int level) {
  if (api_version >= 14) CALL(kUpdateEnvLogLevel, void*, int)(env, level);
}

/// The provider's nodes, including those inside compiled subgraphs.
static size_t assigned_nodes(void) {
  void** subgraphs = NULL;
  size_t count = 0;
  size_t assigned = 0;
  if (api_version < 24 || is_cpu() ||
      CALL(kGetAssignedSubgraphs, void*, void***, size_t*)(session, &subgraphs, &count) != NULL)
    return 0;
  for (size_t i = 0; i < count; ++i) {
    const char* provider = "";
    void** nodes = NULL;
    size_t node_count = 0;
    CALL(kGetSubgraphProvider, void*, const char**)(subgraphs[i], &provider);
    CALL(kGetSubgraphNodes, void*, void***, size_t*)(subgraphs[i], &nodes, &node_count);
    if (strcmp(provider, request_value("provider", 0)) == 0) assigned += node_count;
  }
  return assigned;
}

bool load_model(void) {
  began = nanoseconds_now();
  void* options = NULL;
  if (!ok(CALL(kCreateSessionOptions, void**)(&options)) || !enable_profiling(options)) return false;
  const int threads = (int)request_number("threads", 0);
  if (threads > 0 && !ok(CALL(kSetIntraOpNumThreads, void*, int)(options, threads))) return false;
  if (!is_cpu()) {
    CALL(kAddSessionConfigEntry, void*, const char*, const char*)(
        options, "session.record_ep_graph_assignment_info", "1");
    CALL(kSetSessionLogSeverityLevel, void*, int)(options, kLogInfo);
    set_default_log_level(kLogInfo);
  }
  if (!choose_provider(options) || !ok(CALL(kCreateSession, void*, const void*, void*, void**)(
                                       env, runtime_path(request_value("model", 0)), options, &session)))
    return false;
  put("\"load_ns\": %lld, ", nanoseconds_now() - began);
  put("\"assigned_nodes\": %lld, ", (long long)assigned_nodes());
  set_default_log_level(kLogWarning);
  return ok(CALL(kGetAllocator, void**)(&allocator)) && ok(CALL(kCreateRunOptions, void**)(&run_options)) &&
         ok(CALL(kSetRunLogSeverityLevel, void*, int)(run_options, kLogWarning));
}

static FILE* open_in_scratch(const char* kind, int number, bool to_write) {
  char path[kRoom + 32];
  snprintf(path, sizeof(path), "%s/%s-%d", request_value("scratch", 0), kind, number);
  return open_file(path, to_write);
}

static bool read_bytes(int number, void* bytes, size_t size) {
  FILE* file = open_in_scratch("input", number, false);
  const bool is_read = file != NULL && (size == 0 || fread(bytes, size, 1, file) == 1);
  if (file != NULL) fclose(file);
  return is_read || refuse("ortvet cannot read its own copy of an input");
}

/// Each text in the file ends with a NUL.
static bool read_texts(int number, size_t size, size_t count, void* tensor) {
  char* bytes = calloc(size + 1, 1);
  const char** texts = (const char**)calloc(count + 1, sizeof(char*));
  bool is_read = bytes != NULL && texts != NULL && read_bytes(number, bytes, size);
  for (size_t i = 0, at = 0; is_read && i < count && at < size; at += strlen(texts[i++]) + 1)
    texts[i] = bytes + at;
  is_read = is_read && ok(CALL(kFillStringTensor, void*, const char**, size_t)(tensor, texts, count));
  free(bytes);
  free((void*)texts);
  return is_read;
}

/// The request lists the sizes of all inputs' dimensions in one row. `next_size` is the position in it.
static bool read_input(int number, int* next_size) {
  int64_t shape[kMaxRank];
  const size_t rank = (size_t)request_number("input_rank", number);
  size_t count = 1;
  for (size_t axis = 0; axis < rank && axis < kMaxRank; ++axis) {
    shape[axis] = request_number("input_size", (*next_size)++);
    count *= (size_t)shape[axis];
  }
  const int type = (int)request_number("input_type", number);
  const size_t size = (size_t)request_number("input_bytes", number);
  void** tensor = &inputs[number];
  void* data = NULL;
  if (!ok(CALL(kCreateTensor, void*, const int64_t*, size_t, int, void**)(allocator, shape, rank, type,
                                                                          tensor)))
    return false;
  if (type == kTextTensor) return read_texts(number, size, count, *tensor);
  return ok(CALL(kGetTensorData, void*, void**)(*tensor, &data)) && read_bytes(number, data, size);
}

static bool write_texts(FILE* file, void* tensor, size_t count) {
  size_t size = 0;
  if (!ok(CALL(kGetStringDataLength, void*, size_t*)(tensor, &size))) return false;
  char* bytes = calloc(size + 1, 1);
  size_t* starts = calloc(count + 1, sizeof(size_t));
  bool is_written =
      bytes != NULL && starts != NULL &&
      ok(CALL(kGetStringContent, void*, void*, size_t, size_t*, size_t)(tensor, bytes, size, starts, count));
  for (size_t i = 0; is_written && i < count; ++i) {
    fwrite(bytes + starts[i], 1, (i + 1 < count ? starts[i + 1] : size) - starts[i], file);
    is_written = fputc('\0', file) != EOF;
  }
  free(bytes);
  free(starts);
  return is_written;
}

/// Returns false if the tensor is of a type that ortvet cannot read, or if there is no room for it.
static bool write_values(void* tensor, int type, size_t count) {
  if (type < 1 || (size_t)type >= sizeof(kElementSizes) / sizeof(kElementSizes[0])) return false;
  const size_t size = count * kElementSizes[type];
  output_room -= (long long)size;
  FILE* file = output_room >= 0 ? open_in_scratch("output", tensors_written, true) : NULL;
  if (file == NULL) return false;
  void* data = NULL;
  const bool is_written = type == kTextTensor
                              ? write_texts(file, tensor, count)
                              : size == 0 || (CALL(kGetTensorData, void*, void**)(tensor, &data) == NULL &&
                                              fwrite(data, size, 1, file) == 1);
  return fclose(file) == 0 && is_written;
}

static bool write_tensor(const char* name, void* tensor) {
  void* described = NULL;
  int type = 0;
  size_t rank = 0;
  int64_t shape[kMaxRank];
  // An optional output may be absent.
  if (CALL(kGetTensorTypeAndShape, void*, void**)(tensor, &described) != NULL) return true;
  if (!ok(CALL(kGetElementType, void*, int*)(described, &type)) ||
      !ok(CALL(kGetDimensionsCount, void*, size_t*)(described, &rank)) ||
      !ok(CALL(kGetDimensions, void*, int64_t*, size_t)(described, shape, rank < kMaxRank ? rank : kMaxRank)))
    return false;
  put(tensors_written > 0 ? ", {" : "{");
  put_member("name", name);
  put("\"shape\": [");
  size_t count = 1;
  for (size_t axis = 0; axis < rank && axis < kMaxRank; ++axis) {
    put("%s%lld", axis > 0 ? ", " : "", (long long)shape[axis]);
    count *= (size_t)shape[axis];
  }
  put("], \"type\": %d}", rank <= kMaxRank && write_values(tensor, type, count) ? type : 0);
  ++tensors_written;
  return true;
}

// NOLINTNEXTLINE(misc-no-recursion): a sequence holds tensors or maps, and a map holds two tensors.
static bool write_output(const char* name, void* value) {
  int kind = 0;
  if (value == NULL || CALL(kGetValueType, void*, int*)(value, &kind) != NULL) return true;
  if (kind == kTensor) return tensors_written >= kMaxValues || write_tensor(name, value);
  size_t count = 0;
  if ((kind == kSequence || kind == kMap) && !ok(CALL(kGetValueCount, void*, size_t*)(value, &count)))
    return false;
  for (size_t i = 0; i < count; ++i) {
    void* item = NULL;
    if (!ok(CALL(kGetValue, void*, int, void*, void**)(value, (int)i, allocator, &item)) ||
        !write_output(name, item))
      return false;
  }
  return true;
}

static bool run_once(void) {
  for (size_t i = 0; i < output_count; ++i) {
    if (outputs[i] != NULL) ((void (*)(void*))api[kReleaseValue])(outputs[i]);
    outputs[i] = NULL;
  }
  const long long start = nanoseconds_now();
  Status status = CALL(kRun, void*, void*, const char**, void**, size_t, char**, size_t, void**)(
      session, run_options, input_names, inputs, input_count, output_names, output_count, outputs);
  last_run = nanoseconds_now() - start;
  return ok(status);
}

bool run_first(void) {
  if (!ok(CALL(kGetOutputCount, void*, size_t*)(session, &output_count))) return false;
  if (output_count > kMaxValues) return refuse("ortvet cannot take more than 4096 outputs");
  for (size_t i = 0; i < output_count; ++i) {
    if (!ok(CALL(kGetOutputName, void*, size_t, void*, char**)(session, i, allocator, &output_names[i])))
      return false;
  }
  int next_size = 0;
  for (int i = 0; i < kMaxValues && request_value("input_name", i) != NULL; ++i) {
    input_names[input_count++] = request_value("input_name", i);
    if (!read_input(i, &next_size)) return false;
  }
  if (!run_once()) return false;
  output_room = request_number("output_room", 0);
  put("\"first_run_ns\": %lld, \"outputs\": [", last_run);
  for (size_t i = 0; i < output_count; ++i) {
    if (!write_output(output_names[i], outputs[i])) return false;
  }
  put("], ");
  return true;
}

static long long nanoseconds_of(const char* name) { return request_number(name, 0) * kNanosecondsPerMs; }

/// A short trial can end before ortvet has measured it. Only Linux has this file.
static void put_peak_memory(void) {
  static const char kLabel[] = "VmHWM:";
  char line[kRoom];
  FILE* status = open_file("/proc/self/status", false);
  if (status == NULL) return;
  while (fgets(line, sizeof(line), status) != NULL) {
    if (strncmp(line, kLabel, strlen(kLabel)) == 0)
      put("\"peak_memory\": %lld, ", 1024 * strtoll(line + strlen(kLabel), NULL, 10));
  }
  fclose(status);
}

bool time_runs(void) {
  const long long end = began + nanoseconds_of("time_limit_ms");
  const long long most_runs = request_number("most_runs", 0);
  const long long fewest_runs = request_number("fewest_runs", 0);
  const long long usual_time = nanoseconds_of("usual_time_ms");
  const long long most_time = nanoseconds_of("most_time_ms");
  // The first run compiles and allocates, so the profile needs a second run.
  if (nanoseconds_now() + (2 * last_run) < end && !run_once()) return false;
  char* profile = NULL;
  if (!ok(CALL(kSessionEndProfiling, void*, void*, char**)(session, allocator, &profile))) return false;
  put("\"run_ns\": [");
  long long spent = 0;
  for (long long runs = 0; runs < most_runs && nanoseconds_now() + (2 * last_run) < end; ++runs) {
    if (spent >= (runs >= fewest_runs ? usual_time : most_time)) break;
    if (!run_once()) return false;
    spent += last_run;
    put("%s%lld", runs > 0 ? ", " : "", last_run);
  }
  put("], ");
  put_peak_memory();
  return true;
}

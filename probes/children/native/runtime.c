// The steps that load ONNX Runtime, measure its limits, and run the proof model.
#include <stdlib.h>
#include <string.h>

#include "runtime_api.h"

enum { kOldestApi = 5, kLogFatal = 4, kFloatTensor = 1, kCeiling = 100, kMaxOptions = 64 };

static void* library;
const Function* api;
uint32_t api_version;
void* env;
void* session;

bool ok(Status status) {
  return status == NULL || refuse(((const char* (*)(Status))api[kGetErrorMessage])(status));
}

bool load_runtime(void) {
  search_as_program_beside(request_value("library", 0));
  library = open_library(request_value("library", 0));
  if (library == NULL) return refuse(library_error());
  const Function* (*get_base)(void) = library_function(library, "OrtGetApiBase");
  if (get_base == NULL) return refuse("it does not export OrtGetApiBase");
  const char* version = ((const char* (*)(void))get_base()[1])();
  const char* dot = strchr(version, '.');
  // The newest API has the release's minor number. Asking for a newer API would print an error.
  api_version = strncmp(version, "1.", 2) == 0 ? (uint32_t)strtoul(dot + 1, NULL, 10) : 15;
  if (api_version >= kOldestApi) api = ((const Function* (*)(uint32_t))get_base()[0])(api_version);
  if (api == NULL) return refuse("its C API is too old for ortvet, or not the one that its version promises");

  char** providers = NULL;
  int count = 0;
  if (!ok(CALL(kCreateEnv, int, const char*, void**)(kLogWarning, "ortvet", &env)) ||
      !ok(CALL(kDisableTelemetryEvents, void*)(env)) ||
      !ok(CALL(kGetAvailableProviders, char***, int*)(&providers, &count)))
    return false;
  put_member("version", version);
  if (api_version >= 15) put_member("build_info", ((const char* (*)(void))api[kGetBuildInfoString])());
  if (api_version >= 15 && CALL(kGetTrainingApi, uint32_t)(api_version) != NULL) put("\"training\": {}, ");
  put("\"providers\": [");
  for (int i = 0; i < count; ++i) {
    if (i > 0) put(", ");
    put_string(providers[i]);
  }
  put("], \"loaded\": [");
  put_loaded_libraries();
  put("], ");
  return true;
}

static size_t from_hex(const char* hex, unsigned char* bytes, size_t room) {
  size_t size = 0;
  for (; size < room && hex[2 * size] != '\0'; ++size) {
    const char pair[] = {hex[2 * size], hex[(2 * size) + 1], '\0'};
    bytes[size] = (unsigned char)strtoul(pair, NULL, 16);
  }
  return size;
}

bool is_cpu(void) { return strcmp(request_value("provider", 0), "CPUExecutionProvider") == 0; }

/// The providers that take named options only through functions of their own.
static const struct {
  const char* name;
  uint32_t first_api;
  int create;
  int update;
  int append;
} kOwnOptions[] = {{"CUDA", 11, 205, 206, 204},
                   {"Tensorrt", 9, 171, 172, 170},
                   {"CANN", 13, 221, 222, 220},
                   {"Dnnl", 15, 240, 241, 239},
                   {"ROCM", 16, 255, 256, 153}};

static bool append_provider(void* options) {
  const bool has_user_options = request_value("has_user_options", 0) != NULL;
  Status (*own_function)(void*, int) = request_value("c_function", 0) != NULL
                                           ? library_function(library, request_value("c_function", 0))
                                           : NULL;
  if (own_function != NULL && !has_user_options)
    return ok(own_function(options, (int)request_number("device_index", 0)));
  const char* names[kMaxOptions];
  const char* values[kMaxOptions];
  int count = 0;
  for (; count < kMaxOptions && request_value("option", count) != NULL; ++count) {
    names[count] = request_value("option", count);
    values[count] = request_value("option_value", count);
  }
  for (size_t i = 0; has_user_options && i < sizeof(kOwnOptions) / sizeof(kOwnOptions[0]); ++i) {
    if (strcmp(kOwnOptions[i].name, request_value("c_name", 0)) != 0 ||
        api_version < kOwnOptions[i].first_api)
      continue;
    void* own = NULL;
    return ok(CALL(kOwnOptions[i].create, void**)(&own)) &&
           ok(CALL(kOwnOptions[i].update, void*, const char**, const char**, size_t)(own, names, values,
                                                                                     (size_t)count)) &&
           ok(CALL(kOwnOptions[i].append, void*, void*)(options, own));
  }
  if (api_version < 12) return refuse("ortvet knows no way to ask for it through the C API");
  return ok(CALL(kAppendExecutionProvider, void*, const char*, const char**, const char**, size_t)(
      options, request_value("c_name", 0), names, values, (size_t)count));
}

bool choose_provider(void* options) {
  if (request_value("sequential", 0) != NULL && !ok(CALL(kDisableMemPattern, void*)(options))) return false;
  return is_cpu() || append_provider(options);
}

bool enable_profiling(void* options) {
  char prefix[kRoom + 16];
  snprintf(prefix, sizeof(prefix), "%s/profile", request_value("scratch", 0));
  return ok(CALL(kEnableProfiling, void*, const void*)(options, runtime_path(prefix)));
}

static bool open_session(void* options) {
  unsigned char model[kRoom];
  const size_t size = from_hex(request_value("proof_model", 0), model, sizeof(model));
  if (session != NULL) ((void (*)(void*))api[kReleaseSession])(session);
  session = NULL;
  return choose_provider(options) && ok(CALL(kCreateSessionFromArray, void*, const void*, size_t, void*,
                                             void**)(env, model, size, options, &session));
}

bool create_session(void) {
  void* options = NULL;
  return ok(CALL(kCreateSessionOptions, void**)(&options)) && open_session(options);
}

/// Lists the providers that ran nodes, according to the profile.
static void end_profile(void) {
  void* allocator = NULL;
  char* path = NULL;
  if (session != NULL && CALL(kGetAllocator, void**)(&allocator) == NULL)
    CALL(kSessionEndProfiling, void*, void*, char**)(session, allocator, &path);
  FILE* profile = path != NULL ? open_file(path, false) : NULL;
  static char line[16 * kRoom];
  put("\"ran_on\": [");
  for (int count = 0; profile != NULL && fgets(line, sizeof(line), profile) != NULL;) {
    char* name = strstr(line, "\"provider\"");
    name = name != NULL ? strchr(name + strlen("\"provider\""), '"') : NULL;
    if (name == NULL) continue;
    name[1 + strcspn(name + 1, "\"")] = '\0';
    if (count++ > 0) put(", ");
    put_string(name + 1);
  }
  put("], ");

  if (profile != NULL) fclose(profile);
}

bool place_nodes(void) {
  void* options = NULL;
  return ok(CALL(kCreateSessionOptions, void**)(&options)) && enable_profiling(options) &&
         (request_value("partial", 0) != NULL ||
          ok(CALL(kAddSessionConfigEntry, void*, const char*, const char*)(
              options, "session.disable_cpu_ep_fallback", "1"))) &&
         open_session(options);
}

/// A float tensor over `values`, whose shape the request lists under `shape_name`.
static bool wrap(float* values, const char* shape_name, size_t* count, void** tensor) {
  int64_t shape[4];
  *count = 1;
  for (int i = 0; i < 4; ++i) {
    shape[i] = request_number(shape_name, i);
    *count *= (size_t)shape[i];
  }
  void* memory = NULL;
  return ok(CALL(kCreateCpuMemoryInfo, int, int, void**)(0, 0, &memory)) &&
         ok(CALL(kCreateTensorWithData, void*, void*, size_t, const int64_t*, size_t, int, void**)(
             memory, values, *count * sizeof(float), shape, 4, kFloatTensor, tensor));
}

bool run_session(void) {
  static float input[kRoom];
  static float output[kRoom];
  for (int i = 0; i < kRoom && request_value("input", i) != NULL; ++i)
    input[i] = (float)request_number("input", i);
  void* x = NULL;
  void* y = NULL;
  size_t count = 0;
  const char* names[] = {"x", "y"};
  if (!wrap(input, "input_shape", &count, &x) || !wrap(output, "output_shape", &count, &y) ||
      !ok(CALL(kRun, void*, void*, const char**, void**, size_t, const char**, size_t, void**)(
          session, NULL, &names[0], &x, 1, &names[1], 1, &y))) {
    return false;
  }
  put("\"output\": [");
  // Values are written in thousandths, because JSON has no NaN, and a library may have changed the locale's
  // decimal point.
  for (size_t i = 0; i < count; ++i) {
    put("%s%lde-3", i > 0 ? ", " : "",
        output[i] > -1e6F && output[i] < 1e6F ? (long)(output[i] * 1000) : 999999999L);
  }
  put("], ");
  if (!is_cpu()) end_profile();
  return true;
}

/// `stamps` are the IR version, the ai.onnx opset and the ai.onnx.ml opset, appended as protobuf fields.
static bool loads(void* options, const unsigned char stamps[3]) {
  const unsigned char fields[] = {0x08, stamps[0], 0x42, 2,   0x10, stamps[1], 0x42, 14,
                                  0x0A, 10,        'a',  'i', '.',  'o',       'n',  'n',
                                  'x',  '.',       'm',  'l', 0x10, stamps[2]};
  unsigned char model[kRoom];
  const size_t size = from_hex(request_value("limits_model", 0), model, sizeof(model) - sizeof(fields));
  memcpy(model + size, fields, sizeof(fields));
  void* loaded = NULL;
  return CALL(kCreateSessionFromArray, void*, const void*, size_t, void*, void**)(
             env, model, size + sizeof(fields), options, &loaded) == NULL;
}

bool measure_limits(void) {
  static const char* const kNames[] = {"max_ir_version", "max_opset", "max_ml_opset"};
  void* options = NULL;
  if (!ok(CALL(kCreateSessionOptions, void**)(&options)) ||
      !ok(CALL(kSetIntraOpNumThreads, void*, int)(options, 1)) ||
      !ok(CALL(kSetSessionLogSeverityLevel, void*, int)(options, kLogFatal))) {
    return false;
  }
  for (int which = 0; which < 3; ++which) {
    unsigned char stamps[] = {4, 9, 1};
    while (stamps[which] < kCeiling && loads(options, stamps)) ++stamps[which];
    const int highest = --stamps[which];
    if (highest < kCeiling - 1 && loads(options, stamps)) put("\"%s\": %d, ", kNames[which], highest);
  }
  return true;
}

#include "runtimes.h"

#include "options.h"
#include "records.h"
#include "sessions.h"

enum { kMaxRuntimes = 4, kGetApiHook = 1 };

static Runtime runtimes[kMaxRuntimes];

static Word get_api_base(const Call* call);
static Word get_api(const Call* call);

#define OLD_APPEND(name, handler) {0, handler, #name, "OrtSessionOptionsAppendExecutionProvider_" #name}

// The positions are those in OrtApi, from onnxruntime_c_api.h.
static const Hook kHooks[kMaxHooks] = {
    {0, get_api_base, NULL, "OrtGetApiBase"},
    [kGetApiHook] = {0, get_api},
    OLD_APPEND(CUDA, append_with_number),
    OLD_APPEND(Tensorrt, append_with_number),
    OLD_APPEND(ROCM, append_with_number),
    OLD_APPEND(MIGraphX, append_with_number),
    OLD_APPEND(Dnnl, append_without_device),
    OLD_APPEND(OpenVINO, append_with_device_type),
    {7, create_from_file},
    {8, create_from_bytes},
    {9, run_session},
    {10, create_options},
    {12, clone_options},
    {24, set_threads},
    {95, release_session},
    {100, release_options},
    {120, share_threads},
    {130, add_config_entry},
    {133, run_session},
    {152, append_with_number_first, "CUDA"},
    {153, append_with_number_first, "ROCM"},
    {154, append_with_device_type_first, "OpenVINO"},
    {159, append_with_number_first, "Tensorrt"},
    {168, create_from_file_with_weights},
    {169, create_from_bytes_with_weights},
    {170, append_with_number_first, "Tensorrt"},
    {171, prepare_provider, "Tensorrt"},
    {172, prepare_provider, "Tensorrt"},
    {204, append_with_number_first, "CUDA"},
    {205, prepare_provider, "CUDA"},
    {206, prepare_provider, "CUDA"},
    {209, append_with_number_first, "MIGraphX"},
    {216, append_by_name},
    {220, append_with_number_first, "CANN"},
    {221, prepare_provider, "CANN"},
    {222, prepare_provider, "CANN"},
    {239, append_without_device, "Dnnl"},
    {240, prepare_provider, "Dnnl"},
    {255, prepare_provider, "ROCM"},
    {256, prepare_provider, "ROCM"},
    {260, run_session},
    {275, append_with_keys, "OpenVINO"},
    {276, append_with_keys, "VitisAI"},
    {304, append_devices},
    {305, select_by_policy},
    {306, select_by_policy},
};

// An API function is not told which library it belongs to, so each hook has an entry point for each runtime.
#define DEFINE_ENTRY(runtime, number)                                                                      \
  static Word entry_##runtime##_##number(Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h) { \
    const Call call = {&runtimes[runtime],                                                                 \
                       &kHooks[number],                                                                    \
                       runtimes[runtime].originals[number],                                                \
                       {a, b, c, d, e, f, g, h},                                                           \
                       (Word)__builtin_return_address(0)};                                                 \
    return call.hook->handle(&call);                                                                       \
  }
#define NAME_ENTRY(runtime, number) entry_##runtime##_##number,
// The hooks are numbered in octal.
// clang-format off
#define EIGHT(each, r, n) each(r, n##0) each(r, n##1) each(r, n##2) each(r, n##3) \
                          each(r, n##4) each(r, n##5) each(r, n##6) each(r, n##7)
#define ALL_HOOKS(each, r) EIGHT(each, r, 00) EIGHT(each, r, 01) EIGHT(each, r, 02) \
                           EIGHT(each, r, 03) EIGHT(each, r, 04) EIGHT(each, r, 05)
ALL_HOOKS(DEFINE_ENTRY, 0) ALL_HOOKS(DEFINE_ENTRY, 1) ALL_HOOKS(DEFINE_ENTRY, 2) ALL_HOOKS(DEFINE_ENTRY, 3)
static const Function kEntries[kMaxRuntimes][kMaxHooks] = {
    {ALL_HOOKS(NAME_ENTRY, 0)}, {ALL_HOOKS(NAME_ENTRY, 1)}, {ALL_HOOKS(NAME_ENTRY, 2)}, {ALL_HOOKS(NAME_ENTRY, 3)}};
// clang-format on

/// The length of the table in each release 1.N, as far as the hook needs it. A release that is not listed has
/// at least the length of the one before it.
static const struct {
  int minor;
  int length;
} kApiLengths[] = {{1, 102},  {2, 119},  {3, 125},  {4, 127},  {5, 150},  {6, 158},
                   {7, 162},  {8, 170},  {9, 192},  {11, 210}, {12, 219}, {13, 225},
                   {15, 255}, {16, 265}, {17, 276}, {18, 280}, {22, 318}, {24, 410}};

/// 0 for a version whose table is not known.
static int api_length_of(const char* version) {
  const char* digits = after_start(version, "1.");
  int minor = 0;
  for (; digits != NULL && *digits >= '0' && *digits <= '9' && minor < 1000; ++digits)
    minor = (minor * 10) + (*digits - '0');
  int length = 0;
  for (size_t i = 0; i < sizeof(kApiLengths) / sizeof(kApiLengths[0]); ++i) {
    if (kApiLengths[i].minor <= minor) length = kApiLengths[i].length;
  }
  return length;
}

static bool replace_entry(Runtime* runtime, int hook, Word* entry) {
  runtime->originals[hook] = (Function)*entry;
  return replace_word(&runtime->layout, true, entry, (Word)kEntries[runtime - runtimes][hook]);
}

static bool replace_entries(Runtime* runtime, Word* base) {
  // A nightly build has a release's version before it has all of that release's functions.
  const int most = api_length_of(runtime->version);
  for (const Word* entry = runtime->api; runtime->api_length < most; ++entry, ++runtime->api_length) {
    if (!holds_data(&runtime->layout, (Word)entry) || !holds_code(&runtime->layout, *entry)) break;
  }
  bool is_replaced =
      runtime->api_length >= kApiLengths[0].length && replace_entry(runtime, kGetApiHook, base);
  for (int i = 0; i < kMaxHooks && is_replaced; ++i) {
    const int position = kHooks[i].position;
    if (position > 0 && position < runtime->api_length)
      is_replaced = replace_entry(runtime, i, &runtime->api[position]);
  }
  return is_replaced;
}

static void record_runtime(const char* path, const char* version, const char* state) {
  Record record;
  begin_record(&record, "runtime");
  put_path(&record, "path=", path);
  put_text(&record, "version=", version);
  put_text(&record, "state=", state);
  write_record(&record);
}

/// OrtApiBase holds GetApi and GetVersionString.
static Word get_api_base(const Call* call) {
  Runtime* runtime = call->runtime;
  Word* base = (Word*)call_original(call);
  if (base == NULL || runtime->api != NULL) return (Word)base;
  const char* version = ((const char* (*)(void))base[1])();
  // Each API version gives the same table.
  Word* api = ((Word * (*)(uint32_t)) base[0])(1);
  lock();
  if (runtime->api == NULL && api != NULL) {
    append_text(runtime->version, sizeof(runtime->version), version);
    runtime->api = api;
    record_runtime(runtime->path, runtime->version, replace_entries(runtime, base) ? "called" : "refused");
  }
  unlock();
  return (Word)base;
}

static Word get_api(const Call* call) {
  const Word api = call_original(call);
  if (api != 0) return api;
  Record record;
  begin_record(&record, "runtime");
  put_path(&record, "path=", call->runtime->path);
  put_number(&record, "refused_api=", (uint32_t)call->arguments[0]);
  write_record(&record);
  return api;
}

static bool replace_symbols(Runtime* runtime) {
  const struct link_map* object = runtime->object;
  for (int i = 0; i < kMaxHooks; ++i) {
    ElfW(Sym)* symbol =
        kHooks[i].exported_name != NULL ? find_function(object, kHooks[i].exported_name) : NULL;
    if (symbol == NULL) continue;
    runtime->originals[i] = (Function)(object->l_addr + symbol->st_value);
    const Word offset = (Word)kEntries[runtime - runtimes][i] - object->l_addr;
    if (!replace_word(&runtime->layout, false, (Word*)&symbol->st_value, offset)) return false;
  }
  return true;
}

void watch_runtime(const struct link_map* object, const char* path) {
  Runtime* runtime = runtimes;
  while (runtime < runtimes + kMaxRuntimes && runtime->object != NULL) ++runtime;
  bool is_hooked = false;
  if (runtime < runtimes + kMaxRuntimes) {
    memset(runtime, 0, sizeof(*runtime));
    runtime->object = object;
    // The program may change its working directory later.
    if (path[0] != '/' && SYSTEM_CALL(getcwd, (Word)runtime->path, sizeof(runtime->path)) > 0)
      append_text(runtime->path, sizeof(runtime->path), "/");
    append_text(runtime->path, sizeof(runtime->path), path);
    is_hooked = read_layout(object, path, &runtime->layout) && replace_symbols(runtime);
  }
  record_runtime(path, NULL, is_hooked ? "loaded" : "refused");
}

void forget_runtime(const struct link_map* object) {
  for (int i = 0; i < kMaxRuntimes; ++i) {
    if (runtimes[i].object == object) runtimes[i].object = NULL;
  }
}

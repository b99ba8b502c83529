#include "options.h"

enum { kMaxOptions = 256 };

static const char kPlacementKey[] = "session.record_ep_graph_assignment_info";

static Word handles[kMaxOptions];
static Options known[kMaxOptions];
/// The providers that failed before the program added them to any options. The next session gets them.
static Options early_failures;

static void clear_options(Options* options) {
  options->threads = 0;
  options->shares_threads = false;
  options->has_policy = false;
  options->request_count = 0;
}

static void copy_options(Options* to, const Options* from) {
  memcpy(to, from, offsetof(Options, requests) + ((size_t)from->request_count * sizeof(Request)));
}

static int position_of(Word handle) {
  for (int i = 0; i < kMaxOptions; ++i) {
    if (handles[i] == handle) return i;
  }
  return -1;
}

/// Needs the lock. If a program never releases its options, the oldest entries are reused.
static Options* options_of(Word handle) {
  static unsigned reused;
  int position = position_of(handle);
  if (position >= 0) return &known[position];
  position = position_of(0);
  if (position < 0) position = (int)(reused++ % kMaxOptions);
  handles[position] = handle;
  clear_options(&known[position]);
  return &known[position];
}

static void forget_options(Word handle) {
  lock();
  const int position = position_of(handle);
  if (position >= 0) handles[position] = 0;
  unlock();
}

/// A provider that is added again replaces its earlier attempt.
static void add_request(Options* options, const char* provider, const char* device, const char* error) {
  int i = 0;
  while (i < options->request_count && !is_same_text(options->requests[i].provider, provider)) ++i;
  if (i == kMaxRequests) return;
  Request* request = &options->requests[i];
  request->provider[0] = request->device[0] = request->error[0] = '\0';
  append_text(request->provider, sizeof(request->provider), provider);
  append_text(request->device, sizeof(request->device), device);
  append_text(request->error, sizeof(request->error), error);
  if (i == options->request_count) ++options->request_count;
}

void read_options(Word handle, Options* copy) {
  lock();
  clear_options(copy);
  Options* options = handle != 0 ? options_of(handle) : copy;
  const int own_count = options->request_count;
  for (int i = 0; i < early_failures.request_count; ++i) {
    const Request* failed = &early_failures.requests[i];
    bool was_added_later = false;
    for (int own = 0; own < own_count; ++own)
      was_added_later = was_added_later || is_same_text(options->requests[own].provider, failed->provider);
    if (!was_added_later) add_request(options, failed->provider, "", failed->error);
  }
  early_failures.request_count = 0;
  if (options != copy) copy_options(copy, options);
  unlock();
}

/// The placement is asked for here, because later several threads may be reading the options.
Word create_options(const Call* call) {
  const Word status = call_original(call);
  if (status != 0) return status;
  const Word handle = *(const Word*)call->arguments[0];
  forget_options(handle);
  const Word refusal = tells_placement(call->runtime) ? call_api(call->runtime, kAddSessionConfigEntry,
                                                                 handle, (Word)kPlacementKey, (Word) "1")
                                                      : 0;
  if (refusal != 0) call_api(call->runtime, kReleaseStatus, refusal, 0, 0);
  return status;
}

/// The runtime would log a warning if the program set the hook's entry again.
Word add_config_entry(const Call* call) {
  const char* key = (const char*)call->arguments[1];
  const char* value = (const char*)call->arguments[2];
  const bool is_already_set = tells_placement(call->runtime) && key != kPlacementKey && key != NULL &&
                              value != NULL && is_same_text(key, kPlacementKey) && is_same_text(value, "1");
  return is_already_set ? 0 : call_original(call);
}

Word clone_options(const Call* call) {
  const Word status = call_original(call);
  if (status != 0) return status;
  lock();
  const Options* from = options_of(call->arguments[0]);
  Options* to = options_of(*(const Word*)call->arguments[1]);
  if (to != from) copy_options(to, from);
  unlock();
  return status;
}

Word release_options(const Call* call) {
  forget_options(call->arguments[0]);
  return call_original(call);
}

Word set_threads(const Call* call) {
  lock();
  options_of(call->arguments[0])->threads = (int)call->arguments[1];
  unlock();
  return call_original(call);
}

Word share_threads(const Call* call) {
  lock();
  options_of(call->arguments[0])->shares_threads = true;
  unlock();
  return call_original(call);
}

Word select_by_policy(const Call* call) {
  lock();
  options_of(call->arguments[0])->has_policy = true;
  unlock();
  return call_original(call);
}

static const char* error_of(const Call* call, Word status) {
  if (status == 0) return "";
  // The exported functions can be called before the table is known.
  const bool has_table = call->runtime->api_length > kGetErrorMessage;
  const char* message =
      has_table ? (const char*)call_api(call->runtime, kGetErrorMessage, status, 0, 0) : NULL;
  return message != NULL && message[0] != '\0' ? message : "the runtime refused the provider";
}

Word prepare_provider(const Call* call) {
  const Word status = call_original(call);
  if (status == 0) return status;
  const char* error = error_of(call, status);
  lock();
  add_request(&early_failures, call->hook->provider, "", error);
  unlock();
  return status;
}

static Word append(const Call* call, const char* provider, const char* device) {
  const Word status = call_original(call);
  const char* error = error_of(call, status);
  if (provider == NULL) return status;
  lock();
  add_request(options_of(call->arguments[0]), provider, device, error);
  unlock();
  return status;
}

static Word append_numbered(const Call* call, int number) {
  char device[24] = "";
  if (number >= 0) append_number(device, sizeof(device), (Word)number);
  return append(call, call->hook->provider, device);
}

Word append_without_device(const Call* call) { return append(call, call->hook->provider, ""); }

Word append_with_number(const Call* call) { return append_numbered(call, (int)call->arguments[1]); }

Word append_with_device_type(const Call* call) {
  return append(call, call->hook->provider, (const char*)call->arguments[1]);
}

Word append_with_number_first(const Call* call) {
  const int* first = (const int*)call->arguments[1];
  return append_numbered(call, first != NULL ? *first : -1);
}

Word append_with_device_type_first(const Call* call) {
  const char* const* first = (const char* const*)call->arguments[1];
  return append(call, call->hook->provider, first != NULL ? *first : NULL);
}

/// The three arguments are the keys, the values and their number. No other option is kept.
static const char* device_in(const Word* arguments) {
  const char* const* keys = (const char* const*)arguments[0];
  const char* const* values = (const char* const*)arguments[1];
  const char* device = "";
  for (Word i = 0; keys != NULL && values != NULL && i < arguments[2]; ++i) {
    if (keys[i] != NULL && is_same_text(keys[i], "device_type")) return values[i];
    if (keys[i] != NULL && is_same_text(keys[i], "device_id")) device = values[i];
  }
  return device;
}

Word append_with_keys(const Call* call) {
  return append(call, call->hook->provider, device_in(&call->arguments[1]));
}

Word append_by_name(const Call* call) {
  return append(call, (const char*)call->arguments[1], device_in(&call->arguments[2]));
}

Word append_devices(const Call* call) {
  static const char* const kKinds[] = {"CPU", "GPU", "NPU"};
  const Runtime* runtime = call->runtime;
  const Word* devices = (const Word*)call->arguments[2];
  if (devices == NULL || call->arguments[3] == 0 || devices[0] == 0 ||
      runtime->api_length <= kGetHardwareDevice)
    return call_original(call);
  const Word hardware = call_api(runtime, kGetHardwareDevice, devices[0], 0, 0);
  const unsigned kind = (unsigned)call_api(runtime, kGetDeviceType, hardware, 0, 0);
  return append(call, (const char*)call_api(runtime, kGetDeviceProvider, devices[0], 0, 0),
                kind < 3 ? kKinds[kind] : "");
}

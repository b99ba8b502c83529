// Remembers what a program puts in each OrtSessionOptions, because the API cannot read it back.
#pragma once

#include "runtimes.h"

// Positions in OrtApi.
enum {
  kGetErrorMessage = 2,
  kReleaseStatus = 93,
  kAddSessionConfigEntry = 130,
  kGetDeviceType = 307,
  kGetDeviceProvider = 312,
  kGetHardwareDevice = 316,
  kGetAssignedSubgraphs = 407,
  kGetSubgraphProvider = 408,
  kGetSubgraphNodes = 409,
};

enum { kMaxRequests = 8 };

typedef struct {
  char provider[48];
  char device[32];
  /// Empty if the runtime accepted the provider.
  char error[1024];
} Request;

typedef struct {
  int threads;
  bool shares_threads;
  bool has_policy;
  int request_count;
  Request requests[kMaxRequests];
} Options;

/// Copies what is known about the options with which a session is being made.
void read_options(Word handle, Options* copy);

static inline bool tells_placement(const Runtime* runtime) { return runtime->api_length > kGetSubgraphNodes; }

// The handlers of the hooks.
Word create_options(const Call* call);
Word clone_options(const Call* call);
Word release_options(const Call* call);
Word add_config_entry(const Call* call);
Word set_threads(const Call* call);
Word share_threads(const Call* call);
Word select_by_policy(const Call* call);
/// For a call that makes or fills a provider's own options. A provider that cannot be loaded fails there.
Word prepare_provider(const Call* call);
// The calls that add a provider differ in how they name the device.
Word append_without_device(const Call* call);
Word append_with_number(const Call* call);
Word append_with_device_type(const Call* call);
/// These take a struct whose first member names the device.
Word append_with_number_first(const Call* call);
Word append_with_device_type_first(const Call* call);
Word append_with_keys(const Call* call);
Word append_by_name(const Call* call);
Word append_devices(const Call* call);

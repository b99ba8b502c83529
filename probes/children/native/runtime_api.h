// ONNX Runtime's C API, with no header. Its table of functions only ever grows, so each function keeps its
// slot.
#pragma once

#include <stdint.h>

#include "helper.h"

// Positions in OrtApi, from onnxruntime_c_api.h.
enum {
  kGetErrorMessage = 2,
  kCreateEnv = 3,
  kDisableTelemetryEvents = 6,
  kCreateSession = 7,
  kCreateSessionFromArray = 8,
  kRun = 9,
  kCreateSessionOptions = 10,
  kEnableProfiling = 14,
  kDisableMemPattern = 17,
  kSetSessionLogSeverityLevel = 22,
  kSetIntraOpNumThreads = 24,
  kGetOutputCount = 31,
  kGetOutputName = 37,
  kCreateRunOptions = 39,
  kSetRunLogSeverityLevel = 41,
  kCreateTensor = 48,
  kCreateTensorWithData = 49,
  kGetTensorData = 51,
  kFillStringTensor = 52,
  kGetStringDataLength = 53,
  kGetStringContent = 54,
  kGetElementType = 60,
  kGetDimensionsCount = 61,
  kGetDimensions = 62,
  kGetTensorTypeAndShape = 65,
  kGetValueType = 67,
  kCreateCpuMemoryInfo = 69,
  kGetAllocator = 78,
  kGetValue = 80,
  kGetValueCount = 81,
  kReleaseSession = 95,
  kReleaseValue = 96,
  kSessionEndProfiling = 110,
  kGetAvailableProviders = 125,
  kAddSessionConfigEntry = 130,
  kAppendExecutionProvider = 216,
  kGetTrainingApi = 219,
  kUpdateEnvLogLevel = 226,
  kGetBuildInfoString = 254,
  kGetAssignedSubgraphs = 407,
  kGetSubgraphProvider = 408,
  kGetSubgraphNodes = 409,
};

enum { kLogInfo = 1, kLogWarning = 2, kRoom = 4096 };

typedef void* Status;
typedef void (*Function)(void);

/// `load_runtime` sets the first three.
extern const Function* api;
extern uint32_t api_version;
extern void* env;
extern void* session;

#define CALL(slot, ...) ((Status (*)(__VA_ARGS__))api[slot])

/// Ends the step with the runtime's message, if the call failed.
bool ok(Status status);

/// Whether the request is for the CPU provider.
bool is_cpu(void);
/// Adds the request's provider, with its options, to a session's options.
bool choose_provider(void* options);
/// The profile goes to the request's scratch directory.
bool enable_profiling(void* options);

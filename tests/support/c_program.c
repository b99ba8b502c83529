// A program on ONNX Runtime's C API, for `ortvet run` to watch: c_program MODEL PROVIDER SESSIONS RUNS
//
// The model maps x, of 1 by 8 floats, to y. The provider is "CPU", "CUDA", or a name for
// SessionOptionsAppendExecutionProvider. With -DOPEN_LIBRARY, it opens the library that ORT_DYLIB_PATH names.
// It uses the API table by position, so it needs no header.
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

enum {
  kGetErrorMessage = 2,
  kCreateEnv = 3,
  kCreateSession = 7,
  kRun = 9,
  kCreateSessionOptions = 10,
  kSetIntraOpNumThreads = 24,
  kCreateTensorWithData = 49,
  kGetTensorData = 51,
  kCreateCpuMemoryInfo = 69,
  kReleaseSession = 95,
  kReleaseValue = 96,
  kReleaseSessionOptions = 100,
  kAppendCuda = 204,
  kCreateCudaOptions = 205,
  kAppendByName = 216,
};

typedef void (*Function)(void);
typedef struct {
  const Function* (*get_api)(uint32_t version);
  const char* (*version)(void);
} ApiBase;

static const Function* api;

#define CALL(position, ...) ((void* (*)(__VA_ARGS__))api[position])

#ifdef OPEN_LIBRARY
static const ApiBase* api_base(void) {
  void* library = dlopen(getenv("ORT_DYLIB_PATH"), RTLD_NOW);
  if (library == NULL) {
    puts(dlerror());
    exit(1);
  }
  return ((const ApiBase* (*)(void))dlsym(library, "OrtGetApiBase"))();
}
#else
const ApiBase* OrtGetApiBase(void);
static const ApiBase* api_base(void) { return OrtGetApiBase(); }
#endif

static void check(void* status) {
  if (status == NULL) return;
  puts(CALL(kGetErrorMessage, void*)(status));
  exit(1);
}

static long number(const char* text, long otherwise) {
  return text != NULL ? strtol(text, NULL, 10) : otherwise;
}

/// Like many programs, this one goes on without a provider that fails.
static const char* add_provider(void* options, const char* provider) {
  void* status = NULL;
  if (strcmp(provider, "CUDA") == 0) {
#ifdef EXPORTED_CUDA
    extern void* OrtSessionOptionsAppendExecutionProvider_CUDA(void*, int);
    status = OrtSessionOptionsAppendExecutionProvider_CUDA(options, 1);
#else
    void* own = NULL;
    status = CALL(kCreateCudaOptions, void**)(&own);
    if (status == NULL) status = CALL(kAppendCuda, void*, void*)(options, own);
#endif
  } else if (strcmp(provider, "CPU") != 0) {
    status = CALL(kAppendByName, void*, const char*, void*, void*, size_t)(options, provider, NULL, NULL, 0);
  }
  return status == NULL ? provider : "CPU";
}

static float run(void* session, void* input) {
  const char* input_name = "x";
  const char* output_name = "y";
  void* output = NULL;
  float* numbers = NULL;
  check(CALL(kRun, void*, void*, const char**, void**, size_t, const char**, size_t, void**)(
      session, NULL, &input_name, &input, 1, &output_name, 1, &output));
  check(CALL(kGetTensorData, void*, float**)(output, &numbers));
  const float first = numbers[0];
  CALL(kReleaseValue, void*)(output);
  return first;
}

static double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + ((double)now.tv_nsec / 1e9);
}

int main(int count, char** words) {
  if (count != 5) return 2;
  api = api_base()->get_api((uint32_t)number(getenv("API_VERSION"), 8));
  if (api == NULL) return 1;
  void* env = NULL;
  void* memory = NULL;
  void* input = NULL;
  float numbers[8] = {4321.5F};
  const int64_t shape[] = {1, 8};
  check(CALL(kCreateEnv, int, const char*, void**)(3, "test", &env));
  check(CALL(kCreateCpuMemoryInfo, int, int, void**)(0, 0, &memory));
  check(CALL(kCreateTensorWithData, void*, void*, size_t, const int64_t*, size_t, int, void**)(
      memory, numbers, sizeof(numbers), shape, 2, 1, &input));
  const long runs = number(words[4], 0);
  const char* used = "";
  float result = 0;
  double took = 0;
  for (long left = number(words[3], 0); left > 0; --left) {
    void* options = NULL;
    void* session = NULL;
    check(CALL(kCreateSessionOptions, void**)(&options));
    check(CALL(kSetIntraOpNumThreads, void*, int)(options, (int)number(getenv("THREADS"), 1)));
    used = add_provider(options, words[2]);
    void* status = CALL(kCreateSession, void*, const char*, void*, void**)(env, words[1], options, &session);
    check(status);
    CALL(kReleaseSessionOptions, void*)(options);
    const double start = seconds_now();
    for (long i = 0; i < runs; ++i) result = run(session, input);
    took += seconds_now() - start;
    CALL(kReleaseSession, void*)(session);
  }
  printf("%s %s %g\n", api_base()->version(), used, result);
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  if (getenv("PRINT_MEASUREMENTS") != NULL) printf("%.9f %ld\n", took, usage.ru_maxrss);
  return 0;
}

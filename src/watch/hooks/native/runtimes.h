// Puts the hook's handlers between a program and each ONNX Runtime library that it loads.
//
// The library's own symbol table is changed before anything is bound to it. That covers every way of linking,
// and dlsym, on every glibc. la_symbind would miss -fno-plt, and LD_PRELOAD would miss dlsym.
//
// The entries of the API table are then replaced in place. A copy would need the table's length, which the
// library does not tell. Only entries that the library's version has are read or changed.
#pragma once

#include "objects.h"

enum { kMaxHooks = 48, kMaxArguments = 8, kVersionSize = 32 };

/// Every function of the API takes at most 8 integers or pointers, and a callee ignores extra arguments.
typedef Word (*Function)(Word, Word, Word, Word, Word, Word, Word, Word);

typedef struct {
  /// Null if this entry is free.
  const struct link_map* object;
  char path[kPathSize];
  Layout layout;
  char version[kVersionSize];
  /// The API table, and the number of its entries that may be used.
  Word* api;
  int api_length;
  /// The functions that the hooks replaced.
  Function originals[kMaxHooks];
} Runtime;

typedef struct Hook Hook;

typedef struct {
  Runtime* runtime;
  const Hook* hook;
  Function original;
  Word arguments[kMaxArguments];
  Word return_address;
} Call;

struct Hook {
  /// The position in the API table, or 0 for an exported function.
  int position;
  Word (*handle)(const Call* call);
  const char* provider;
  const char* exported_name;
};

void watch_runtime(const struct link_map* object, const char* path);
void forget_runtime(const struct link_map* object);

static inline Word call_original(const Call* call) {
  const Word* own = call->arguments;
  return call->original(own[0], own[1], own[2], own[3], own[4], own[5], own[6], own[7]);
}

/// Calls an entry of the API table that the runtime is known to have.
static inline Word call_api(const Runtime* runtime, int position, Word first, Word second, Word third) {
  return ((Function)runtime->api[position])(first, second, third, 0, 0, 0, 0, 0);
}

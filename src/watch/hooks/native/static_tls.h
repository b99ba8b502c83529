// Keeps LD_AUDIT from stopping a program whose libraries have large thread-local variables, such as jemalloc.
//
// With any auditor, glibc fixes the size of static TLS before it loads the program's libraries. They must
// then fit in a small reserve, or the loader fails with "cannot allocate memory in static TLS block". So the
// hook starts the process again with a reserve that fits. None of the program's code has run by then. A large
// reserve for every process would be simpler, but it is taken from each thread's stack.
//
// Before glibc 2.32 the reserve cannot be changed, and the process is started again without the hook.
#pragma once

#include <link.h>

/// Call this for each library that is loaded at the start. It may not return.
void make_room_for_tls(const struct link_map* library);

// Reads and changes a shared object that the loader has mapped.
#pragma once

#include <link.h>

#include "system.h"

enum { kMaxSegments = 32 };

typedef struct {
  Word base;
  int count;
  ElfW(Phdr) segments[kMaxSegments];
} Layout;

/// The entry of a function that the object defines, or null.
ElfW(Sym) * find_function(const struct link_map* object, const char* name);

/// The program headers come from the file, because they need not be mapped.
bool read_layout(const struct link_map* object, const char* path, Layout* layout);

bool holds_data(const Layout* layout, Word address);
bool holds_code(const Layout* layout, Word address);

/// Changes one word in this process's copy of the object, even in a read-only page. After relocation, the
/// loader has made more pages read-only.
bool replace_word(const Layout* layout, bool is_relocated, Word* address, Word value);

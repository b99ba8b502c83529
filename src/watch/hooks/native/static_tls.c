#include "static_tls.h"

#include "objects.h"
#include "process.h"

// The reserve is about 1,600 bytes in all, and the tunable sets a part of it.
enum { kDefaultTunable = 512, kSafeInFixedReserve = 1024, kSpareBytes = 1024 };

static const char kTunable[] = "glibc.rtld.optional_static_tls=";

static Word parse_number(const char* text) {
  const char* hexadecimal = after_start(text, "0x");
  Word number = 0;
  for (text = hexadecimal != NULL ? hexadecimal : text; *text != '\0' && *text != ':'; ++text)
    number =
        (number * (hexadecimal != NULL ? 16 : 10)) + (Word)(*text <= '9' ? *text - '0' : (*text % 32) + 9);
  return number;
}

/// The last setting counts.
static Word tunable_in(const char* tunables) {
  Word value = kDefaultTunable;
  for (; *tunables != '\0'; ++tunables) {
    if (after_start(tunables, kTunable) != NULL) value = parse_number(after_start(tunables, kTunable));
  }
  return value;
}

static Word tls_size_of(const struct link_map* library) {
  Layout layout;
  if (!read_layout(library, library->l_name, &layout)) return 0;
  for (int i = 0; i < layout.count; ++i) {
    if (layout.segments[i].p_type == PT_TLS) return layout.segments[i].p_memsz + layout.segments[i].p_align;
  }
  return 0;
}

static bool demands_static_tls(const struct link_map* library) {
  for (const ElfW(Dyn)* entry = library->l_ld; entry != NULL && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_FLAGS) return (entry->d_un.d_val & DF_STATIC_TLS) != 0;
  }
  return false;
}

void make_room_for_tls(const struct link_map* library) {
  static Word total;
  static Word demanded;
  static bool is_reserve_fixed;
  if (is_same_text(file_name(library->l_name), "libc.so.6")) {
    // This function came in the same release as the tunable.
    is_reserve_fixed = find_function(library, "__libc_early_init") == NULL;
  } else {
    // The program itself can demand static TLS for any library, so all of them count.
    const Word size = tls_size_of(library);
    total += size;
    if (demands_static_tls(library)) demanded += size;
  }
  if (is_reserve_fixed) {
    if (demanded > kSafeInFixedReserve) start_again("LD_AUDIT=", NULL);
    return;
  }
  const char* tunables = variable("GLIBC_TUNABLES=");
  if (total <= tunable_in(tunables)) return;
  char entry[kPathSize] = "GLIBC_TUNABLES=";
  append_text(entry, sizeof(entry), tunables);
  append_text(entry, sizeof(entry), tunables[0] != '\0' ? ":" : "");
  append_text(entry, sizeof(entry), kTunable);
  append_number(entry, sizeof(entry), tunable_in(tunables) + total + kSpareBytes);
  // If the entry was cut off, starting again would never end.
  if (total <= tunable_in(entry)) start_again("GLIBC_TUNABLES=", entry);
}

#include "objects.h"

#include <fcntl.h>
#include <sys/mman.h>

#include "process.h"

static const void* dynamic_table(const struct link_map* object, long tag) {
  for (const ElfW(Dyn)* entry = object->l_ld; entry != NULL && entry->d_tag != DT_NULL; ++entry) {
    // The loader has added the base address, unless the section is read-only.
    const Word address = entry->d_un.d_ptr;
    if (entry->d_tag == tag)
      return (const void*)(address < object->l_addr ? address + object->l_addr : address);
  }
  return NULL;
}

/// The remainder of a division, for which ARMv7 would need a function from the compiler's library.
static uint32_t remainder_of(uint32_t number, uint32_t divisor) {
  for (unsigned shift = 32; shift-- > 0;) {
    if ((number >> shift) >= divisor) number -= divisor << shift;
  }
  return number;
}

static bool is_function_named(const ElfW(Sym) * symbol, const char* names, const char* name) {
  return symbol->st_shndx != SHN_UNDEF && ELF32_ST_TYPE(symbol->st_info) == STT_FUNC &&
         is_same_text(names + symbol->st_name, name);
}

ElfW(Sym) * find_function(const struct link_map* object, const char* name) {
  ElfW(Sym)* symbols = (ElfW(Sym)*)dynamic_table(object, DT_SYMTAB);
  const char* names = dynamic_table(object, DT_STRTAB);
  const uint32_t* table = dynamic_table(object, DT_GNU_HASH);
  if (symbols == NULL || names == NULL) return NULL;
  if (table == NULL) {
    // The older table gives the number of symbols.
    table = dynamic_table(object, DT_HASH);
    for (uint32_t i = 0; table != NULL && i < table[1]; ++i) {
      if (is_function_named(&symbols[i], names, name)) return &symbols[i];
    }
    return NULL;
  }
  const uint32_t bucket_count = table[0];
  const uint32_t first_symbol = table[1];
  const uint32_t* buckets = (const uint32_t*)((const Word*)(table + 4) + table[2]);
  uint32_t hash = 5381;
  for (const char* letter = name; *letter != '\0'; ++letter) hash = (hash * 33) + (unsigned char)*letter;
  uint32_t i = bucket_count == 0 ? 0 : buckets[remainder_of(hash, bucket_count)];
  for (bool is_last = i == 0 || i < first_symbol; !is_last; ++i) {
    if (is_function_named(&symbols[i], names, name)) return &symbols[i];
    is_last = buckets[bucket_count + i - first_symbol] & 1U;
  }
  return NULL;
}

bool read_layout(const struct link_map* object, const char* path, Layout* layout) {
  const long file = open_path(path, O_RDONLY);
  if (file < 0) return false;
  ElfW(Ehdr) header = {0};
  SYSTEM_CALL(read, (Word)file, (Word)&header, sizeof(header));
  const size_t size = header.e_phnum * sizeof(ElfW(Phdr));
  const bool is_read = size <= sizeof(layout->segments) &&
                       SYSTEM_CALL(lseek, (Word)file, header.e_phoff, 0) >= 0 &&
                       SYSTEM_CALL(read, (Word)file, (Word)layout->segments, size) == (long)size;
  SYSTEM_CALL(close, (Word)file);
  layout->base = object->l_addr;
  layout->count = is_read ? header.e_phnum : 0;
  // The file could have been replaced since the loader read it.
  for (int i = 0; i < layout->count; ++i) {
    const ElfW(Phdr)* segment = &layout->segments[i];
    if (segment->p_type == PT_DYNAMIC) return layout->base + segment->p_vaddr == (Word)object->l_ld;
  }
  return false;
}

static const ElfW(Phdr) * segment_at(const Layout* layout, Word address) {
  for (int i = 0; i < layout->count; ++i) {
    const ElfW(Phdr)* segment = &layout->segments[i];
    if (segment->p_type == PT_LOAD && address - layout->base - segment->p_vaddr < segment->p_memsz)
      return segment;
  }
  return NULL;
}

bool holds_data(const Layout* layout, Word address) { return segment_at(layout, address) != NULL; }

bool holds_code(const Layout* layout, Word address) {
  const ElfW(Phdr)* segment = segment_at(layout, address);
  return segment != NULL && (segment->p_flags & PF_X) != 0;
}

static Word page_of(Word address) { return address & ~(page_size - 1); }

static bool is_protected_after_relocation(const Layout* layout, Word address) {
  for (int i = 0; i < layout->count; ++i) {
    const ElfW(Phdr)* segment = &layout->segments[i];
    const Word start = layout->base + segment->p_vaddr;
    if (segment->p_type == PT_GNU_RELRO)
      return address >= page_of(start) && address < page_of(start + segment->p_memsz);
  }
  return false;
}

bool replace_word(const Layout* layout, bool is_relocated, Word* address, Word value) {
  const ElfW(Phdr)* segment = segment_at(layout, (Word)address);
  if (segment == NULL || page_size == 0) return false;
  const bool is_writable = (segment->p_flags & PF_W) != 0 &&
                           !(is_relocated && is_protected_after_relocation(layout, (Word)address));
  // Code stays executable throughout, because SELinux may refuse to make a changed page executable again.
  const Word protection = PROT_READ | ((segment->p_flags & PF_X) != 0 ? PROT_EXEC : 0);
  const Word page = page_of((Word)address);
  if (!is_writable && SYSTEM_CALL(mprotect, page, page_size, protection | PROT_WRITE) != 0) return false;
  *(volatile Word*)address = value;
  if (!is_writable) SYSTEM_CALL(mprotect, page, page_size, protection);
  return true;
}

#include "records.h"

#include <fcntl.h>
#include <sys/resource.h>

#include "process.h"

enum { kMaxRecords = 8192, kFileSizeNeeded = 64 * 1024 * 1024 };

Counters* counters;

static char folder[kPathSize];
static char records_path[kPathSize];
static _Atomic uint64_t written[kMaxRecords];

bool is_watched(void) {
  // The first call comes before the program runs, which may overwrite its variables.
  static bool is_read;
  if (!is_read) append_text(folder, sizeof(folder), variable("ORTVET_RUN_RECORDS="));
  is_read = true;
  return folder[0] != '\0';
}

/// A write past the limit would kill the program with SIGXFSZ.
static bool has_file_size_limit(void) {
  uint64_t limits[2] = {UINT64_MAX, UINT64_MAX};
  SYSTEM_CALL(prlimit64, 0, RLIMIT_FSIZE, 0, (Word)limits);
  return limits[0] < kFileSizeNeeded;
}

static Counters* map_counters(const char* path) {
  // Real bytes are written, because a hole in a mapped file causes SIGBUS when the disk is full.
  static char zeros[sizeof(Counters)];
  const long file = open_path(path, O_RDWR | O_CREAT | O_EXCL);
  if (file < 0) return NULL;
  const bool is_whole = SYSTEM_CALL(write, (Word)file, (Word)zeros, sizeof(zeros)) == (long)sizeof(zeros);
  Counters* mapped = is_whole ? map_shared(file, sizeof(Counters)) : NULL;
  SYSTEM_CALL(close, (Word)file);
  return mapped;
}

/// `names` has a colon before and after each name.
static bool is_named_in(const char* names, const char* entry) {
  char name[64] = ":";
  size_t length = 1;
  while (*entry != '=' && *entry != '\0' && length + 2 < sizeof(name)) name[length++] = *entry++;
  name[length] = ':';
  return contains_text(names, name);
}

static void record_process(void) {
  Record record;
  begin_record(&record, "process");
  put_text(&record, "program=", program_path());
  put_path(&record, "directory=", ".");
  const char* names = variable("ORTVET_RUN_VARIABLES=");
  for (char** entry = variables; *entry != NULL; ++entry) {
    if (is_named_in(names, *entry)) put_text(&record, "variable=", *entry);
  }
  write_record(&record);
}

void start_recording(void) {
  if (records_path[0] != '\0' || has_file_size_limit()) return;
  char path[kPathSize] = "";
  append_text(path, sizeof(path), folder);
  append_text(path, sizeof(path), "/native-");
  append_number(path, sizeof(path), (Word)process_id());
  // A process keeps its id when it starts another program. It is too early to call the program's own clock.
  long now[2] = {0, 0};
  SYSTEM_CALL(clock_gettime, 0, (Word)now);
  append_text(path, sizeof(path), "-");
  append_number(path, sizeof(path), (Word)now[1]);
  append_text(records_path, sizeof(records_path), path);
  append_text(records_path, sizeof(records_path), ".records");
  append_text(path, sizeof(path), ".counters");
  counters = map_counters(path);
  if (counters != NULL) record_process();
}

static void add_piece(Record* record, const char* bytes, size_t size) {
  record->pieces[record->count++] = (struct iovec){(void*)bytes, size};
}

void begin_record(Record* record, const char* kind) {
  record->count = 0;
  record->number_count = 0;
  add_piece(record, kind, text_length(kind) + 1);
  put_number(record, "pid=", (Word)process_id());
}

void put_text(Record* record, const char* name, const char* value) {
  if (value == NULL || record->count + 3 > kMaxPieces) return;
  add_piece(record, name, text_length(name));
  add_piece(record, value, text_length(value) + 1);
}

void put_number(Record* record, const char* name, Word value) {
  if (record->number_count == kMaxNumbers) return;
  char* digits = record->numbers[record->number_count++];
  digits[0] = '\0';
  append_number(digits, sizeof(record->numbers[0]), value);
  put_text(record, name, digits);
}

void put_path(Record* record, const char* name, const char* path) {
  put_text(record, name, path);
  if (path != NULL && path[0] != '/' && SYSTEM_CALL(getcwd, (Word)record->cwd, sizeof(record->cwd)) > 0)
    put_text(record, "cwd=", record->cwd);
}

uint64_t hash_of(const Record* record) {
  // FNV-1a.
  uint64_t hash = 0xcbf29ce484222325;
  for (int i = 0; i < record->count; ++i) {
    const unsigned char* bytes = record->pieces[i].iov_base;
    for (size_t at = 0; at < record->pieces[i].iov_len; ++at) hash = (hash ^ bytes[at]) * 0x100000001b3;
  }
  return hash | 1U;
}

static bool is_new(uint64_t hash) {
  for (Word i = 0; i < kMaxRecords; ++i) {
    uint64_t found = 0;
    if (atomic_compare_exchange_strong(&written[((Word)(hash >> 32U) + i) % kMaxRecords], &found, hash))
      return true;
    if (found == hash) break;
  }
  return false;
}

void write_record(Record* record) {
  if (counters == NULL || !is_new(hash_of(record)) || has_file_size_limit()) return;
  add_piece(record, "", 1);
  const long file = open_path(records_path, O_WRONLY | O_CREAT | O_APPEND);
  if (file < 0) return;
  SYSTEM_CALL(writev, (Word)file, (Word)record->pieces, (Word)record->count);
  SYSTEM_CALL(close, (Word)file);
}

void write_fields(const char* fields, size_t size) {
  Record record;
  record.count = 0;
  add_piece(&record, fields, size);
  write_record(&record);
}

// Writes what the hook sees into the directory that ortvet names. src/watch/records.h describes the files.
//
// No file stays open, and a failure only loses a record.
#pragma once

#include <stdatomic.h>
#include <sys/uio.h>

#include "system.h"

enum { kSlots = 512, kSearchSize = 16384, kMaxPieces = 96, kMaxNumbers = 12 };

/// The counters of all sessions that have the same record.
typedef struct {
  _Atomic uint64_t key;
  _Atomic int64_t created;
  _Atomic int64_t released;
  _Atomic int64_t replaced;
  _Atomic int64_t load_ns;
  _Atomic int64_t runs;
  _Atomic int64_t run_ns;
  _Atomic int64_t failed_runs;
} Slot;

/// The mapped file. It is complete at every moment, so a crash loses nothing.
typedef struct {
  Slot slots[kSlots];
  char search[kSearchSize];
} Counters;

/// It points to its texts, which must last until it is written.
typedef struct {
  int count;
  struct iovec pieces[kMaxPieces];
  int number_count;
  char numbers[kMaxNumbers][24];
  char cwd[kPathSize];
} Record;

/// Null until `start_recording` has succeeded.
extern Counters* counters;

/// Whether ortvet started this process, directly or not.
bool is_watched(void);

/// Makes this process's files, once. Most processes never use ONNX Runtime, and get no files.
void start_recording(void);

void begin_record(Record* record, const char* kind);
/// `name` ends with "=". A null value adds nothing.
void put_text(Record* record, const char* name, const char* value);
void put_number(Record* record, const char* name, Word value);
/// Also adds the working directory, if the path is relative.
void put_path(Record* record, const char* name, const char* path);
/// Never 0.
uint64_t hash_of(const Record* record);
/// A record that this process has written before is dropped.
void write_record(Record* record);
/// Writes fields that are already in the file's form.
void write_fields(const char* fields, size_t size);

#include "sessions.h"

#include "options.h"
#include "records.h"

enum { kBuckets = 4096, kBucketSize = 16 };

/// The slot of each live session. A run reads this without a lock.
static struct {
  _Atomic Word handles[kBucketSize];
  uint16_t slots[kBucketSize];
} buckets[kBuckets];

static Word bucket_of(Word handle) {
  return (uint32_t)((uint32_t)(handle >> 4U) * 2654435761U) / (UINT32_MAX / kBuckets + 1);
}

/// Slot 0 counts for the sessions that are not known.
static Slot* slot_of(Word handle, bool forget) {
  const Word bucket = bucket_of(handle);
  for (int i = 0; i < kBucketSize && handle != 0; ++i) {
    if (buckets[bucket].handles[i] != handle) continue;
    Slot* slot = &counters->slots[buckets[bucket].slots[i]];
    if (forget) buckets[bucket].handles[i] = 0;
    return slot;
  }
  return &counters->slots[0];
}

static void remember_session(Word handle, int slot) {
  const Word bucket = bucket_of(handle);
  for (int i = 0; i < kBucketSize; ++i) {
    Word found = 0;
    if (!atomic_compare_exchange_strong(&buckets[bucket].handles[i], &found, handle) && found != handle)
      continue;
    buckets[bucket].slots[i] = (uint16_t)slot;
    return;
  }
}

/// The slot for sessions with this record, or 0 if all are taken. A forked child shares the slots.
static int claim_slot(uint64_t key, bool* is_new) {
  for (int slot = 1; slot < kSlots; ++slot) {
    uint64_t found = 0;
    *is_new = atomic_compare_exchange_strong(&counters->slots[slot].key, &found, key);
    if (*is_new || found == key) return slot;
  }
  return 0;
}

static bool succeeds(const Runtime* runtime, int position, Word first, const void* second,
                     const void* third) {
  const Word status = call_api(runtime, position, first, (Word)second, (Word)third);
  if (status != 0) call_api(runtime, kReleaseStatus, status, 0, 0);
  return status == 0;
}

static void put_placement(Record* record, const Runtime* runtime, Word session) {
  const Word* subgraphs = NULL;
  size_t subgraph_count = 0;
  if (!tells_placement(runtime) ||
      !succeeds(runtime, kGetAssignedSubgraphs, session, &subgraphs, &subgraph_count))
    return;
  const char* providers[kMaxRequests] = {0};
  size_t totals[kMaxRequests] = {0};
  for (size_t i = 0; i < subgraph_count; ++i) {
    const char* provider = NULL;
    const Word* nodes = NULL;
    size_t node_count = 0;
    if (!succeeds(runtime, kGetSubgraphProvider, subgraphs[i], &provider, NULL) ||
        !succeeds(runtime, kGetSubgraphNodes, subgraphs[i], &nodes, &node_count))
      return;
    int at = 0;
    while (at < kMaxRequests && providers[at] != NULL && !is_same_text(providers[at], provider)) ++at;
    if (at == kMaxRequests) return;
    providers[at] = provider;
    totals[at] += node_count;
  }
  for (int at = 0; at < kMaxRequests && providers[at] != NULL; ++at) {
    put_text(record, "placed_on=", providers[at]);
    put_number(record, "nodes=", totals[at]);
  }
}

/// Not inlined, so that its large variables are not on the stack while the runtime loads the model.
__attribute__((noinline)) static int record_session(const Call* call, bool is_file, Word status,
                                                    Word session) {
  Options options;
  read_options(call->arguments[is_file ? 2 : 3], &options);
  Record record;
  begin_record(&record, "session");
  put_text(&record, "runtime=", call->runtime->path);
  if (is_file) put_path(&record, "model=", (const char*)call->arguments[1]);
  if (!is_file) put_number(&record, "model_bytes=", call->arguments[2]);
  put_number(&record, "address=", call->return_address);
  if (options.threads > 0) put_number(&record, "threads=", (Word)options.threads);
  put_number(&record, "cores=", (Word)allowed_cores());
  if (options.shares_threads) put_text(&record, "shares_threads=", "1");
  if (options.has_policy) put_text(&record, "policy=", "1");
  for (int i = 0; i < options.request_count; ++i) {
    put_text(&record, "requested=", options.requests[i].provider);
    put_text(&record, "device=", options.requests[i].device);
    put_text(&record, "refusal=", options.requests[i].error);
  }
  if (status != 0)
    put_text(&record, "error=", (const char*)call_api(call->runtime, kGetErrorMessage, status, 0, 0));
  bool is_new = false;
  const int slot = claim_slot(hash_of(&record), &is_new);
  if (!is_new) return slot;
  put_number(&record, "slot=", (Word)slot);
  if (status == 0) put_placement(&record, call->runtime, session);
  write_record(&record);
  return slot;
}

static Word create(const Call* call, bool is_file, int result_argument) {
  const int64_t start = nanoseconds_now();
  const Word status = call_original(call);
  const int64_t took = nanoseconds_now() - start;
  const Word session = status == 0 ? *(const Word*)call->arguments[result_argument] : 0;
  const int number = record_session(call, is_file, status, session);
  if (status == 0) remember_session(session, number);
  Slot* slot = &counters->slots[number];
  slot->created += 1;
  slot->load_ns += took;
  if (slot->released > slot->replaced) slot->replaced += 1;
  return status;
}

Word create_from_file(const Call* call) { return create(call, true, 3); }
Word create_from_bytes(const Call* call) { return create(call, false, 4); }
Word create_from_file_with_weights(const Call* call) { return create(call, true, 4); }
Word create_from_bytes_with_weights(const Call* call) { return create(call, false, 5); }

Word run_session(const Call* call) {
  Slot* slot = slot_of(call->arguments[0], false);
  const int64_t start = nanoseconds_now();
  const Word status = call_original(call);
  slot->run_ns += nanoseconds_now() - start;
  slot->runs += 1;
  if (status != 0) slot->failed_runs += 1;
  return status;
}

Word release_session(const Call* call) {
  slot_of(call->arguments[0], true)->released += 1;
  return call_original(call);
}

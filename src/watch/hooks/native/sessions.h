// The handlers that record each session, and count and time its runs. They never look at a tensor.
#pragma once

#include "runtimes.h"

Word create_from_file(const Call* call);
Word create_from_bytes(const Call* call);
Word create_from_file_with_weights(const Call* call);
Word create_from_bytes_with_weights(const Call* call);
Word run_session(const Call* call);
Word release_session(const Call* call);

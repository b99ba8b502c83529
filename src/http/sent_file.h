// A dependency file as the body of a request, which `file=NAME` announces.
#pragma once

#include "app/install.h"
#include "http/message.h"

namespace ortvet {

inline constexpr std::int64_t kMaxSentFileSize = 8 * kMiB;

/// For a route that usually streams its body. `name` is what messages call the body.
Result<std::string> receive_whole_body(const Request& request, const std::string& name);

/// Empty if the request has no `file`.
Result<std::optional<SentFile>> receive_sent_file(const Request& request);

}  // namespace ortvet

// Posts JSON with libcurl. Each post uses a new connection, because an open connection costs a hub a thread.
// The TLS session is kept, so that the next handshake is cheaper.
#pragma once

#include <chrono>
#include <memory>
#include <stop_token>

#include "core/result.h"
#include "core/strings.h"

namespace ortvet {

struct HttpReply {
  int status = 0;
  std::string body;
  std::chrono::seconds retry_after{0};
};

struct UrlParts {
  std::string scheme;
  std::string host;

  /// The parts are empty if the text is not a URL. Fails only if libcurl is missing.
  static Result<UrlParts> of(const std::string& url);
  bool is_http_or_https() const { return is_in(scheme, {"http", "https"}) && !host.empty(); }
  bool is_on_loopback() const;
};

/// Only one thread at a time may use a client and its copies. It follows no redirect.
class HttpClient {
 public:
  /// With `ca_file`, only the authorities in that file are trusted.
  static Result<HttpClient> make(const UrlParts& server, const std::string& ca_file);

  /// An error means that no answer came. Its code is EACCES if the certificate is not trusted.
  Result<HttpReply> post(const std::string& url, const Strings& headers, const std::string& body,
                         const std::stop_token& stop) const;

 private:
  std::shared_ptr<void> handle_;
  std::string ca_file_;
  bool bypasses_proxies_ = false;
};

}  // namespace ortvet

#pragma once

#include "net/http_client.h"

namespace ortvet {

struct HubAccess {
  std::string url;
  std::string ca_file;
  bool allow_http = false;
};

class HubClient {
 public:
  /// Refuses a URL over which a credential could be read on the way.
  static Result<HubClient> make(const HubAccess& access);

  /// The hub's URL, without a trailing slash.
  const std::string& url() const { return url_; }

  /// An error means that no answer came.
  Result<HttpReply> post(const std::string& route, const std::string& token, const std::string& body,
                         const std::stop_token& stop) const;

 private:
  std::string url_;
  HttpClient http_;
  bool has_ca_file_ = false;
};

}  // namespace ortvet

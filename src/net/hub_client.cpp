#include "net/hub_client.h"

#include <cerrno>

namespace ortvet {

Result<HubClient> HubClient::make(const HubAccess& access) {
  const auto parts = UrlParts::of(access.url);
  ORTVET_TRY(parts);
  HubClient client;
  // The stored credential is found by this spelling, so it is not libcurl's normalised one.
  client.url_ = parts->scheme + "://" + std::string(trim(text_after(access.url, "://", ""), "/"));
  if (!parts->is_http_or_https() || client.url_.find_first_of("@?#\\ ") != std::string::npos)
    return fail("--hub must be a URL such as https://hub.example:8742, with no user, query or fragment");
  if (parts->scheme == "http" && !parts->is_on_loopback() && !access.allow_http)
    return fail(
        "the credential would cross the network in the clear; use an https:// URL, or else give "
        "--allow-http");
  auto http = HttpClient::make(*parts, access.ca_file);
  ORTVET_TRY(http);
  client.http_ = *std::move(http);
  client.has_ca_file_ = !access.ca_file.empty();
  return client;
}

Result<HttpReply> HubClient::post(const std::string& route, const std::string& token, const std::string& body,
                                  const std::stop_token& stop) const {
  auto reply = http_.post(url_ + route, {"Authorization: Bearer " + token}, body, stop);
  if (reply || reply.error().code != EACCES || has_ca_file_) return reply;
  return fail("{}; for a certificate from a private authority, give --ca-file", reply.error().message);
}

}  // namespace ortvet

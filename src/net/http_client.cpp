#include "net/http_client.h"

#include <cerrno>

#include "core/strings.h"
#include "core/version.h"
#include "net/address.h"
#include "platform/files.h"
#include "platform/shared_library.h"
#include "platform/variables.h"
// Included last, because on Windows this header defines macros such as `near`.
#include <curl/curl.h>

// In C++ these only check their number of arguments.
#undef curl_easy_setopt
#undef curl_easy_getinfo

namespace ortvet {
namespace {

constexpr long kConnectSeconds = 15;
/// A large snapshot may take long on a slow link, so only a stall ends a call.
constexpr long kStalledSeconds = 30;
constexpr std::size_t kMaxReply = 65536;

struct Libcurl {
#ifdef CURL_STATICLIB
  static constexpr bool kBuiltIn = true;
  BuiltInLibrary library;
#undef ORTVET_IMPORT
#define ORTVET_IMPORT(name) decltype(&::name) const name = &::name
#else
  static constexpr bool kBuiltIn = false;
  SharedLibrary library{{"libcurl.so.4", "libcurl-gnutls.so.4", "libcurl.4.dylib"}};
#endif
  ORTVET_IMPORT(curl_global_init);
  ORTVET_IMPORT(curl_easy_init);
  ORTVET_IMPORT(curl_easy_setopt);
  ORTVET_IMPORT(curl_easy_perform);
  ORTVET_IMPORT(curl_easy_getinfo);
  ORTVET_IMPORT(curl_easy_strerror);
  ORTVET_IMPORT(curl_easy_reset);
  ORTVET_IMPORT(curl_easy_cleanup);
  ORTVET_IMPORT(curl_slist_append);
  ORTVET_IMPORT(curl_slist_free_all);
  ORTVET_IMPORT(curl_url);
  ORTVET_IMPORT(curl_url_set);
  ORTVET_IMPORT(curl_url_get);
  ORTVET_IMPORT(curl_url_cleanup);
  ORTVET_IMPORT(curl_free);
};

const Libcurl& curl() {
  static const Libcurl kLibcurl;
  return kLibcurl;
}

/// Empty if libcurl cannot parse the URL, or if the URL has no such part.
std::string url_part(const std::string& url, CURLUPart part) {
  const std::unique_ptr<CURLU, void (*)(CURLU*)> parsed(curl().curl_url(), curl().curl_url_cleanup);
  char* text = nullptr;
  if (curl().curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK ||
      curl().curl_url_get(parsed.get(), part, &text, 0) != CURLUE_OK)
    return {};
  return std::unique_ptr<char, void (*)(void*)>(text, curl().curl_free).get();
}

/// A libcurl of the system's knows where its authorities are. Ours must try each distribution's place.
std::string system_authorities() {
  const Variables variables = process_variables();
  for (const std::string& path :
       Strings{variable(variables, "SSL_CERT_FILE"), "/etc/ssl/certs/ca-certificates.crt",
               "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if ((!kWindows || is_windows_path(path)) && is_file(path)) return path;
  }
  return {};
}

std::size_t gather_reply(const char* data, std::size_t /*one*/, std::size_t size, void* body) {
  std::string& text = *static_cast<std::string*>(body);
  text.append(data, std::min(size, kMaxReply - text.size()));
  return size;
}

int is_stopped(void* stop, curl_off_t /*unused*/, curl_off_t /*unused*/, curl_off_t /*unused*/,
               curl_off_t /*unused*/) {
  return static_cast<const std::stop_token*>(stop)->stop_requested() ? 1 : 0;
}

}  // namespace

Result<UrlParts> UrlParts::of(const std::string& url) {
  if (const auto& loaded = curl().library.state(); !loaded)
    return fail("{}; on Debian, install libcurl4", loaded.error().message);
  if (curl().curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK) return fail("libcurl cannot start");
  // libcurl reads "https:///hub" and "https:/hub" as the host "hub". An empty shell variable makes such a
  // URL.
  if (!contains(url, "://") || contains(url, ":///")) return UrlParts{};
  return UrlParts{url_part(url, CURLUPART_SCHEME), url_part(url, CURLUPART_HOST)};
}

bool UrlParts::is_on_loopback() const { return is_loopback(trim(host, "[]")); }

Result<HttpClient> HttpClient::make(const UrlParts& server, const std::string& ca_file) {
  if (!ca_file.empty()) ORTVET_TRY(read_head(ca_file));
  HttpClient client;
  client.handle_ = {curl().curl_easy_init(), curl().curl_easy_cleanup};
  if (client.handle_ == nullptr) return fail("libcurl cannot start");
  client.ca_file_ = path_for_libraries(ca_file);
  // A proxy would read the credential, and would reach its own loopback.
  client.bypasses_proxies_ = server.scheme == "http" && server.is_on_loopback();
  return client;
}

Result<HttpReply> HttpClient::post(const std::string& url, const Strings& headers, const std::string& body,
                                   const std::stop_token& stop) const {
  const Libcurl& api = curl();
  const std::unique_ptr<curl_slist, void (*)(curl_slist*)> header_list(
      api.curl_slist_append(nullptr, "Content-Type: application/json"), api.curl_slist_free_all);
  api.curl_slist_append(header_list.get(), "Connection: close");
  for (const std::string& header : headers) api.curl_slist_append(header_list.get(), header.c_str());
  HttpReply reply;
  std::array<char, CURL_ERROR_SIZE> message{};
  // The options point to this function's variables. A reset keeps the TLS session.
  const std::unique_ptr<CURL, void (*)(CURL*)> call(handle_.get(), api.curl_easy_reset);
  const auto set = [&](CURLoption option, auto value) { api.curl_easy_setopt(call.get(), option, value); };
  set(CURLOPT_URL, url.c_str());
  set(CURLOPT_USERAGENT, fmt::format("ortvet/{}", product_version()).c_str());
  set(CURLOPT_HTTPHEADER, header_list.get());
  set(CURLOPT_POSTFIELDS, body.c_str());
  set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_FORBID_REUSE, 1L);
  set(CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
  set(CURLOPT_LOW_SPEED_LIMIT, 1L);
  set(CURLOPT_LOW_SPEED_TIME, kStalledSeconds);
  set(CURLOPT_ERRORBUFFER, message.data());
  set(CURLOPT_WRITEFUNCTION, gather_reply);
  set(CURLOPT_WRITEDATA, &reply.body);
  set(CURLOPT_NOPROGRESS, 0L);
  set(CURLOPT_XFERINFOFUNCTION, is_stopped);
  set(CURLOPT_XFERINFODATA, &stop);
  if (bypasses_proxies_) set(CURLOPT_NOPROXY, "*");
  if (!ca_file_.empty()) {
    set(CURLOPT_CAINFO, ca_file_.c_str());
    set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
  } else if (Libcurl::kBuiltIn) {
    if (const std::string bundle = system_authorities(); !bundle.empty()) set(CURLOPT_CAINFO, bundle.c_str());
    if (kWindows) set(CURLOPT_SSL_OPTIONS, long{CURLSSLOPT_NATIVE_CA});
  }
  if (const CURLcode code = api.curl_easy_perform(call.get()); code != CURLE_OK) {
    return Error{message.front() != '\0' ? message.data() : api.curl_easy_strerror(code),
                 code == CURLE_PEER_FAILED_VERIFICATION ? EACCES : 0};
  }
  long status = 0;
  curl_off_t retry_after = 0;
  api.curl_easy_getinfo(call.get(), CURLINFO_RESPONSE_CODE, &status);
  api.curl_easy_getinfo(call.get(), CURLINFO_RETRY_AFTER, &retry_after);
  reply.status = static_cast<int>(status);
  reply.retry_after = std::chrono::seconds(std::max<curl_off_t>(retry_after, 0));
  return reply;
}

}  // namespace ortvet

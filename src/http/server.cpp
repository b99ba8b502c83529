#include "http/server.h"

// The library's default of 5 refuses connections in any burst.
#define CPPHTTPLIB_LISTEN_BACKLOG 1024
#define CPPHTTPLIB_OPENSSL_SUPPORT
// A snapshot then comes in one read or two.
#define CPPHTTPLIB_RECV_BUFSIZ size_t{65536}
#include <httplib.h>
#include <spdlog/spdlog.h>

#include "http/workers.h"
#include "platform/clock.h"
#include "platform/files.h"

namespace ortvet {
namespace {

// A thread serves one connection, so idle clients need many threads and short time-outs.

// In a 32-bit process, their stacks would fill the address space.
constexpr std::size_t kMostThreads = sizeof(void*) < 8 ? 128 : 512;
// More are closed at once, which of the usual 1024 descriptors leaves enough for scans.
constexpr std::size_t kMostWaiting = 320;
constexpr time_t kKeepAliveSeconds = 2;
constexpr time_t kStallSeconds = 5;
constexpr int kDeepestPath = 5;
constexpr std::size_t kLongestLoggedPath = 200;

#ifdef _WIN32
// There, SO_REUSEADDR would let another program take the port over.
constexpr int kOwnAddress = SO_EXCLUSIVEADDRUSE;
int bind_error() {
  return WSAGetLastError() == WSAEADDRINUSE ? EADDRINUSE : WSAGetLastError() == WSAEACCES ? EACCES : 0;
}
#else
constexpr int kOwnAddress = SO_REUSEADDR;
int bind_error() { return errno; }
#endif

class WorkerQueue : public httplib::TaskQueue {
 public:
  bool enqueue(std::function<void()> job) override { return workers_.run(std::move(job)); }
  void shutdown() override { workers_.finish(); }

 private:
  Workers workers_{kMostThreads, kMostWaiting};
};

/// Of those in Server::start. A POST that fits none would be read into memory whole.
bool fits_a_pattern(const std::string& path) {
  return path.starts_with('/') && !path.ends_with('/') && !contains(path, "//") &&
         std::ranges::count(path, '/') <= kDeepestPath;
}

Request request_from(const httplib::Request& raw) {
  const auto mark = raw.target.find('?');
  Request request{
      raw.method, raw.path,
      parse_query(mark == std::string::npos ? "" : std::string_view(raw.target).substr(mark + 1))};
  for (const auto& [name, value] : raw.headers) {
    const auto [entry, is_first] = request.headers.emplace(lower(name), value);
    if (!is_first) entry->second += ", " + value;
  }
  return request;
}

void write(Response response, httplib::Response& raw) {
  raw.status = response.status;
  for (const auto& [name, value] : response.headers) raw.set_header(name, value);
  raw.set_content(std::move(response.body), response.media_type);
}

Response guarded(const Server::Handlers& handlers, Request request) {
  const auto began = Clock::now();
  const std::string line = request.method + " " + request.path.substr(0, kLongestLoggedPath);
  try {
    Response response = handlers.respond(std::move(request));
    if (spdlog::should_log(spdlog::level::debug))
      spdlog::debug("{} {} in {} ms", printable(line), response.status, milliseconds_since(began));
    return response;
  } catch (const std::exception& error) {
    spdlog::error("{} failed: {}", printable(line), printable(error.what()));
    return problem(500, "ortvet failed; its log says how");
  }
}

}  // namespace

Result<std::unique_ptr<Server>> Server::make(const std::string& certificate, const std::string& key) {
  if (certificate.empty() != key.empty()) return fail("--tls-cert and --tls-key go together");
  if (certificate.empty()) return std::make_unique<Server>(std::make_unique<httplib::Server>());
  ORTVET_TRY(read_head(certificate));
  ORTVET_TRY(read_head(key));
  // With no password, OpenSSL would ask for one on the terminal.
  auto server = std::make_unique<httplib::SSLServer>(path_for_libraries(certificate).c_str(),
                                                     path_for_libraries(key).c_str(), nullptr, nullptr, " ");
  if (!server->is_valid())
    return fail(
        "cannot use the certificate {} with the key {}: both must be PEM, the key without a password, and "
        "they must match",
        certificate, key);
  // Agents do not resume sessions, and making tickets is much of a handshake's cost.
  SSL_CTX_set_num_tickets(static_cast<SSL_CTX*>(server->tls_context()), 0);
  return std::make_unique<Server>(std::move(server));
}

Server::Server(std::unique_ptr<httplib::Server> server) : server_(std::move(server)) {
  // The default, SO_REUSEPORT, would let two daemons share a port in silence.
  server_->set_socket_options([](socket_t socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, kOwnAddress, reinterpret_cast<const char*>(&yes), sizeof(yes));
  });
  server_->new_task_queue = [] { return new WorkerQueue; };
  server_->set_tcp_nodelay(true);
  server_->set_keep_alive_timeout(kKeepAliveSeconds);
  server_->set_read_timeout(kStallSeconds);
  server_->set_write_timeout(kStallSeconds);
  server_->set_payload_max_length(static_cast<std::size_t>(kLargestBody));
  server_->set_default_headers(
      {{"Cache-Control", "no-store"},
       {"Content-Security-Policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
       {"Referrer-Policy", "no-referrer"},
       {"X-Content-Type-Options", "nosniff"}});
  server_->set_error_handler([](const httplib::Request& /*request*/, httplib::Response& raw) {
    if (raw.body.empty())
      write(problem(raw.status, "the request is malformed, or larger than ortvet accepts"), raw);
  });
}

Server::~Server() { stop(); }

Result<Address> Server::bind(const Address& address) {
  errno = 0;
  const int port = address.port == 0 ? server_->bind_to_any_port(address.host)
                   : server_->bind_to_port(address.host, address.port) ? address.port
                                                                       : -1;
  if (port >= 0) return Address{address.host, port};
  const int code = bind_error();
  const std::string why = code == EADDRINUSE ? "another program is listening there"
                          : code == EACCES   ? "this user may not use that port"
                                             : "this machine has no such address";
  return fail("cannot listen on {}: {}; choose another with --listen", address.str(), why);
}

void Server::start(const Handlers& handlers, std::function<void()> on_failure) {
  using Routed = httplib::Server::HandlerResponse;
  server_->set_expect_100_continue_handler(
      [handlers](const httplib::Request& request, httplib::Response& raw) {
        auto refused = handlers.refuse(request_from(request));
        if (!refused) return 100;
        // On this path the library would leave the length out.
        raw.set_header("Content-Length", std::to_string(refused->body.size()));
        write(*std::move(refused), raw);
        return raw.status;
      });
  // Our own table does all routing. The library's would match long paths against regular expressions.
  server_->set_pre_routing_handler([handlers](const httplib::Request& request, httplib::Response& raw) {
    if (request.method == "POST" && fits_a_pattern(request.path)) return Routed::Unhandled;
    write(guarded(handlers, request_from(request)), raw);
    return Routed::Handled;
  });
  // Only the library's routes can stream a body. These patterns are matched part by part, and fit any path.
  // They are tried in turn, and an agent's routes are the deepest.
  for (int depth = kDeepestPath; depth > 0; --depth) {
    std::string pattern;
    for (int part = 0; part < depth; ++part) pattern += fmt::format("/:part{}", part);
    server_->Post(pattern, [handlers](const httplib::Request& raw_request, httplib::Response& raw,
                                      const httplib::ContentReader& read) {
      Request request = request_from(raw_request);
      request.read_body = [&](const auto& take) {
        return read([&](const char* data, std::size_t size) { return take({data, size}); });
      };
      write(guarded(handlers, std::move(request)), raw);
    });
  }
  thread_ = std::thread([this, on_failure = std::move(on_failure)] {
    if (!server_->listen_after_bind()) on_failure();
  });
  server_->wait_until_ready();
}

void Server::stop() {
  server_->stop();
  if (thread_.joinable()) thread_.join();
}

}  // namespace ortvet

// Sends HTTP requests to a port on loopback, each on a fresh connection. fleet.py drives it.
//
//   fleet_load PORT http|https|resumed CONNECTIONS PER_SECOND SECONDS BODY_FILE... < REQUESTS
//
// A request is a line of words: method, path, token, the number of a body file, and the values for that
// file's blanks. A blank is the byte 1 and a digit. Requests go in order until the list or the time runs out.
// There is no rate limit if PER_SECOND is 0. All input is read before the clock starts, since the server
// needs the cores. With `resumed`, each TLS connection resumes the session of an earlier one, as an agent
// does.
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/ssl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <fstream>
#include <iostream>
#include <memory>
#include <sstream>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;
using Pieces = std::vector<std::string_view>;
using Session = std::unique_ptr<SSL_SESSION, decltype(&SSL_SESSION_free)>;

Pieces split(std::string_view text, char separator) {
  Pieces pieces;
  for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find(separator);
    pieces.push_back(text.substr(0, end));
  }
  return pieces;
}

std::string read_all(const std::istream& stream) {
  std::ostringstream text;
  text << stream.rdbuf();
  return text.str();
}

/// Writes into a reused buffer, to avoid allocations.
void compose(std::string_view line, const std::vector<Pieces>& bodies, std::string& request) {
  const Pieces words = split(line, ' ');
  Pieces body;
  std::size_t length = 0;
  for (std::string_view piece : bodies.at(std::stoul(std::string(words.at(3))))) {
    if (!body.empty()) {
      body.push_back(words.at(4 + piece.front() - '0'));
      length += body.back().size();
      piece.remove_prefix(1);
    }
    body.push_back(piece);
    length += piece.size();
  }
  request.assign(words[0]).append(" ").append(words[1]).append(" HTTP/1.1\r\nHost: 127.0.0.1\r\n");
  request.append("Connection: close\r\nContent-Type: application/json\r\nAuthorization: Bearer ");
  request.append(words[2]).append("\r\nContent-Length: ").append(std::to_string(length)).append("\r\n\r\n");
  for (const std::string_view piece : body) request.append(piece);
}

class Connection {
 public:
  Connection() : socket_(socket(AF_INET, SOCK_STREAM, 0)) {}
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() { close(socket_); }

  /// Each `number` has a source address of its own, as one address would run out of ports within seconds.
  bool open(int port, std::size_t number, SSL_CTX* tls, SSL_SESSION* earlier) {
    const int on = 1;
    const timeval patience{60, 0};
    setsockopt(socket_, IPPROTO_IP, IP_BIND_ADDRESS_NO_PORT, &on, sizeof on);
    setsockopt(socket_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    const sockaddr_in source{AF_INET, 0, {htonl(INADDR_LOOPBACK + 1 + (number % 1'000'000))}};
    const sockaddr_in target{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    if (bind(socket_, reinterpret_cast<const sockaddr*>(&source), sizeof source) != 0 ||
        connect(socket_, reinterpret_cast<const sockaddr*>(&target), sizeof target) != 0)
      return false;
    if (tls == nullptr) return true;
    session_.reset(SSL_new(tls));
    SSL_set_session(session_.get(), earlier);
    return SSL_set_fd(session_.get(), socket_) == 1 && SSL_connect(session_.get()) == 1;
  }

  /// Returns the reply, or the part of it that arrived.
  std::string exchange(std::string_view request) {
    while (!request.empty()) {
      const ssize_t sent = session_
                               ? SSL_write(session_.get(), request.data(), static_cast<int>(request.size()))
                               : write(socket_, request.data(), request.size());
      if (sent <= 0) break;
      request.remove_prefix(sent);
    }
    std::string reply;
    std::array<char, 1024> buffer{};
    while (true) {
      const ssize_t size = session_ ? SSL_read(session_.get(), buffer.data(), buffer.size())
                                    : read(socket_, buffer.data(), buffer.size());
      if (size <= 0) return reply;
      reply.append(buffer.data(), size);
    }
  }

  /// OpenSSL resumes a session only if its connection was shut down.
  Session finish() {
    SSL_set_shutdown(session_.get(), SSL_SENT_SHUTDOWN | SSL_RECEIVED_SHUTDOWN);
    return {SSL_get1_session(session_.get()), SSL_SESSION_free};
  }

 private:
  int socket_;
  std::unique_ptr<SSL, decltype(&SSL_free)> session_{nullptr, SSL_free};
};

struct Run {
  int port = 0;
  SSL_CTX* tls = nullptr;
  double per_second = 0;
  Seconds limit{};
  bool resumes = false;
  std::vector<Pieces> bodies;
  Pieces requests;

  Clock::time_point start;
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> failed = 0;
  std::vector<double> latencies;

  void work() {
    std::string request;
    Session session{nullptr, SSL_SESSION_free};
    while (Clock::now() - start < limit) {
      const std::size_t number = next++;
      if (number >= requests.size()) return;
      // Measured from when the request was due, so that the latency shows a server that falls behind.
      const Seconds due =
          per_second > 0 ? Seconds(static_cast<double>(number) / per_second) : Clock::now() - start;
      std::this_thread::sleep_until(start + due);
      compose(requests[number], bodies, request);
      Connection connection;
      const std::string reply =
          connection.open(port, number, tls, session.get()) ? connection.exchange(request) : "";
      if (resumes && !reply.empty()) session = connection.finish();
      latencies[number] = Seconds(Clock::now() - start - due).count();
      if (!is_success(reply) && failed++ == 0) std::cerr << "the first failure: '" << reply << "'\n";
    }
  }

  /// A repeat, or a heartbeat that confirms nothing, is cheaper than the real thing.
  static bool is_success(const std::string& reply) {
    return reply.starts_with("HTTP/1.1 200") && reply.find("true") == std::string::npos;
  }
};

int run(const std::vector<std::string>& arguments) {
  const std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> tls(SSL_CTX_new(TLS_client_method()), SSL_CTX_free);
  Run run{std::stoi(arguments.at(1)), arguments.at(2) == "http" ? nullptr : tls.get(),
          std::stod(arguments.at(4)), Seconds(std::stod(arguments.at(5))), arguments.at(2) == "resumed"};
  std::vector<std::string> files;
  for (std::size_t i = 6; i < arguments.size(); ++i) files.push_back(read_all(std::ifstream(arguments[i])));
  for (const std::string& file : files) run.bodies.push_back(split(file, '\1'));
  const std::string input = read_all(std::cin);
  run.requests = split(input, '\n');
  run.latencies.resize(run.requests.size());

  run.start = Clock::now();
  {
    std::vector<std::jthread> workers(std::stoul(arguments.at(3)));
    for (std::jthread& worker : workers) worker = std::jthread([&] { run.work(); });
  }
  const Seconds took = Clock::now() - run.start;
  const std::size_t sent = std::min(run.next.load(), run.requests.size());
  run.latencies.resize(sent);
  std::ranges::sort(run.latencies);
  std::cout << R"({"sent": )" << sent << R"(, "failed": )" << run.failed << R"(, "seconds": )" << took.count()
            << R"(, "p99": )" << run.latencies.at(sent * 99 / 100) << "}\n";
  return 0;
}

}  // namespace

int main(int count, char** arguments) {
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  std::ios::sync_with_stdio(false);
  try {
    return run({arguments, arguments + count});
  } catch (const std::exception& error) {
    std::cerr << "fleet_load: " << error.what() << '\n';
    return 2;
  }
}

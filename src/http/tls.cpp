#include "http/tls.h"

#include "platform/files.h"
// Included last, because on Windows these headers may define macros.
#include <openssl/err.h>
#include <openssl/ssl.h>

namespace ortvet {
namespace {

/// A key exchange on P-384 or P-521 costs more than all the rest of a heartbeat, and some systems prefer
/// those groups. So they are used only with a client that offers neither X25519 nor P-256. Any other client
/// that begins with such a key is asked for another.
int prefer_fast_groups(SSL* ssl, int* /*alert*/, void* /*data*/) {
  constexpr unsigned char kP256 = 23;
  constexpr unsigned char kX25519 = 29;
  const unsigned char* groups = nullptr;
  std::size_t size = 0;
  SSL_client_hello_get0_ext(ssl, TLSEXT_TYPE_supported_groups, &groups, &size);
  // The list's length and each group take two bytes.
  for (std::size_t at = 2; at + 1 < size; at += 2) {
    if (groups[at] != 0 || (groups[at + 1] != kP256 && groups[at + 1] != kX25519)) continue;
    // OpenSSL 3.5 added the post-quantum group, which is fast too.
    SSL_set1_groups_list(
        ssl, OPENSSL_VERSION_NUMBER >= 0x30500000 ? "?X25519MLKEM768:?X25519:P-256" : "X25519:P-256");
    break;
  }
  return SSL_CLIENT_HELLO_SUCCESS;
}

}  // namespace

Result<TlsContext> load_tls_context(const std::string& certificate, const std::string& key) {
  ORTVET_TRY(read_head(certificate));
  ORTVET_TRY(read_head(key));
  TlsContext context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  SSL_CTX* raw = context.get();
  if (raw == nullptr) return fail("OpenSSL cannot start");
  SSL_CTX_set_min_proto_version(raw, TLS1_2_VERSION);
  SSL_CTX_set_options(raw, SSL_OP_NO_COMPRESSION | SSL_OP_NO_RENEGOTIATION);
  // Each call then returns after one record, so that the caller can check its deadline.
  SSL_CTX_clear_mode(raw, SSL_MODE_AUTO_RETRY);
  SSL_CTX_set_mode(raw, SSL_MODE_ENABLE_PARTIAL_WRITE);
  SSL_CTX_set_client_hello_cb(raw, prefer_fast_groups, nullptr);
  // An agent resumes its session with a ticket, so the server stores nothing. Its next call needs only one
  // ticket.
  SSL_CTX_set_session_cache_mode(raw, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(raw, 1);
  // Without this, OpenSSL would ask for a password on the terminal.
  SSL_CTX_set_default_passwd_cb(
      raw, [](char* /*buffer*/, int /*size*/, int /*writing*/, void* /*data*/) { return 0; });
  if (SSL_CTX_use_certificate_chain_file(raw, path_for_libraries(certificate).c_str()) != 1 ||
      SSL_CTX_use_PrivateKey_file(raw, path_for_libraries(key).c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(raw) != 1)
    return fail(
        "cannot use the certificate {} with the key {}: both must be PEM, the key without a password, and "
        "they must match",
        certificate, key);
  return context;
}

TlsSession::TlsSession(const TlsContext& context, const Socket& socket)
    : ssl_(SSL_new(context.get()), SSL_free),
      has_failed_(ssl_ == nullptr || SSL_set_fd(ssl_.get(), static_cast<int>(socket.handle())) != 1) {}

IoResult TlsSession::result_of(int returned, std::size_t size) {
  switch (SSL_get_error(ssl_.get(), returned)) {
    case SSL_ERROR_NONE:
      return {IoResult::State::done, size};
    case SSL_ERROR_WANT_READ:
      return {IoResult::State::wants_read};
    case SSL_ERROR_WANT_WRITE:
      return {IoResult::State::wants_write};
    case SSL_ERROR_ZERO_RETURN:
      return {IoResult::State::closed};
    default:
      has_failed_ = true;
      return {};
  }
}

IoResult TlsSession::handshake() {
  if (has_failed_) return {};
  // SSL_get_error reads this thread's queue of errors, which other users of OpenSSL also fill.
  ERR_clear_error();
  return result_of(SSL_accept(ssl_.get()), 0);
}

IoResult TlsSession::read(std::span<char> buffer) {
  if (has_failed_) return {};
  ERR_clear_error();
  std::size_t size = 0;
  const int returned = SSL_read_ex(ssl_.get(), buffer.data(), buffer.size(), &size);
  return result_of(returned, size);
}

IoResult TlsSession::write(std::string_view bytes) {
  if (has_failed_) return {};
  ERR_clear_error();
  std::size_t size = 0;
  const int returned = SSL_write_ex(ssl_.get(), bytes.data(), bytes.size(), &size);
  return result_of(returned, size);
}

void TlsSession::send_close_notify() {
  if (!has_failed_) SSL_shutdown(ssl_.get());
}

std::uint64_t TlsSession::transferred() const {
  if (ssl_ == nullptr) return 0;
  return BIO_number_read(SSL_get_rbio(ssl_.get())) + BIO_number_written(SSL_get_wbio(ssl_.get()));
}

}  // namespace ortvet

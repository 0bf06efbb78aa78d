#include "wall/web/certificate.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include <memory>

#include "common/base/error.hpp"

namespace depthwall {
namespace {

std::string first_error() {
  const auto code = ERR_get_error();
  ERR_clear_error();
  if (ERR_SYSTEM_ERROR(code)) return std::generic_category().message(ERR_GET_REASON(code));
  const char* reason = ERR_reason_error_string(code);
  return reason == nullptr ? "OpenSSL refuses it" : reason;
}

}  // namespace

void require_certificate(const std::string& certificate, const std::string& key) {
  const std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> trial(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  if (!trial) throw Failure("cannot start TLS: {}", first_error());
  // Else OpenSSL would wait at the terminal for a passphrase.
  SSL_CTX_set_default_passwd_cb(trial.get(), [](char*, int, int, void*) { return 0; });
  if (SSL_CTX_use_certificate_chain_file(trial.get(), certificate.c_str()) != 1)
    throw UsageError("--web-cert {}: {}; give a certificate in PEM", certificate, first_error());
  if (SSL_CTX_use_PrivateKey_file(trial.get(), key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(trial.get()) != 1) {
    throw UsageError("--web-key {}: {}; give the key of --web-cert, in PEM with no passphrase", key, first_error());
  }
}

}  // namespace depthwall

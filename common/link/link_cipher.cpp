#include "common/link/link_cipher.hpp"

#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/rand.h>

#include "common/base/error.hpp"

namespace depthwall {
namespace {

void check(int result) {
  if (result == 1) return;
  std::array<char, 256> cause{};
  ERR_error_string_n(ERR_get_error(), cause.data(), cause.size());
  throw Failure("OpenSSL cannot encrypt the link: {}", cause.data());
}

}  // namespace

LinkCipher::Secret LinkCipher::new_secret() {
  Secret secret{};
  check(RAND_bytes(secret.data(), secret.size()));
  return secret;
}

LinkCipher::LinkCipher(const Secret& secret, Direction direction)
    : context_(EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free), direction_(direction) {
  if (!context_) throw std::bad_alloc();
  check(EVP_EncryptInit_ex(context_.get(), EVP_aes_256_gcm(), nullptr, secret.data(), nullptr));
}

void LinkCipher::begin(u8 label, bool encrypts) {
  std::array<u8, 12> nonce{static_cast<u8>(direction_), label};
  store_little<8>(&nonce[4], count_++);
  check(EVP_CipherInit_ex(context_.get(), nullptr, nullptr, nullptr, nonce.data(), encrypts ? 1 : 0));
}

Bytes LinkCipher::encrypt(ByteView plain, u8 label) {
  Bytes message(plain.size() + kOverheadBytes);
  u8* tag = &message[plain.size()];
  int written = 0;
  begin(label, true);
  check(EVP_EncryptUpdate(context_.get(), message.data(), &written, plain.data(), static_cast<int>(plain.size())));
  check(EVP_EncryptFinal_ex(context_.get(), tag, &written));
  check(EVP_CIPHER_CTX_ctrl(context_.get(), EVP_CTRL_AEAD_GET_TAG, kTagBytes, tag));
  message.back() = label;
  return message;
}

std::optional<u8> LinkCipher::decrypt(Bytes& message) {
  if (message.size() < kOverheadBytes) return {};
  const std::size_t size = message.size() - kOverheadBytes;
  const u8 label = message.back();
  u8* tag = &message[size];
  int written = 0;
  begin(label, false);
  check(EVP_DecryptUpdate(context_.get(), message.data(), &written, message.data(), static_cast<int>(size)));
  check(EVP_CIPHER_CTX_ctrl(context_.get(), EVP_CTRL_AEAD_SET_TAG, kTagBytes, tag));
  if (EVP_DecryptFinal_ex(context_.get(), tag, &written) != 1) return {};
  message.resize(size);
  return label;
}

}  // namespace depthwall

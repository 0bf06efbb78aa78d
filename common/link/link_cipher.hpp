// AES-256-GCM for one direction of one connection. A message's nonce is its place on the connection, so one that is
// altered, repeated, reflected or out of order fails its check. docs/formats.md gives the layout.
#pragma once

#include <array>
#include <memory>
#include <optional>

#include "common/base/bytes.hpp"

struct evp_cipher_ctx_st;  // NOLINT(readability-identifier-naming)

namespace depthwall {

class LinkCipher {
 public:
  using Secret = std::array<u8, 32>;

  enum class Direction : u8 { kToListener, kToDialer };

  static constexpr std::size_t kTagBytes = 16;
  static constexpr std::size_t kOverheadBytes = kTagBytes + 1;

  static Secret new_secret();

  LinkCipher(const Secret& secret, Direction direction);

  // `label` travels in the clear, but cannot be changed.
  Bytes encrypt(ByteView plain, u8 label);

  // In place. Gives the label, or nothing when the check fails; the message must then not be read.
  std::optional<u8> decrypt(Bytes& message);

 private:
  void begin(u8 label, bool encrypts);

  std::unique_ptr<evp_cipher_ctx_st, void (*)(evp_cipher_ctx_st*)> context_;
  Direction direction_;
  u64 count_ = 0;
};

}  // namespace depthwall

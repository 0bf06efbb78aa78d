// What the encoders have in common.
#pragma once

#include <string>

#include "common/base/bytes.hpp"
#include "tools/sim/fair_price.hpp"

namespace depthwall::sim {

// Appends a block's fields in order, and its length when it goes out of scope. Some feeds' lengths count themselves.
template <bool BigEndian, int LengthBytes = 2, bool CountsItself = false>
class BlockWriter {
 public:
  explicit BlockWriter(Bytes& out) : out_(out) {}
  BlockWriter(const BlockWriter&) = delete;
  BlockWriter& operator=(const BlockWriter&) = delete;

  ~BlockWriter() noexcept(false) {  // Memory may run out.
    store<LengthBytes>(block_.data(), CountsItself ? used_ : used_ - LengthBytes);
    out_.insert(out_.end(), block_.begin(), block_.begin() + static_cast<std::ptrdiff_t>(used_));
  }

  template <int Width>
  BlockWriter& number(u64 value) {
    store<Width>(block_.data() + used_, value);
    used_ += Width;
    return *this;
  }

  BlockWriter& text(std::string_view letters) {
    std::memcpy(block_.data() + used_, letters.data(), letters.size());
    used_ += letters.size();
    return *this;
  }

  BlockWriter& zeros(std::size_t bytes) {
    std::memset(block_.data() + used_, 0, bytes);
    used_ += bytes;
    return *this;
  }

 private:
  template <int Width>
  static void store(u8* at, u64 value) {
    BigEndian ? store_big<Width>(at, value) : store_little<Width>(at, value);
  }

  Bytes& out_;
  std::array<u8, 96> block_;
  std::size_t used_ = LengthBytes;
};

inline std::vector<std::string> padded_names(u32 symbols) {
  std::vector<std::string> names;
  for (u32 symbol = 0; symbol < symbols; ++symbol) names.emplace_back(symbol_name(symbol)).resize(8, ' ');
  return names;
}

inline std::string_view side_code(Side side) { return side == kBid ? "B" : "S"; }
inline std::string_view auction_code(Auction auction) { return auction == Auction::kOpening ? "O" : "C"; }

}  // namespace depthwall::sim

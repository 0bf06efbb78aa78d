// Feed messages and packets, spelled out field by field.
#pragma once

#include <ostream>
#include <string>

#include "common/base/bytes.hpp"
#include "common/market/records.hpp"

namespace depthwall::test {

using Messages = std::vector<Bytes>;

class Fields {
 public:
  Fields& big(int width, u64 value) {
    for (int i = width; i-- > 0;) bytes_.push_back(i < 8 ? static_cast<u8>(value >> (8 * i)) : 0);
    return *this;
  }
  Fields& little(int width, u64 value) {
    for (int i = 0; i < width; ++i) bytes_.push_back(i < 8 ? static_cast<u8>(value >> (8 * i)) : 0);
    return *this;
  }
  Fields& text(std::string letters, std::size_t width = 0) {
    if (width != 0) letters.resize(width, ' ');
    for (const char letter : letters) bytes_.push_back(letter);
    return *this;
  }
  Fields& letter(char value) { return big(1, value); }
  Fields& raw(const Bytes& more) {
    for (const u8 byte : more) bytes_.push_back(byte);
    return *this;
  }
  operator Bytes() const { return bytes_; }

 private:
  Bytes bytes_;
};

// ITCH messages for one stock. Prices are in ten-thousandths of a dollar.
struct Itch {
  u16 locate = 1;
  std::string stock = "ABC";
  Nanos time = 10 * kHour;

  [[nodiscard]] Fields start(char type) const { return Fields().letter(type).big(2, locate).big(2, 0).big(6, time); }
  [[nodiscard]] Bytes directory() const { return start('R').text(stock, 8).text("", 20); }
  [[nodiscard]] Bytes status(char code) const { return start('H').text(stock, 8).letter(code).text("", 5); }
  [[nodiscard]] Bytes operational(char code) const { return start('h').text(stock, 8).letter('Q').letter(code); }
  [[nodiscard]] Bytes add(u64 id, char side, u32 shares, u32 price) const {
    return start('A').big(8, id).letter(side).big(4, shares).text(stock, 8).big(4, price);
  }
  [[nodiscard]] Bytes remove(u64 id) const { return start('D').big(8, id); }
  [[nodiscard]] Bytes cancel(u64 id, u32 shares) const { return start('X').big(8, id).big(4, shares); }
  [[nodiscard]] Bytes execute(u64 id, u32 shares, u64 match = 1) const {
    return start('E').big(8, id).big(4, shares).big(8, match);
  }
  [[nodiscard]] Bytes execute_at(u64 id, u32 shares, char printable, u32 price) const {
    return start('C').big(8, id).big(4, shares).big(8, 2).letter(printable).big(4, price);
  }
  [[nodiscard]] Bytes replace(u64 id, u64 new_id, u32 shares, u32 price) const {
    return start('U').big(8, id).big(8, new_id).big(4, shares).big(4, price);
  }
  [[nodiscard]] Bytes hidden(u32 shares, u32 price, u64 match) const {
    return start('P').big(8, 0).letter('B').big(4, shares).text(stock, 8).big(4, price).big(8, match);
  }
  [[nodiscard]] Bytes cross(u64 shares, u32 price, u64 match) const {
    return start('Q').big(8, shares).text(stock, 8).big(4, price).big(8, match).letter('O');
  }
  [[nodiscard]] Bytes broken(u64 match) const { return start('B').big(8, match); }
  [[nodiscard]] Bytes imbalance(char cross, u64 paired, u64 shares, char direction, u32 price) const {
    Fields fields = start('I').big(8, paired).big(8, shares).letter(direction).text(stock, 8);
    return fields.big(4, 1).big(4, 2).big(4, price).letter(cross).letter('L');
  }
};

struct Deep {
  std::string stock = "ABC";
  Nanos unix_time = 1'783'951'200 * kSecond;  // 10:00 in New York on 13 July 2026.

  [[nodiscard]] Fields start(char type, u8 flags) const {
    return Fields().letter(type).big(1, flags).little(8, unix_time).text(stock, 8);
  }
  [[nodiscard]] Bytes level(Side side, u32 shares, u64 price, bool complete = true) const {
    return start(side == kBid ? '8' : '5', complete ? 1 : 0).little(4, shares).little(8, price);
  }
  [[nodiscard]] Bytes trade(u32 shares, u64 price, u64 id) const {
    return start('T', 0).little(4, shares).little(8, price).little(8, id);
  }
  [[nodiscard]] Bytes status(char code) const { return start('H', code).text("", 4); }
  [[nodiscard]] Bytes directory(u64 prior_close) const {
    return start('D', 0).little(4, 100).little(8, prior_close).letter(1);
  }
  [[nodiscard]] Bytes auction(char kind, u32 paired, u32 shares, char direction, u64 price) const {
    Fields fields = start('A', kind).little(4, paired).little(8, price).little(8, 1);
    return fields.little(4, shares).letter(direction).little(37, 0);
  }
};

inline Bytes binary_file(std::span<const Bytes> messages) {
  Fields file;
  for (const Bytes& message : messages) file.big(2, message.size()).raw(message);
  return file;
}

inline Bytes mold_packet(u64 sequence, std::span<const Bytes> messages, const std::string& session = "DAY1") {
  return Fields().text(session, 10).big(8, sequence).big(2, messages.size()).raw(binary_file(messages));
}

inline Bytes iex_packet(u64 sequence, std::span<const Bytes> messages, u16 protocol = 0x8004, u32 session = 77,
                        u32 channel = 1) {
  Fields blocks;
  for (const Bytes& message : messages) blocks.little(2, message.size()).raw(message);
  Fields header;
  header.little(2, 1).little(2, protocol).little(4, channel).little(4, session).little(2, Bytes(blocks).size());
  return header.little(2, messages.size()).little(8, 0).little(8, sequence).little(8, 0).raw(blocks);
}

inline Level level(u64 price, u64 shares, u32 orders) {
  return {static_cast<Price>(price) * 100'000, shares, orders, 0};
}

}  // namespace depthwall::test

namespace depthwall {

inline void PrintTo(const Level& level, std::ostream* out) {  // NOLINT(readability-identifier-naming)
  *out << level.shares << " at " << level.price << " in " << level.orders;
}

}  // namespace depthwall

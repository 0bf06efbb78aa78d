// The books by the plainest means: one message at a time, in ordered maps. It shares no decoding or book code with the
// engine, which tests and benchmarks check against it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>

#include "common/base/bytes.hpp"
#include "common/market/records.hpp"

namespace depthwall {

// For one channel.
class ReferenceBook {
 public:
  struct Book {
    std::string name;
    std::array<std::map<Price, Level>, 2> sides;
    bool incomplete = false;
    bool not_trading = false;
    bool halted_operationally = false;
    bool mid_event = false;

    // Best first.
    [[nodiscard]] std::vector<Level> levels(Side side, std::size_t depth = SIZE_MAX) const;
  };

  // A print on the tape; breaks are left out.
  struct Print {
    std::string symbol;
    Price price;
    u64 shares;

    bool operator==(const Print&) const = default;
  };

  // The message must be whole and of a known layout. Returns the one book that it concerns, if any.
  const Book* apply(Feed feed, ByteView message);

  // For a feed without channels: ITCH's time of day, or IEX's Unix time.
  static Nanos time_of(Feed feed, ByteView message);

  // Keyed by locate for ITCH, and by the index for Pillar, and otherwise by the padded symbol.
  [[nodiscard]] const std::map<u64, Book>& books() const { return books_; }

  std::vector<Print> tape;

 private:
  struct Order {
    Book* book;
    Side side;
    Price price;
    u64 shares;
  };

  const Book* apply_itch(ByteView message);
  const Book* apply_to_order(ByteView message);
  const Book* apply_deep(ByteView message);
  const Book* apply_deep_plus(ByteView message);
  const Book* apply_pitch(ByteView message);
  const Book* apply_pitch_to_order(ByteView message);
  const Book* apply_pillar(ByteView message);
  const Book* change(u64 id, u64 new_id, u64 shares, std::optional<Price> price);
  const Book* execute(u64 id, u64 shares, std::optional<Price> price);
  void clear(const Book* only);
  void add(u64 id, const Order& order);
  void reduce(u64 id, u64 shares);

  std::map<u64, Book> books_;
  std::unordered_map<u64, Order> orders_;
  std::map<u64, u64> decimals_;  // By Pillar's index.
};

}  // namespace depthwall

// Puts IP fragments together, in any order and with repeats, in bounded memory.
#pragma once

#include <array>
#include <deque>
#include <list>
#include <map>
#include <optional>

#include "common/base/bytes.hpp"
#include "common/base/clock.hpp"

namespace depthwall {

using IpAddress = std::array<u8, 16>;  // IPv4's is in the last four bytes.

class IpFragments {
 public:
  // Past either, the oldest datagram is given up. Each has at most 64 KiB.
  static constexpr std::size_t kDatagramsMax = 1024;
  static constexpr Nanos kWaitMax = 5 * kSecond;

  // One datagram's fragments are sent together. Further apart, they are of two that share an id.
  static constexpr Nanos kApartMax = kSecond / 2;

  struct Key {
    IpAddress from{};
    IpAddress to{};
    u32 id = 0;
    u8 protocol = 0;
    u8 depth = 0;  // How many IP headers lie around this one.

    auto operator<=>(const Key&) const = default;
  };

  struct Fragment {
    u32 offset;
    u32 length;
    bool is_last;
    ByteView bytes;  // Fewer than `length` if the frame was cut.
  };

  struct Lost {
    Key key;
    u64 frame;    // Of its first fragment to come.
    Bytes start;  // Up to its first hole.
  };

  // The datagram's payload if this completes it. That is valid until take_lost(), or the next add() at this depth.
  std::optional<ByteView> add(const Key& key, const Fragment& fragment, Nanos time, u64 frame);

  // One that has been given up by this time of the capture. At its end, that is kNever.
  std::optional<Lost> take_lost(Nanos time);

  [[nodiscard]] bool is_empty() const { return by_age_.empty() && lost_.empty(); }

 private:
  static constexpr u32 kBlockBytes = 8;

  // A whole one is kept too, to tell a late repeat of a fragment from the start of another datagram.
  struct Datagram {
    Key key;
    Nanos time;
    u64 frame;
    Bytes bytes;
    std::vector<bool> has_block;
    u32 blocks = 0;
    std::optional<u32> length;
    bool is_whole = false;

    [[nodiscard]] bool agrees_with(const Fragment& fragment) const;
    void take(const Fragment& fragment);
  };

  void retire(std::list<Datagram>::iterator datagram);

  std::list<Datagram> by_age_;
  std::map<Key, std::list<Datagram>::iterator> by_key_;
  std::deque<Lost> lost_;
};

}  // namespace depthwall

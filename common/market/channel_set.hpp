// A set of a venue's channels, or of a line's addresses. Zeroed memory is an empty one.
#pragma once

#include <array>
#include <bit>

#include "common/base/portable.hpp"

namespace depthwall {

inline constexpr u32 kChannelsMax = 256;
static_assert(kChannelsMax == UINT8_MAX + 1, "records hold a channel in a byte, and any byte may index by channel");

struct ChannelSet {
  static constexpr u32 kWords = kChannelsMax / 64;

  std::array<u64, kWords> words;

  DW_HD static constexpr ChannelSet of(u32 channel) {
    ChannelSet set{};
    set.add(channel);
    return set;
  }

  DW_HD static constexpr ChannelSet all() {
    ChannelSet set{};
    for (u32 i = 0; i < kWords; ++i) set.words[i] = UINT64_MAX;
    return set;
  }

  // Threads that share a set change it atomically through these two.
  DW_HD constexpr u64& word_of(u32 channel) { return words[channel / 64]; }
  DW_HD static constexpr u64 bit_of(u32 channel) { return u64{1} << channel % 64; }

  DW_HD constexpr void add(u32 channel) { word_of(channel) |= bit_of(channel); }
  DW_HD constexpr void remove(u32 channel) { word_of(channel) &= ~bit_of(channel); }

  DW_HD constexpr void add(const ChannelSet& other) {
    for (u32 i = 0; i < kWords; ++i) words[i] |= other.words[i];
  }

  [[nodiscard]] DW_HD constexpr bool contains(u32 channel) const {
    return (words[channel / 64] & bit_of(channel)) != 0;
  }

  [[nodiscard]] DW_HD constexpr bool intersects(const ChannelSet& other) const {
    u64 shared = 0;
    for (u32 i = 0; i < kWords; ++i) shared |= words[i] & other.words[i];
    return shared != 0;
  }

  [[nodiscard]] DW_HD constexpr bool empty() const { return !intersects(*this); }

  [[nodiscard]] constexpr u32 size() const {
    u32 count = 0;
    for (const u64 word : words) count += word == 0 ? 0 : std::popcount(word);
    return count;
  }

  bool operator==(const ChannelSet&) const = default;
};

}  // namespace depthwall

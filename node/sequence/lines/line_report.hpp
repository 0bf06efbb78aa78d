// What there is to say about a venue's lines: the packets that were not believed, and the gaps that were given up.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "feeds/packet_header.hpp"

namespace depthwall {

enum Line : u8 {
  kLineA,
  kLineB,
  kRepair,  // Replies to re-requests.
};

constexpr Line other_line(Line line) { return line == kLineA ? kLineB : kLineA; }

std::string_view name_of(Line line);

struct Stray {
  enum class Kind : u8 {
    kOtherSession,
    kOtherSequence,  // Of the session's id, but with other messages or far from its sequence.
    kFalseEnd,
    kUnknownChannel,
    kChannelAboveLimit,
    kOther,  // Stands for all once too many have been told apart.
  };

  Kind kind;
  Line line;
  u32 channel = 0;
  SessionId session{};

  auto operator<=>(const Stray&) const = default;
};

class StrayTally {
 public:
  void add(const Stray& stray, u64 packets);

  [[nodiscard]] u64 on(Line line) const { return by_line_[line]; }
  [[nodiscard]] u64 total() const { return by_line_[kLineA] + by_line_[kLineB] + by_line_[kRepair]; }
  [[nodiscard]] u64 of_foreign_channels() const { return of_foreign_channels_; }
  [[nodiscard]] const std::map<Stray, u64>& all() const { return packets_; }

 private:
  static constexpr std::size_t kKindsMax = 64;

  std::map<Stray, u64> packets_;
  std::array<u64, 3> by_line_{};
  u64 of_foreign_channels_ = 0;
};

std::string describe(Feed feed, const Stray& stray, u64 packets);

struct Gap {
  u64 first;
  u64 last;
};

// Keeps the first ranges, and a count and the span of the rest.
class GapList {
 public:
  static constexpr std::size_t kListedMax = 32;

  void add(Gap gap);

  [[nodiscard]] u64 gaps() const { return gaps_; }
  [[nodiscard]] u64 messages() const { return messages_; }
  [[nodiscard]] std::optional<Gap> first() const { return gaps_ == 0 ? std::nullopt : std::optional(listed_[0]); }

  // Such as "4 to 7, 12 to 12".
  [[nodiscard]] std::string ranges() const;

 private:
  std::vector<Gap> listed_;
  Gap rest_{};
  u64 gaps_ = 0;
  u64 messages_ = 0;
};

}  // namespace depthwall

#include "node/records/serve/find_place.hpp"

#include <algorithm>

namespace depthwall::records {
namespace {

// What the messages after one checkpoint say of a position's fingerprints.
struct Evidence {
  ChannelSet differing{};
  bool is_awaited = false;  // Some have yet to come.
  bool is_whole = false;    // Every one was found, and agrees.
};

class Search {
 public:
  Search(const History::Published& seen, const Position& own) : seen_(seen), own_(own) {
    std::ranges::copy_if(seen.fingerprints, std::back_inserter(fingerprints_), [&](const Fingerprint& one) {
      return one.sequence == last_fingerprinted(own.of(one.channel));
    });
    ends_.fill(UINT64_MAX);
  }

  Place run() {
    Place place;
    bool is_any_awaited = false;
    for (std::size_t at = seen_.checkpoints.size(); at-- > 0;) {
      const Checkpoint& checkpoint = seen_.checkpoints[at];
      const u64 number = seen_.first_checkpoint + at;
      if (checkpoint.after.session == own_.session && own_.covers(checkpoint.after)) {
        const Evidence evidence = weigh(checkpoint.after, number);
        const bool may_fit = evidence.differing.empty() && !evidence.is_awaited && !is_any_awaited;
        if (evidence.is_whole || (may_fit && do_times_fit(at))) return {number};
        if (place.differing.empty() && !is_any_awaited) place.differing = evidence.differing;
        is_any_awaited |= evidence.is_awaited && evidence.differing.empty();
      }
      const ChannelSet begun = checkpoint.channels_begun();
      for (u32 channel = 0; channel < kChannelsMax && !begun.empty(); ++channel) {
        if (begun.contains(channel)) ends_[channel] = number;
      }
    }
    for (const Fingerprint& one : fingerprints_) {
      const u64 expected = own_.fingerprint_of(one.channel);
      if (one.checkpoint >= seen_.begun_before[one.channel] && expected != 0 && one.value != expected)
        place.differing.add(one.channel);
    }
    return place;
  }

 private:
  [[nodiscard]] Evidence weigh(const Position& after, u64 number) const {
    Evidence evidence{.is_whole = !own_.sequences.empty()};
    for (u32 channel = 0; channel < own_.sequences.size(); ++channel) {
      const u64 sequence = last_fingerprinted(own_.of(channel));
      u64 found = after.of(channel) >= sequence ? after.fingerprint_of(channel) : 0;
      for (const Fingerprint& one : fingerprints_) {
        if (one.channel == channel && one.checkpoint > number && one.checkpoint <= ends_[channel]) found = one.value;
      }
      const u64 expected = own_.fingerprint_of(channel);
      evidence.is_whole &= expected != 0 && found == expected;
      if (expected == 0) continue;
      if (found != 0 && found != expected) evidence.differing.add(channel);
      evidence.is_awaited |= ends_[channel] == UINT64_MAX && seen_.end.of(channel) < sequence;
    }
    return evidence;
  }

  // All there is to go by when this node never saw a fingerprinted message.
  [[nodiscard]] bool do_times_fit(std::size_t at) const {
    const Position& next = at + 1 < seen_.checkpoints.size() ? seen_.checkpoints[at + 1].before : seen_.end;
    return own_.time == 0 || (seen_.checkpoints[at].after.time <= own_.time + kSecond &&
                              (own_.covers(next) || next.time + kMinute >= own_.time));
  }

  const History::Published& seen_;
  const Position& own_;
  std::vector<Fingerprint> fingerprints_;  // Of the messages that the position's are of.
  std::array<u64, kChannelsMax> ends_{};   // The checkpoint at which each channel next begins again.
};

}  // namespace

Place find_place(const History::Published& seen, const Position& own) { return Search(seen, own).run(); }

}  // namespace depthwall::records

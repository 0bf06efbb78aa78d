#include "node/sequence/lines/fingerprints.hpp"

#include <isa-l/crc.h>

#include <algorithm>
#include <numeric>

namespace depthwall {
namespace {

u32 checksum(const u8* bytes, std::size_t length) {
  return crc32_iscsi(const_cast<u8*>(bytes), static_cast<int>(length), UINT32_MAX) | 1;
}

BlockWalk walk_of(Framing framing, ByteView packet, u64 skipped = 0) {
  BlockWalk walk(framing, packet.data(), static_cast<u32>(packet.size()));
  for (u32 length = 0; skipped > 0; --skipped) walk.next(length);
  return walk;
}

}  // namespace

// Where lines are cut differently all day, the samples do most of the work.
Fingerprints::Fingerprints(Feed feed)
    : feed_(feed),
      framing_(network_framing(feed)),
      sample_shift_(traits_of(feed).cuts_lines_alike ? 8 : 4),
      packets_(kPacketsOfOneLine),
      samples_(kOpeningMessages + kLaterSamples) {}

void Fingerprints::expect_second_line() {
  if (has_two_lines()) return;
  std::vector<Packet> more(kPacketsOfTwoLines);
  cleared_ = oldest();
  for (u64 index = cleared_; index != recorded_; ++index)
    more[index % kPacketsOfTwoLines] = packets_[index % kPacketsOfOneLine];
  packets_ = std::move(more);
  mask_ = kPacketsOfTwoLines - 1;
}

void Fingerprints::clear() {
  cleared_ = recorded_;
  std::ranges::fill(samples_, Sample{});
}

// Headers hold the time of sending, which may differ between the lines.
u32 Fingerprints::checksum_of_all(ByteView packet) const {
  return checksum(packet.data() + header_bytes(framing_), packet.size() - header_bytes(framing_));
}

template <class Visit>
void Fingerprints::for_each_sample(ByteView packet, MessageRange messages, const Visit& visit) {
  const u64 end = messages.sequence + messages.count;
  if (!is_sampled(messages)) return;
  BlockWalk walk = walk_of(framing_, packet);
  u32 length = 0;
  for (u64 sequence = messages.sequence; sequence < end && has_sample(sequence, end); ++sequence) {
    const u8* message = walk.next(length);
    if (message == nullptr) return;
    if (!has_sample(sequence, sequence + 1) || varies(sequence)) continue;
    const u64 later = kOpeningMessages + (sequence >> sample_shift_) % kLaterSamples;
    visit(samples_[sequence < kOpeningMessages ? sequence : later], Sample{sequence, checksum(message, length)});
  }
}

void Fingerprints::record_samples(ByteView packet, MessageRange messages) {
  for_each_sample(packet, messages, [](Sample& kept, const Sample& seen) { kept = seen; });
}

// One that began before an earlier one, as overlapping packets may, can be missed.
const Fingerprints::Packet* Fingerprints::find(u64 sequence) {
  const auto sequence_at = [&](u64 index) { return packets_[index & mask_].sequence; };
  if (recorded_ == oldest() || sequence > sequence_at(recorded_ - 1)) return nullptr;
  u64 index = likely_next_;
  if (index < oldest() || index >= recorded_ || sequence_at(index) != sequence) {
    index = oldest();
    for (u64 end = recorded_ - 1; index < end;) {
      const u64 middle = std::midpoint(index, end);
      if (sequence_at(middle) < sequence) {
        index = middle + 1;
      } else {
        end = middle;
      }
    }
  }
  likely_next_ = index + 1;
  return sequence_at(index) == sequence ? &packets_[index & mask_] : nullptr;
}

Likeness Fingerprints::compare(ByteView packet, MessageRange messages) {
  Likeness likeness = Likeness::kUnknown;
  if (messages.count == 0) return likeness;
  const auto note = [&](bool is_same) {
    likeness = std::max(likeness, is_same ? Likeness::kSame : Likeness::kDifferent);
  };
  if (const Packet* first_copy = find(messages.sequence)) {
    const bool is_cut_alike = first_copy->count == messages.count && first_copy->messages != 0;
    note(is_cut_alike ? first_copy->messages == checksum_of_all(packet)
                      : first_copy->first_message == checksum_of_first(packet));
    if (is_cut_alike || messages.count == 1) return likeness;
  }
  for_each_sample(packet, messages, [&](const Sample& kept, const Sample& seen) {
    if (kept.sequence == seen.sequence) note(kept.checksum == seen.checksum);
  });
  return likeness;
}

Likeness Fingerprints::compare(ByteView packet, MessageRange messages, const HeldPackets& held) const {
  Likeness likeness = Likeness::kUnknown;
  const u64 end = messages.sequence + messages.count;
  auto other = held.all().lower_bound(messages.sequence);
  if (other != held.all().begin()) --other;
  for (; other != held.all().end() && other->first < end; ++other) {
    const u64 first = std::max(messages.sequence, other->first);
    const u64 shared_end = std::min(end, other->first + other->second.count);
    if (first >= shared_end) continue;
    BlockWalk ours = walk_of(framing_, packet, first - messages.sequence);
    BlockWalk theirs = walk_of(framing_, other->second.bytes, first - other->first);
    for (u64 sequence = first; sequence < shared_end; ++sequence) {
      u32 our_length = 0;
      u32 their_length = 0;
      const u8* our = ours.next(our_length);
      const u8* their = theirs.next(their_length);
      if (our == nullptr || their == nullptr || varies(sequence)) continue;
      if (!std::ranges::equal(ByteView(our, our_length), ByteView(their, their_length))) return Likeness::kDifferent;
      likeness = Likeness::kSame;
    }
  }
  return likeness;
}

}  // namespace depthwall

#include "node/capture/venues/flow_profile.hpp"

#include <algorithm>
#include <bit>
#include <string_view>

#include "feeds/decode.hpp"

namespace depthwall {
namespace {

constexpr std::size_t kSessionsMax = 64;
constexpr std::size_t kSymbolsKept = 4096;

// Each of a flow's first messages is sampled, and then one in so many.
constexpr std::size_t kFirstSamples = 1024;
constexpr u64 kSampleEvery = 64;
constexpr std::size_t kSamplesMax = 16384;

u64 apart(u64 one, u64 other) { return std::max(one, other) - std::min(one, other); }

}  // namespace

void FlowProfile::learn_message(const SessionId& session, u64 sequence, ByteView message) {
  const bool is_sampled = samples_.size() < kFirstSamples || sequence % kSampleEvery == 0;
  if (!is_sampled && names_sessions(key_.feed)) return;
  const Message decoded = decode(key_.feed, message.data(), static_cast<u32>(message.size()));
  const bool is_order = decoded.order != 0 || decoded.shares != 0;
  has_orders_ |= is_order;
  const u64 symbol = decoded.symbol_index != 0 ? decoded.symbol_index : decoded.name;
  if (symbol != 0 && symbols_.size() < kSymbolsKept) symbols_.insert(symbol);
  const ChannelHint hint = channel_hint_in(key_.feed, message);
  has_summaries_ |= hint.is_summary;
  if (hint.product_and_channel) reset_ = hint.product_and_channel;
  if (hint.is_reset) return;  // It is repeated with new stamps.
  if (!is_sampled || (samples_.count({session, sequence}) > 3)) return;
  if (samples_.size() == kSamplesMax) samples_.clear();
  const u64 content = std::hash<std::string_view>()({reinterpret_cast<const char*>(message.data()), message.size()});
  samples_.insert({{session, sequence}, {content, is_order}});
}

void FlowProfile::learn(const PacketHeader& header, ByteView packet, u64 frame) {
  last_frame_ = frame;
  shows_feed_ = shows_feed_ || depthwall::shows_feed(key_.feed, packet);
  if (!foreign_product_) foreign_product_ = foreign_product_in(key_.feed, packet);
  if (sessions_.size() == kSessionsMax && !sessions_.contains(header.session))
    sessions_.erase(std::ranges::min_element(sessions_, {}, [](const auto& one) { return one.second.packets; }));
  const u64 end = header.sequence + header.count;
  Extent& extent = sessions_.try_emplace(header.session, Extent{header.sequence, end}).first->second;
  const bool is_copy = header.sequence == extent.first && end == extent.end;
  extent = {std::min(extent.first, header.sequence), std::max(extent.end, end), extent.packets + (is_copy ? 0 : 1)};

  BlockWalk walk(network_framing(key_.feed), packet.data(), static_cast<u32>(packet.size()));
  u32 length = 0;
  for (u64 sequence = header.sequence; const u8* message = walk.next(length); ++sequence) {
    if (length != 0) learn_message(header.session, sequence, {message, length});
  }
}

u64 FlowProfile::packets_of(const SessionId& session) const {
  const auto known = sessions_.find(session);
  return known == sessions_.end() ? 0 : known->second.packets;
}

const SessionId& FlowProfile::session() const {
  return std::ranges::max_element(sessions_, {}, [](const auto& one) { return one.second.packets; })->first;
}

// A stray does not make an address that session's.
bool FlowProfile::carries(const SessionId& session) const {
  const u64 packets = packets_of(session);
  return packets > 1 || (packets == 1 && packets_of(this->session()) < 3);
}

// A line may have a corrupt packet, and two venues may open with the same directory. Empty when nothing tells.
std::optional<bool> FlowProfile::agrees_with(const FlowProfile& other) const {
  constexpr u64 kOrderWeight = 64;
  u64 alike = 0;
  u64 different = 0;
  bool shares_order = false;
  for (const auto& [place, sample] : samples_) {
    const auto [first, last] = other.samples_.equal_range(place);
    if (first == last || !carries(place.first) || !other.carries(place.first)) continue;
    const u64 content = sample.content;
    if (std::none_of(first, last, [&](const auto& theirs) { return theirs.second.content == content; })) {
      different += kOrderWeight;
      continue;
    }
    alike += sample.is_order ? kOrderWeight : 1;
    shares_order |= sample.is_order;
  }
  if (different > alike) return false;
  return shares_order ? std::optional(true) : std::nullopt;
}

// Their sequences are close, or this one goes on after the other has stopped.
bool FlowProfile::is_in_step_with(const FlowProfile& earlier) const {
  constexpr u64 kNear = 4096;
  return std::ranges::any_of(sessions_, [&](const auto& own) {
    if (!carries(own.first) || !earlier.carries(own.first)) return false;
    const Extent& theirs = earlier.sessions_.at(own.first);
    return own.second.end + kNear >= theirs.first &&
           (own.second.first <= theirs.end + kNear || earlier.last_frame_ < first_frame_);
  });
}

std::size_t FlowProfile::symbols_shared_with(const FlowProfile& other) const {
  return std::ranges::count_if(symbols_, [&](u64 symbol) { return other.symbols_.contains(symbol); });
}

FlowProfile::Kinship FlowProfile::line_of(const FlowProfile& earlier) const {
  if (key_.feed != earlier.key_.feed || key_.channel != earlier.key_.channel) return Kinship::kNone;
  const bool have_resets = reset_ && earlier.reset_;
  if (have_resets ? reset_ != earlier.reset_ : is_summary_channel() != earlier.is_summary_channel())
    return Kinship::kNone;
  if (const std::optional<bool> agrees = agrees_with(earlier)) return *agrees ? Kinship::kProven : Kinship::kNone;
  const bool may_be_other_channel = traits_of(key_.feed).addresses_channels && !have_resets && !is_summary_channel() &&
                                    symbols_shared_with(earlier) == 0;
  return !may_be_other_channel && is_in_step_with(earlier) ? Kinship::kLikely : Kinship::kNone;
}

bool FlowProfile::rivals(const FlowProfile& other) const {
  if (key_.feed != other.key_.feed || foreign_product_ != other.foreign_product_) return true;
  if (!traits_of(key_.feed).addresses_channels && key_.channel == other.key_.channel) return true;
  if (names_sessions(key_.feed)) return false;  // Only IEX has such channels.
  if (reset_ && other.reset_) return reset_->first != other.reset_->first || reset_->second == other.reset_->second;
  if (key_.address == other.key_.address || is_summary_channel() || other.is_summary_channel()) return false;
  // A venue has each symbol on one channel. A few on the wrong one are a fault, for the engine to mark.
  constexpr std::size_t kTooMany = 8;
  const std::size_t shared = symbols_shared_with(other);
  return shared >= kTooMany || 2 * shared > std::max(symbols_.size(), other.symbols_.size());
}

// An exchange's ports count up with its channels, and its senders and groups lie close together.
u64 FlowProfile::distance_to(const FlowProfile& other) const {
  const auto first_port = [](const FlowKey& key) { return static_cast<u16>(key.address - key.channel); };
  const auto bits_apart = [](u64 one, u64 another) { return static_cast<u64>(std::bit_width(one ^ another)); };
  if (key_.address == other.key_.address) return 0;
  const bool are_ports_unlike = traits_of(key_.feed).names_channels && first_port(key_) != first_port(other.key_);
  const bool may_be_stray = packets_of(session()) == 1;
  return u64{may_be_stray} << 41 | u64{are_ports_unlike} << 40 | bits_apart(sender_, other.sender_) << 32 |
         bits_apart(key_.address >> 16, other.key_.address >> 16) << 16 |
         apart(key_.address & UINT16_MAX, other.key_.address & UINT16_MAX);
}

}  // namespace depthwall

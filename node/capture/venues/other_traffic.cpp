#include "node/capture/venues/other_traffic.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/market/market_text.hpp"
#include "node/capture/itch/file_framing.hpp"
#include "node/capture/venues/flow_profile.hpp"

namespace depthwall {
namespace {

constexpr u32 kIexOldTopsProtocol = 0x8002;

std::string other_iex_feed(ByteView packet) {
  if (packet.size() < kIexHeaderBytes || packet[0] != 1) return {};
  const u64 protocol = load_little<2>(&packet[2]);
  if (protocol == kIexOldTopsProtocol) return "IEX TOPS 1.5, which has quotes but no depth";
  if (protocol == kIexTopsProtocol) return "IEX TOPS, which has quotes but no depth";
  const bool is_segment = protocol >> 8 == 0x80 && kIexHeaderBytes + load_little<2>(&packet[12]) == packet.size();
  return is_segment ? fmt::format("IEX's protocol 0x{:04X}", protocol) : "";
}

std::string looks_like(const CapturedDatagram& datagram) {
  if (datagram.flaw == Flaw::kLacksFragments) return "datagrams that lack some of their IP fragments";
  if (datagram.flaw == Flaw::kCutBeforeCapture) return "packets that were cut short before they were captured";
  if (datagram.flaw != Flaw::kNone) return {};
  const ByteView packet = datagram.payload;
  for (const Feed feed : {Feed::kIexDeep, Feed::kIexDeepPlus, Feed::kItch, Feed::kPillar, Feed::kPitch}) {
    const std::optional<PacketHeader> header = read_header(feed, packet);
    if (!header || !is_well_formed(feed, packet, *header)) continue;
    if (header->count == 0 || shows_feed(feed, packet)) return {};
    if (feed == Feed::kItch &&
        is_itch_4(packet.subspan(kMoldHeaderBytes + 2, load_big<2>(&packet[kMoldHeaderBytes])))) {
      return "ITCH 4.1, an older version";
    }
    return fmt::format("another version or dialect of {}", name_of(feed));
  }
  return other_iex_feed(packet);
}

template <class Counts>
auto commonest(const Counts& counts) {
  return std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
}

}  // namespace

void OtherTraffic::note(const CapturedDatagram& datagram) {
  if (const std::string feed = looks_like(datagram); !feed.empty()) ++feeds_[feed];
}

void OtherTraffic::note_unread(u32 layer) {
  if (layer != kNoLayer) ++layers_[layer];
}

std::string OtherTraffic::text() const {
  std::vector<std::string> parts;
  if (!feeds_.empty()) parts.push_back("it looks like " + commonest(feeds_)->first);
  if (!layers_.empty()) {
    const auto& [layer, frames] = *commonest(layers_);
    parts.push_back(fmt::format("{} of them {} {}", frames, frames == 1 ? "is" : "are", layer_name(layer)));
  }
  return fmt::format("{}", fmt::join(parts, "; "));
}

}  // namespace depthwall

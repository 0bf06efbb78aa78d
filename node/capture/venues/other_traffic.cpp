#include "node/capture/venues/other_traffic.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "feeds/recognise.hpp"

namespace depthwall {
namespace {

std::string looks_like(const CapturedDatagram& datagram) {
  if (datagram.flaw == Flaw::kLacksFragments) return "datagrams that lack some of their IP fragments";
  if (datagram.flaw == Flaw::kCutBeforeCapture) return "packets that were cut short before they were captured";
  return datagram.flaw == Flaw::kNone ? unsupported_feed_in(datagram.payload) : "";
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

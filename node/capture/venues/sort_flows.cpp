#include "node/capture/venues/sort_flows.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/address.hpp"
#include "common/market/market_text.hpp"
#include "node/sequence/lines/line_report.hpp"

namespace depthwall {
namespace {

using Kinship = FlowProfile::Kinship;

constexpr u64 kRival = UINT64_MAX;

// The lines of one sequence that has no venue yet.
struct NewChannel {
  std::vector<Flow*> lines;
  std::map<u32, u64> distances;  // To each venue.

  void measure(const Flow& sorted) {
    if (!sorted.venue) return;
    const FlowProfile& own = lines[0]->profile;
    u64& distance = distances.try_emplace(*sorted.venue, kRival - 1).first->second;
    if (distance == kRival) return;
    distance = own.rivals(sorted.profile) ? kRival : std::min(distance, own.distance_to(sorted.profile));
  }

  [[nodiscard]] std::pair<u32, u64> nearest() const {
    return *std::ranges::min_element(distances, {}, [](const auto& venue) { return venue.second; });
  }
};

void join(Flow& flow, const Flow& other_line, Kinship kinship) {
  constexpr u64 kFarBehind = 1 << 20;
  flow.venue = other_line.venue;
  flow.channel = other_line.channel;
  flow.line_a = other_line.line_a;
  flow.line = flow.line_a == &flow ? kLineA : kLineB;
  const bool is_behind = kinship == Kinship::kLikely && flow.profile.end() < other_line.end;
  flow.trails = is_behind && flow.line == kLineB ? &other_line : nullptr;
  if (is_behind && flow.profile.end() + kFarBehind < other_line.end) flow.venue.reset();
}

// A flow that has the same orders comes before one that only has a like sequence.
std::pair<Flow*, Kinship> other_line_among(const std::vector<Flow*>& earlier, const Flow& flow) {
  std::pair<Flow*, Kinship> best{nullptr, Kinship::kNone};
  for (Flow* other : earlier) {
    const Kinship kinship = flow.profile.line_of(other->profile);
    if (kinship > best.second) best = {other, kinship};
    if (kinship == Kinship::kProven) break;
  }
  return best;
}

void found_channel(Flow& flow, u32 venue, const std::vector<Flow*>& sorted) {
  flow.venue = venue;
  flow.channel = flow.profile.key().channel;
  flow.line = kLineA;
  flow.line_a = &flow;
  flow.trails = nullptr;
  if (!traits_of(flow.profile.key().feed).addresses_channels) return;
  for (const Flow* other : sorted) {
    if (other->venue == venue && !other->profile.is_summary_channel())
      flow.channel = std::max(flow.channel, other->channel + 1);
  }
}

// A channel that no venue can have founds one, before the others go to whichever is nearest.
void give_venues(std::vector<NewChannel> channels, std::vector<Flow*>& sorted) {
  for (NewChannel& channel : channels) {
    for (const Flow* flow : sorted) channel.measure(*flow);
  }
  while (!channels.empty()) {
    const auto next = std::ranges::min_element(channels, {}, [](const NewChannel& one) {
      return one.nearest().second == kRival ? 0 : one.nearest().second + 1;
    });
    const auto [nearest, distance] = next->nearest();
    const u32 venue = distance == kRival ? next->distances.rbegin()->first + 1 : nearest;
    const std::vector<Flow*> lines = std::move(next->lines);
    channels.erase(next);
    found_channel(*lines[0], venue, sorted);
    for (Flow* line : lines) {
      join(*line, *lines[0], Kinship::kProven);
      sorted.push_back(line);
      for (NewChannel& channel : channels) channel.measure(*line);
    }
  }
}

}  // namespace

void sort_flows(Flows& flows, u64 last_frame) {
  std::vector<Flow*> known;
  std::vector<Flow*> unsorted;
  for (auto& [key, flow] : flows) {
    if (flow.venue || flow.profile.first_frame() <= last_frame) (flow.venue ? known : unsorted).push_back(&flow);
  }
  std::ranges::sort(unsorted, {}, [](const Flow* flow) { return flow->profile.first_frame(); });

  std::vector<Flow*> sorted = known;
  std::vector<NewChannel> channels;
  for (Flow* flow : unsorted) {
    ++flow->times_sorted;
    flow->was_sorted_blind = !flow->profile.shows_feed();
    const auto [line, kinship] = other_line_among(known, *flow);
    known.push_back(flow);
    if (line != nullptr && line->venue) join(*flow, *line, kinship);
    const auto has_line = [line](const NewChannel& one) { return std::ranges::count(one.lines, line) != 0; };
    if (flow->venue) {
      sorted.push_back(flow);
    } else if (const auto channel = std::ranges::find_if(channels, has_line); channel != channels.end()) {
      channel->lines.push_back(flow);
    } else {
      channels.push_back({{flow}, {}});
    }
  }
  give_venues(std::move(channels), sorted);
}

std::string address_text(u64 flow) { return Address{static_cast<u32>(flow >> 16), static_cast<u16>(flow)}.text(); }

std::map<u32, std::string> name_venues(const Flows& flows) {
  std::map<u32, std::string> names;
  std::set<std::pair<u32, u64>> listed;
  for (const auto& [key, flow] : flows) {
    if (!flow.venue || !flow.profile.shows_feed() || !listed.emplace(*flow.venue, key.address).second) continue;
    std::string& name = names[*flow.venue];
    if (name.empty()) {
      name = name_of(key.feed);
      if (names_sessions(key.feed)) name += " " + session_name(key.feed, flow.profile.session());
      if (const std::optional<u8> product = flow.profile.foreign_product())
        name = fmt::format("NYSE's product {}", *product);
      name += " at ";
    } else {
      name += ", ";
    }
    name += address_text(key.address);
  }
  return names;
}

}  // namespace depthwall

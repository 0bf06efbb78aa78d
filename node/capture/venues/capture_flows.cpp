#include "node/capture/venues/capture_flows.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/service/log.hpp"
#include "node/capture/udp_frame.hpp"
#include "node/capture/venues/sort_flows.hpp"
#include "node/capture/venues/stray_sessions.hpp"
#include "node/sequence/lines/line_report.hpp"

namespace depthwall {
namespace {

using Kind = CaptureFlows::Place::Kind;

struct FeedPacket {
  FlowKey key;
  PacketHeader header;
};

// Cboe's unsequenced heartbeats, and NYSE's retransmission groups, say nothing of whose an address is.
std::optional<FeedPacket> recognise(const CapturedDatagram& datagram) {
  const std::optional<FeedHeader> found = recognise_header(datagram.payload);
  if (!found) return {};
  const auto& [feed, header] = *found;
  if (header.is_resent || (!names_sessions(feed) && header.sequence == 0)) return {};
  return FeedPacket{{datagram.flow, feed, header.channel.value_or(0)}, header};
}

bool may_found_flow(const FeedPacket& packet) {
  return !traits_of(packet.key.feed).beats_on_all_groups || packet.header.count != 0;
}

// Whether this packet can settle what its flow's earlier ones left open.
bool calls_for_sorting(const Flow& flow, const PacketHeader& header, ByteView packet) {
  constexpr u32 kSortsMax = 4;
  if (!flow.venue) return true;
  if (flow.times_sorted >= kSortsMax) return false;
  if (flow.trails != nullptr) return header.sequence + header.count > flow.trails->end;
  return flow.was_sorted_blind && shows_feed(flow.profile.key().feed, packet);
}

u64 weight(const Flow& flow) {
  return flow.profile.is_summary_channel() ? 0 : flow.profile.packets_of(flow.profile.session());
}

// Each is known by the address of its busiest channel's line A, which no lone packet can be.
void tell_venues(const Flows& flows, const std::map<u32, std::string>& names, const VenueWatcher& on_venue) {
  std::map<u32, const Flow*> busiest;
  for (const auto& [key, flow] : flows) {
    if (!flow.venue || !flow.profile.shows_feed()) continue;
    const Flow*& best = busiest[*flow.venue];
    if (best == nullptr || weight(flow) > weight(*best)) best = &flow;
  }
  for (const auto& [venue, flow] : busiest) {
    const FlowKey& key = (flow->line_a != nullptr ? flow->line_a : flow)->profile.key();
    on_venue({venue,
              key.feed,
              {static_cast<u32>(key.address >> 16), static_cast<u16>(key.address)},
              names.at(venue),
              flow->is_chosen()});
  }
}

}  // namespace

bool CaptureFlows::learn(HeldDatagram& held) {
  const CapturedDatagram& datagram = held.datagram;
  if (datagram.flaw != Flaw::kNone) return true;
  const std::optional<FeedPacket> packet = recognise(datagram);
  if (packet && flows_.size() < kFlowsMax && may_found_flow(*packet))
    flows_.try_emplace(packet->key, Flow{{packet->key, datagram.sender, datagram.frame}});
  const auto flow = packet ? flows_.find(packet->key) : flows_.end();
  if (!packet || flow == flows_.end()) {
    const auto near = flows_.lower_bound({datagram.flow, {}, 0});
    return packet || (near != flows_.end() && near->first.address == datagram.flow);
  }
  held.flow = &flow->second;
  held.header = packet->header;
  held.flow->profile.learn(held.header, datagram.payload, datagram.frame);
  return true;
}

bool CaptureFlows::may_open(const HeldDatagram& held) const {
  if (held.flow == nullptr || held.flow->profile.foreign_product()) return false;
  const FlowKey& key = held.flow->profile.key();
  return wanted_feed_.value_or(key.feed) == key.feed &&
         (!wanted_address_ || flow_to(*wanted_address_) == key.address) && shows_feed(key.feed, held.datagram.payload);
}

// The first that is heard, unless it is a lone packet among another's.
void CaptureFlows::choose(Lookahead& held) {
  const auto opens = [&](const HeldDatagram& one) { return may_open(one); };
  const auto packets = [](const HeldDatagram& one) {
    return one.flow->profile.is_summary_channel() ? 0 : one.flow->profile.packets_of(one.header.session);
  };
  auto first = std::ranges::find_if(held, opens);
  const u64 first_frame = first->datagram.frame;
  if (const u64 own = packets(*first); own < 2) {
    const auto is_better = [&](const HeldDatagram& one) {
      return one.flow != nullptr && packets(one) >= (own == 0 ? 1 : kPacketsToBelieve) && opens(one);
    };
    if (const auto better = std::find_if(first, held.end(), is_better); better != held.end()) first = better;
  }
  Flow& flow = *first->flow;
  feed_ = flow.profile.key().feed;
  flow.venue = Flow::kChosenVenue;
  flow.channel = flow.profile.key().channel;
  flow.line_a = &flow;
  // A capture can open with yesterday's heartbeats.
  std::erase_if(held, [&](const HeldDatagram& one) {
    return one.flow != nullptr && one.header.count == 0 && one.datagram.frame < first_frame;
  });
}

void CaptureFlows::sort(u64 last_frame) {
  sort_flows(flows_, last_frame);
  for (auto& [key, flow] : flows_) flow.is_line |= flow.line_a != nullptr && 2 * weight(flow) > weight(*flow.line_a);
  const std::map<u32, std::string> names = name_venues(flows_);
  if (on_venue_) return tell_venues(flows_, names, on_venue_);
  if (names.size() < 2) return;
  for (const auto& [venue, name] : names) {
    if (!logged_venues_.insert(venue).second) continue;
    if (venue == Flow::kChosenVenue) {
      log_warning("{} holds more than one venue; reading {}. --address HOST:PORT chooses another", file_, name);
    } else {
      log_warning("{}: skipping {}", file_, name);
    }
  }
}

std::vector<std::string> CaptureFlows::list_venues() {
  if (flows_.empty()) return {};
  flows_.begin()->second.venue = Flow::kChosenVenue;
  sort_flows(flows_, UINT64_MAX);
  std::vector<std::string> names;
  for (auto& [venue, name] : name_venues(flows_)) names.push_back(std::move(name));
  return names;
}

const Flow* CaptureFlows::chosen_flow_at(u64 address) const {
  for (auto flow = flows_.lower_bound({address, feed_, 0}); flow != flows_.end() && flow->first.address == address;
       ++flow) {
    if (flow->second.is_chosen()) return &flow->second;
  }
  return nullptr;
}

CaptureFlows::Place CaptureFlows::place_outside_flows(const CapturedDatagram& datagram, bool has_looked_ahead) {
  const std::optional<FeedPacket> packet = recognise(datagram);
  if (packet && may_found_flow(*packet)) {
    const auto known = flows_.find(packet->key);
    const bool has_room = known != flows_.end() || flows_.size() < kFlowsMax;
    const bool is_unsorted =
        known == flows_.end() || calls_for_sorting(known->second, packet->header, datagram.payload);
    if (has_room && is_unsorted && !has_looked_ahead) {
      if (known != flows_.end()) known->second.venue.reset();
      return {Kind::kNeedsLookahead};
    }
    if (!has_room) ++past_limit_;
    if (known != flows_.end() && known->second.profile.shows_feed()) {
      ++foreign_;
      return {};
    }
  }
  // The sequencer counts whatever else comes to the venue's addresses.
  const Flow* flow = chosen_flow_at(datagram.flow);
  return flow != nullptr && flow->address ? Place{Kind::kChosen, flow->line, *flow->address} : Place{};
}

// Judging takes a pass over the packets held, so it is rationed. The sequencer has its own guard against the rest.
bool CaptureFlows::is_worth_judging(const Flow& flow, const PacketHeader& header, ByteView packet) const {
  if (!names_sessions(feed_) || (flow.frame != 0 && header.session == flow.session)) return false;
  return !sessions_.contains(header.session) && judged_ < 256 + placed_ / 4096 && is_well_formed(feed_, packet, header);
}

// The sequencer believes a channel that has an address of its own, which a lone packet from mid-session has not earned.
u8 CaptureFlows::number_address(const Flow& flow) {
  if (!traits_of(feed_).names_channels) return static_cast<u8>(flow.channel);
  const bool is_lone = flow.profile.packets_of(flow.session) == 1 && flow.sequence != 1;
  if (is_lone || address_numbers_.size() == kChannelsMax) return 0;
  return address_numbers_.try_emplace(flow.line_a->profile.key().address, address_numbers_.size()).first->second;
}

CaptureFlows::Place CaptureFlows::pass_on(Flow& flow, const PacketHeader& header, u64 frame) {
  if (flow.session == header.session ? header.sequence != 0 : sessions_.contains(header.session)) {
    flow.session = header.session;
    flow.sequence = header.sequence;
    flow.end = header.sequence + header.count;
  }
  flow.frame = frame;
  // It repeats the other channels' mappings and statuses, and adds nothing to the books.
  if (flow.profile.is_summary_channel() || (traits_of(feed_).beats_on_all_groups && !flow.profile.shows_feed()))
    return {};
  has_too_many_channels_ |= flow.channel >= kChannelsMax;
  if (flow.channel >= kChannelsMax) return {};
  if (!flow.address) flow.address = number_address(flow);
  // Where repair groups look like lines, what is behind line A can only fill a gap.
  const bool is_behind =
      traits_of(feed_).resends_unflagged && header.sequence != 0 && header.sequence < flow.line_a->sequence;
  if (is_behind || flow.trails != nullptr) return {Kind::kChosen, kRepair, *flow.address, flow.is_line};
  flow.is_line |= header.count != 0 && flow.end > flow.line_a->end;
  return {Kind::kChosen, flow.line, *flow.address};
}

CaptureFlows::Place CaptureFlows::place(const CapturedDatagram& datagram, Lookahead* held) {
  ++placed_;
  const std::optional<PacketHeader> header = read_header(feed_, datagram.payload);
  const auto known = header ? flows_.find({datagram.flow, feed_, header->channel.value_or(0)}) : flows_.end();
  if (!header || known == flows_.end() || !known->second.is_chosen())
    return place_outside_flows(datagram, held != nullptr);
  Flow& flow = known->second;
  if (held == nullptr && calls_for_sorting(flow, *header, datagram.payload)) {
    flow.venue.reset();
    return {Kind::kNeedsLookahead};
  }
  if (is_worth_judging(flow, *header, datagram.payload)) {
    if (held == nullptr) return {Kind::kNeedsLookahead};
    ++judged_;
    if (held->front().flow == &flow) mark_strays(*held, flows_);
    if (held->front().is_stray) {
      count_stray(held->front());
      return {};
    }
    sessions_.insert(header->session);
  }
  return pass_on(flow, *header, datagram.frame);
}

void CaptureFlows::count_stray(const HeldDatagram& stray) {
  ++foreign_;
  if (!first_stray_.empty()) return;
  first_stray_ = fmt::format(", such as one of {} at {} in frame {}", session_name(feed_, stray.header.session),
                             address_text(stray.datagram.flow), stray.datagram.frame);
}

std::optional<u8> CaptureFlows::foreign_product() const {
  for (const auto& [key, flow] : flows_) {
    if (flow.profile.foreign_product()) return flow.profile.foreign_product();
  }
  return {};
}

std::string CaptureFlows::damage() const {
  if (has_too_many_channels_) return fmt::format("the capture has more than {} channels", kChannelsMax);
  return {};
}

std::string CaptureFlows::notice() const {
  std::vector<std::string> parts;
  if (foreign_ != 0 && (!on_venue_ || !first_stray_.empty()))
    parts.push_back(fmt::format("foreign packets, of another session or venue, skipped: {}{}", foreign_, first_stray_));
  if (past_limit_ != 0)
    parts.push_back(fmt::format("packets to more than {} addresses, skipped: {}", kFlowsMax, past_limit_));
  return fmt::format("{}", fmt::join(parts, "; "));
}

}  // namespace depthwall

#include "node/capture/venues/venue_reader.hpp"

#include <fmt/format.h>

#include <thread>

#include "common/base/error.hpp"
#include "common/market/market_text.hpp"
#include "common/service/run_loop.hpp"
#include "node/capture/venues/other_traffic.hpp"
#include "node/receive/packet_source.hpp"

namespace depthwall {
namespace {

using Kind = CaptureFlows::Place::Kind;
using Result = DatagramReader::Result;

std::string joined(std::vector<std::string> parts) {
  std::erase(parts, "");
  return fmt::format("{}", fmt::join(parts, "; "));
}

void wait_for_input() {
  if (stop_requested()) throw Stopped();
  std::this_thread::sleep_for(std::chrono::microseconds(200));
}

}  // namespace

VenueReader::VenueReader(InputStream& stream, std::optional<Feed> feed, std::optional<Address> address,
                         VenueWatcher on_venue)
    : stream_(stream), flows_(stream.name(), feed, address, std::move(on_venue)) {
  find_venue(feed, address);
  begin_lookahead(held_.back());
  while (!has_read_ahead()) {
    if (!read_ahead()) wait_for_input();
  }
  // NYSE's product is named only in a reset, which may have come since.
  if (std::ranges::none_of(held_, [&](const HeldDatagram& one) { return flows_.may_open(one); }))
    refuse(feed, address, "");
  flows_.choose(held_);
  sort_flows();
  first_layout_ = layout();
}

u64 VenueReader::layout() const {
  u64 digest = 0;
  for (const auto& [key, flow] : flows_.all()) {
    if (flow.is_chosen()) digest = scramble(scramble(digest + key.address) + (u64{flow.channel} << 8 | flow.line));
  }
  return digest;
}

std::optional<SourcePlace> VenueReader::place() const {
  std::optional<SourcePlace> place = held_.empty() && layout() == first_layout_ ? reader_.place(!front_) : std::nullopt;
  if (place) place->layout ^= first_layout_;
  return place;
}

bool VenueReader::resume_at(SourcePlace place) {
  held_.clear();
  place.layout ^= first_layout_;
  return reader_.resume_at(place);
}

// What came shortly before is held too, since it may be of the venue's other lines and channels.
void VenueReader::find_venue(std::optional<Feed> feed, std::optional<Address> address) {
  OtherTraffic traffic;
  for (CapturedDatagram datagram; !reader_.finished();) {
    if (stop_requested()) throw Stopped();
    const Result result = reader_.next(datagram);
    if (result == Result::kNothingYet) wait_for_input();
    if (result == Result::kOtherFrame) traffic.note_unread(reader_.unread_layer());
    if (result != Result::kDatagram) continue;
    if (hold(datagram) && flows_.may_open(held_.back())) return;
    traffic.note(datagram);
    while (!held_.empty() && held_.front().bytes_read + kLookaheadBytes < reader_.frame_bytes()) held_.pop_front();
  }
  refuse(feed, address, traffic.text());
}

void VenueReader::refuse(std::optional<Feed> feed, std::optional<Address> address, std::string traffic) {
  if (const std::optional<u8> product = flows_.foreign_product(); product && !address && !feed) {
    throw Failure("{} holds NYSE's product {}, not an Integrated feed: it is another feed, version or dialect",
                  stream_.name(), *product);
  }
  const std::string venues = joined(flows_.list_venues());
  const u32 snapshot_length = reader_.snapshot_length();
  const std::string detail =
      joined({venues.empty() ? std::move(traffic) : "it has " + venues,
              snapshot_length == 0 ? "" : fmt::format("its snapshot length cuts packets at {} bytes", snapshot_length),
              reader_.damage()});
  throw Failure("{} holds no {} packets{} among its {} frames{}{}", stream_.name(),
                feed ? name_of(*feed) : "ITCH 5, IEX DEEP, DEEP+, PITCH or Pillar",
                address ? " to " + address->text() : "", reader_.frames(), detail.empty() ? "" : ": ", detail);
}

bool VenueReader::hold(const CapturedDatagram& datagram) {
  HeldDatagram held{.datagram = datagram, .bytes_read = reader_.frame_bytes(), .read_at = steady_now()};
  if (!flows_.learn(held)) return false;
  held.payload.assign(datagram.payload.begin(), datagram.payload.end());
  held.datagram.payload = held.payload;
  held_.push_back(std::move(held));
  return true;
}

void VenueReader::begin_lookahead(const HeldDatagram& from) {
  has_waited_enough_ = false;
  lookahead_end_ = from.bytes_read + kLookaheadBytes;
  lookahead_deadline_ = stream_.progress() ? kNever : from.read_at + kPipeLookahead;
}

bool VenueReader::has_read_ahead() const {
  return reader_.finished() || reader_.frame_bytes() >= lookahead_end_ || has_waited_enough_;
}

bool VenueReader::read_ahead() {
  CapturedDatagram datagram;
  const Result result = reader_.next(datagram);
  if (result == Result::kDatagram) hold(datagram);
  has_waited_enough_ = result == Result::kNothingYet && steady_now() >= lookahead_deadline_;
  return result != Result::kNothingYet || has_read_ahead();
}

// Too little has been seen of a flow that began near the end of what is held.
void VenueReader::sort_flows() {
  const bool has_more = !reader_.finished() && reader_.frame_bytes() >= lookahead_end_;
  const u64 middle = std::max(held_.front().datagram.frame, held_[held_.size() / 2].datagram.frame);
  flows_.sort(has_more ? middle : UINT64_MAX);
}

Kind VenueReader::take(const CapturedDatagram& datagram, Lookahead* held) {
  if (datagram.flaw != Flaw::kNone) {
    partial_.note(datagram, feed(), flows_.all());
    return Kind::kSkipped;
  }
  const CaptureFlows::Place place = flows_.place(datagram, held);
  if (place.kind == Kind::kChosen) {
    // Field by field, since copying a whole that has just been put together stalls.
    Packet& packet = front_.emplace(Packet{});
    packet.bytes = datagram.payload;
    packet.time = datagram.time;
    packet.line = place.line;
    packet.address = place.address;
    packet.is_line_b_behind = place.is_line_b_behind;
  }
  return place.kind;
}

bool VenueReader::advance() {
  if (is_reading_ahead_ && !has_read_ahead()) return read_ahead();
  const bool has_looked_ahead = std::exchange(is_reading_ahead_, false);
  if (has_looked_ahead) sort_flows();
  Kind kind = Kind::kSkipped;
  if (held_.empty()) {
    CapturedDatagram datagram;
    const Result result = reader_.next(datagram);
    if (result != Result::kDatagram) return result == Result::kOtherFrame;
    kind = take(datagram, nullptr);
    if (kind != Kind::kNeedsLookahead || !hold(datagram)) return true;
  } else if (held_.front().is_stray) {
    flows_.count_stray(held_.front());
  } else {
    kind = take(held_.front().datagram, has_looked_ahead ? &held_ : nullptr);
  }
  if (kind == Kind::kSkipped) held_.pop_front();
  is_reading_ahead_ = kind == Kind::kNeedsLookahead;
  if (is_reading_ahead_) begin_lookahead(held_.front());
  return true;
}

void VenueReader::pop() {
  front_.reset();
  if (!held_.empty()) held_.pop_front();
}

std::string VenueReader::damage() const { return joined({reader_.damage(), flows_.damage(), partial_.damage()}); }
std::string VenueReader::notice() const { return joined({flows_.notice(), partial_.notice()}); }

}  // namespace depthwall

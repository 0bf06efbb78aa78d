#include "node/archive/archive_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "common/base/error.hpp"
#include "common/market/frame.hpp"
#include "common/market/market_text.hpp"
#include "common/service/run_loop.hpp"
#include "feeds/packet_header.hpp"
#include "node/receive/packet_source.hpp"

namespace depthwall::archive {
namespace {

// Empty unless the header is one that a node could have written.
std::vector<u64> flows_of(const Header& header) {
  const u64 lines = header.lines_size();
  const bool is_sound = header.addresses() != 0 && header.addresses() <= kChannelsMax &&
                        (lines == header.addresses() || lines == 2 * u64{header.addresses()}) &&
                        is_venue_name(header.venue());
  std::vector<u64> flows;
  for (const Header::Line& line : header.lines()) flows.push_back(flow_to({line.ip(), static_cast<u16>(line.port())}));
  return is_sound ? flows : std::vector<u64>();
}

}  // namespace

ArchiveReader::ArchiveReader(InputStream& stream) : stream_(stream) {
  while (!has_header_) {
    if (is_finished_ || damaged_frames_ != 0) throw Failure("{}: the recording's header is damaged", stream.name());
    if (stop_requested()) throw Stopped();
    if (!advance()) std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
}

void ArchiveReader::note_lack(std::string lack) {
  if (lack.empty() || next_header_ || is_skipping_) return;
  has_new_lack_ = true;
  if (lacks_++ == 0) first_lack_ = lack;
  if (damage_.empty()) damage_ = std::move(lack);
}

void ArchiveReader::take_header(const Header& header) {
  std::vector<u64> flows = flows_of(header);
  if (!has_header_) {
    if (flows.empty()) throw Failure("{}: the recording's header is damaged", stream_.name());
    const auto named = std::ranges::find(kFeeds, header.feed(), [](Feed feed) { return name_of(feed); });
    if (named == kFeeds.end())
      throw Failure("{} is of an unknown feed, '{}'", stream_.name(), printable(header.feed()));
    feed_ = *named;
    header_ = header;
  } else if (flows.empty() || header.feed() != header_.feed() || header.venue() != header_.venue()) {
    throw Failure("{} is not of {}'s {} feed, as the recording before it is; give each its own name", stream_.name(),
                  header_.venue(), header_.feed());
  } else if (header.part() == 0) {
    may_go_on_ = (may_go_on_ || !next_header_) && header.is_restart() && header.addresses() == header_.addresses();
    next_header_ = header;
    early_.clear();
  } else if (is_skipping_ && !next_header_) {
    frames_.skip_part();
  } else if (header.is_restart() && !next_header_) {
    front_ = {.kind = Entry::Kind::kNote, .time = time_};
  }
  has_header_ = true;
  flows_ = std::move(flows);
}

void ArchiveReader::take_note(Nanos time) {
  note_lack(parts_.take(note_, time_));
  if (note_.has_header()) return take_header(note_.header());
  if (next_header_ && note_.has_snapshot_packet()) {
    front_ = {.kind = Entry::Kind::kNewSession, .time = time};
  } else if (!next_header_ && !is_skipping_ && !note_.has_end() && !note_.has_packets_left_out()) {
    front_ = {.kind = Entry::Kind::kNote, .time = time};
  }
}

void ArchiveReader::take_packet(const UdpDatagram& datagram, Nanos time) {
  constexpr std::size_t kEarlyMax = 4 * kChannelsMax;
  const u32 addresses = (next_header_ ? *next_header_ : header_).addresses();
  const auto place = static_cast<std::size_t>(std::ranges::find(flows_, datagram.flow) - flows_.begin());
  const u64 repair_line = datagram.flow - flow_to(kFirstRepairLine);
  if (place == flows_.size() && repair_line >= kChannelsMax) return;
  const Line line = place == flows_.size() ? kRepair : place < addresses ? kLineA : kLineB;
  const auto address = static_cast<u8>(line == kRepair ? repair_line : place - (line == kLineA ? 0 : addresses));
  if (!next_header_) {
    if (!is_skipping_) front_ = {Entry::Kind::kPacket, line, address, time, datagram.payload};
    return;
  }
  const PacketHeader header = read_header(feed_, datagram.payload).value_or(PacketHeader{});
  if (header.count != 0 && (header.sequence != 0 || names_sessions(feed_))) {
    front_ = {Entry::Kind::kNewSession, line, address, early_.empty() ? time : early_.front().entry.time,
              datagram.payload};
    return;
  }
  if (early_.size() == kEarlyMax) early_.pop_front();
  early_.push_back({{Entry::Kind::kPacket, line, address, time}, {datagram.payload.begin(), datagram.payload.end()}});
}

void ArchiveReader::finish() {
  is_finished_ = true;
  if (stream_.is_being_written()) return;
  note_lack(frames_.take_damage());
  note_lack(parts_.at_end(time_));
}

bool ArchiveReader::advance() {
  if (has_new_lack_ && !is_finished_) {
    front_ = {.kind = Entry::Kind::kLack, .time = time_};
    return true;
  }
  is_front_early_ = !next_header_ && !early_.empty();
  if (is_front_early_) {
    front_ = early_.front().entry;
    front_->bytes = early_.front().bytes;
    return true;
  }
  const std::optional<CapturedFrame> frame = frames_.front();
  if (!frame) {
    if (frames_.finished() && !is_finished_) finish();
    return false;
  }
  if (!frames_.damage().empty()) note_lack(frames_.take_damage());
  const std::optional<UdpDatagram> datagram = unseal(frame->bytes);
  if (!datagram) {
    ++damaged_frames_;
    note_lack(fmt::format("a frame of the recording fails its checksum at {}", stream_.where()));
  } else if (datagram->flow != flow_to(kNotes)) {
    take_packet(*datagram, frame->time);
  } else if (std::optional<Note> note = read_note(datagram->payload)) {
    note_ = std::move(*note);
    take_note(frame->time);
  }
  if (datagram) time_ = frame->time;
  if (!front_) frames_.pop();
  return true;
}

// The frame that showed a new session is read again after that session's heartbeats.
void ArchiveReader::pop() {
  const Entry entry = std::exchange(front_, std::nullopt).value_or(Entry());
  if (entry.kind == Entry::Kind::kNewSession) {
    header_ = std::exchange(next_header_, std::nullopt).value_or(header_);
    is_skipping_ = is_first_session_ = false;
  } else if (entry.kind == Entry::Kind::kLack) {
    has_new_lack_ = false;
  } else if (is_front_early_) {
    early_.pop_front();
  } else {
    frames_.pop();
  }
  // Positions show what every channel lacks.
  if (entry.kind == Entry::Kind::kNewSession || (entry.kind == Entry::Kind::kNote && note_.has_positions()))
    damage_.clear();
}

void ArchiveReader::go_on() {
  header_ = std::exchange(next_header_, std::nullopt).value_or(header_);
  front_.reset();
  if (is_skipping_) early_.clear();
}

std::optional<SourcePlace> ArchiveReader::place() const {
  return is_first_session_ && !next_header_ && early_.empty() && damage_.empty() ? frames_.place(false) : std::nullopt;
}

bool ArchiveReader::resume_at(const SourcePlace& place) {
  parts_.skip();
  time_ = place.time;
  return frames_.resume_at(place);
}

void ArchiveReader::save(ImageWriter& writer) const {
  writer.put(lacks_, left_out_before_ + parts_.left_out());
  writer.put_list(first_lack_);
}

void ArchiveReader::restore(ImageReader& reader) {
  reader.take(lacks_, left_out_before_);
  reader.take_list(first_lack_);
}

void ArchiveReader::skip_session() {
  if (front_ && front_->kind == Entry::Kind::kNewSession) return;
  if (front_) pop();
  if (!next_header_) early_.clear();
  is_skipping_ = true;
}

std::string ArchiveReader::notice() const {
  std::vector<std::string> parts;
  if (lacks_ != 0 && first_lack_ != damage_)
    parts.push_back(first_lack_ + (lacks_ > 1 ? fmt::format(" (the first of {} flaws)", lacks_) : ""));
  if (const u64 left_out = left_out_before_ + parts_.left_out(); left_out != 0)
    parts.push_back(fmt::format("packets left out in all: {}", left_out));
  if (is_finished_ && !is_skipping_ && stream_.is_being_written()) parts.emplace_back("it is still being recorded");
  return fmt::format("{}", fmt::join(parts, "; "));
}

}  // namespace depthwall::archive

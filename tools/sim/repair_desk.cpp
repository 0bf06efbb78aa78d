#include "tools/sim/repair_desk.hpp"

#include "node/recovery/gap_request.hpp"
#include "node/recovery/soup.hpp"

namespace depthwall::sim {
namespace {

constexpr std::size_t kRequestBytesMax = 65536;
constexpr std::size_t kIexRepliesMax = 4;
constexpr std::size_t kSegmentBytesMax = 65535;

u64 iex_request_bytes(ByteView request) { return kIexRequestBytes + kIexRangeBytes * load_little<4>(&request[12]); }

}  // namespace

class RepairDesk::GlimpseService final : public StreamService {
 public:
  explicit GlimpseService(const RepairDesk& desk) : desk_(desk) {}

  void receive(ByteView bytes) override {
    if (in_.size() < kRequestBytesMax) in_.insert(in_.end(), bytes.begin(), bytes.end());
  }

 private:
  void produce() override {
    const std::optional<soup::Packet> login = soup::first_packet(in_);
    if (!login || has_answered_) return;
    has_answered_ = true;
    const std::string expected = soup::padded(desk_.credentials_);
    const bool is_open_to_all = desk_.credentials_.user.empty() && desk_.credentials_.password.empty();
    if (login->type != 'L' || login->payload.size() < expected.size() + soup::kSessionLetters + soup::kNumberDigits ||
        !(is_open_to_all || login->payload.starts_with(expected))) {
      out_ = soup::packet('J', "A");
      is_done_ = true;
      return;
    }
    const Bytes header = desk_.heartbeat();
    out_ =
        soup::packet('A', std::string(header.begin(), header.begin() + soup::kSessionLetters) + soup::number_field(1));
    desk_.image_.write(desk_.feed_.sent() + 1, out_);
  }

  const RepairDesk& desk_;
  Bytes in_;
  bool has_answered_ = false;
};

class RepairDesk::GapFillService final : public StreamService {
 public:
  explicit GapFillService(const RepairDesk& desk) : desk_(desk) {}

  void receive(ByteView bytes) override {
    if (ranges_ || is_done_) return;
    in_.insert(in_.end(), bytes.begin(), bytes.end());
    if (in_.size() < kIexRequestBytes || in_.size() < std::min<u64>(iex_request_bytes(in_), kRequestBytesMax)) return;
    ranges_ = desk_.read_request(in_);
    is_done_ = !ranges_ || ranges_->empty();
    if (ranges_ && ranges_->empty()) out_ = desk_.heartbeat();
  }

 private:
  void produce() override {
    if (!ranges_ || is_done_) return;
    Range& range = (*ranges_)[served_];
    const u16 count = desk_.archive_.write_packet(range.first, range.end, kSegmentBytesMax, out_).count;
    range.first += count;
    is_done_ = count == 0 || (range.first == range.end && ++served_ == ranges_->size());
  }

  const RepairDesk& desk_;
  Bytes in_;
  std::optional<std::vector<Range>> ranges_;
  std::size_t served_ = 0;
};

RepairDesk::RepairDesk(const SimFeed& feed, bool serves_snapshots, Credentials credentials)
    : feed_(feed), serves_snapshots_(serves_snapshots), credentials_(std::move(credentials)) {}

void RepairDesk::add(ByteView packet) {
  archive_.add(packet);
  if (serves_snapshots_) image_.add(packet);
}

Bytes RepairDesk::heartbeat() const {
  const Framing framing = network_framing(feed_.feed());
  Bytes packet(header_bytes(framing));
  feed_.write_header(framing, packet.data(), {feed_.sent() + 1, header_bytes(framing), 0}, feed_.stream_offset());
  return packet;
}

std::optional<std::vector<RepairDesk::Range>> RepairDesk::read_request(ByteView request) const {
  const Bytes header = heartbeat();
  if (feed_.feed() == Feed::kItch) {
    if (request.size() != kMoldHeaderBytes || !std::equal(header.begin(), header.begin() + 10, request.begin()))
      return {};
    const u64 first = load_big<8>(&request[10]);
    return std::vector<Range>{{first, first + load_big<2>(&request[18])}};
  }
  if (request.size() < kIexRequestBytes || request.size() != iex_request_bytes(request) || request[0] != 1 ||
      request[1] != 1 || !std::equal(&header[2], &header[12], &request[2])) {
    return {};
  }
  std::vector<Range> ranges;
  for (std::size_t at = kIexRequestBytes; at < request.size(); at += kIexRangeBytes) {
    const Range range{load_little<8>(&request[at]), load_little<8>(&request[at + 8]) + 1};
    if (range.first >= range.end || range.first < (ranges.empty() ? 1 : ranges.back().end)) return {};
    ranges.push_back(range);
  }
  return ranges;
}

std::vector<Bytes> RepairDesk::answer(ByteView request) const {
  const std::optional<std::vector<Range>> ranges = read_request(request);
  if (!ranges) return {};
  if (ranges->empty()) return {heartbeat()};
  std::vector<Bytes> replies;
  for (Range range : *ranges) {
    for (Bytes reply; replies.size() < (feed_.feed() == Feed::kItch ? 1 : kIexRepliesMax);) {
      const u16 count = archive_.write_packet(range.first, range.end, SimFeed::kPacketBytesMax, reply).count;
      if (count == 0) break;
      range.first += count;
      replies.push_back(reply);
    }
  }
  return replies;
}

std::unique_ptr<StreamService> RepairDesk::accept() const {
  if (feed_.feed() == Feed::kItch) return std::make_unique<GlimpseService>(*this);
  return std::make_unique<GapFillService>(*this);
}

}  // namespace depthwall::sim

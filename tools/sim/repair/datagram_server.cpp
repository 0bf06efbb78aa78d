// MoldUDP64's re-requests with GLIMPSE, and IEX-TP's gap fill with SNAP.
#include "feeds/iex/snap_messages.hpp"
#include "feeds/itch/soup.hpp"
#include "tools/sim/repair/archive.hpp"
#include "tools/sim/repair/glimpse_image.hpp"
#include "tools/sim/repair/repair_server.hpp"
#include "tools/sim/repair/snap_image.hpp"

namespace depthwall::sim {
namespace {

constexpr std::size_t kRequestBytesMax = 65536;
constexpr std::size_t kIexRepliesMax = 4;
constexpr std::size_t kSegmentBytesMax = 65535;

u64 iex_request_bytes(ByteView request) { return iex::kRequestBytes + iex::kRangeBytes * load_little<4>(&request[12]); }

class DatagramServer final : public RepairServer {
 public:
  DatagramServer(const SimFeed& feed, RepairServerConfig config)
      : feed_(feed), serves_snapshots_(config.serves_snapshots), credentials_(std::move(config.credentials)) {}

  void add(u8 /*channel*/, ByteView packet) override {
    archive_.add(packet);
    if (serves_snapshots_) feed_.feed() == Feed::kItch ? image_.add(packet) : snap_image_.add(packet);
  }

  [[nodiscard]] std::vector<Bytes> answer(ByteView request) const override;
  std::unique_ptr<StreamService> accept(std::optional<u8> spin_channel) override;
  [[nodiscard]] std::size_t snapshot_orders() const override { return image_.orders() + snap_image_.orders(); }

 private:
  class GlimpseService;
  class GapFillService;
  class SnapService;

  struct Range {
    u64 first;
    u64 end;
  };

  [[nodiscard]] std::optional<std::vector<Range>> read_request(ByteView request) const;
  [[nodiscard]] Bytes heartbeat() const { return feed_.heartbeat(0); }

  const SimFeed& feed_;
  bool serves_snapshots_;
  Credentials credentials_;
  Archive archive_{feed_, 0};
  GlimpseImage image_;
  SnapImage snap_image_;
};

class DatagramServer::GlimpseService final : public StreamService {
 public:
  explicit GlimpseService(const DatagramServer& repair_server) : repair_server_(repair_server) {}

  void receive(ByteView bytes) override {
    if (in_.size() < kRequestBytesMax) in_.insert(in_.end(), bytes.begin(), bytes.end());
  }

 private:
  void produce() override {
    const std::optional<soup::Packet> login = soup::first_packet(in_);
    if (!login || has_answered_) return;
    has_answered_ = true;
    const std::string expected = soup::padded(repair_server_.credentials_);
    const bool is_open_to_all =
        repair_server_.credentials_.user.empty() && repair_server_.credentials_.password.empty();
    if (login->type != 'L' || login->payload.size() < expected.size() + soup::kSessionLetters + soup::kNumberDigits ||
        !(is_open_to_all || login->payload.starts_with(expected))) {
      out_ = soup::packet('J', "A");
      is_done_ = true;
      return;
    }
    const Bytes header = repair_server_.heartbeat();
    out_ =
        soup::packet('A', std::string(header.begin(), header.begin() + soup::kSessionLetters) + soup::number_field(1));
    repair_server_.image_.write(repair_server_.feed_.sent() + 1, out_);
  }

  const DatagramServer& repair_server_;
  Bytes in_;
  bool has_answered_ = false;
};

class DatagramServer::GapFillService final : public StreamService {
 public:
  explicit GapFillService(const DatagramServer& repair_server) : repair_server_(repair_server) {}

  void receive(ByteView bytes) override {
    if (ranges_ || is_done_) return;
    in_.insert(in_.end(), bytes.begin(), bytes.end());
    if (in_.size() < iex::kRequestBytes || in_.size() < std::min<u64>(iex_request_bytes(in_), kRequestBytesMax)) return;
    ranges_ = repair_server_.read_request(in_);
    is_done_ = !ranges_ || ranges_->empty();
    if (ranges_ && ranges_->empty()) out_ = repair_server_.heartbeat();
  }

 private:
  void produce() override {
    if (!ranges_ || is_done_) return;
    Range& range = (*ranges_)[served_];
    const u16 count = repair_server_.archive_.write_packet(range.first, range.end, kSegmentBytesMax, out_).count;
    range.first += count;
    is_done_ = count == 0 || (range.first == range.end && ++served_ == ranges_->size());
  }

  const DatagramServer& repair_server_;
  Bytes in_;
  std::optional<std::vector<Range>> ranges_;
  std::size_t served_ = 0;
};

class DatagramServer::SnapService final : public StreamService {
 public:
  explicit SnapService(const DatagramServer& repair_server) : repair_server_(repair_server) {}

  void receive(ByteView bytes) override {
    if (in_.size() < kRequestBytesMax) in_.insert(in_.end(), bytes.begin(), bytes.end());
  }

  [[nodiscard]] Nanos patience() const override { return 10 * kSecond; }

 private:
  void produce() override {
    const ByteView request = iex::snap::first_message(in_);
    if (request.empty()) return;
    if (const u8 reason = reason_to_refuse(request); reason != 0) {
      out_ = iex::snap::blank(iex::snap::kError, iex::snap::kBodyAt + 1);
      out_.back() = reason;
    } else {
      out_ = repair_server_.snap_image_.write(repair_server_.heartbeat(), repair_server_.feed_.sent());
    }
    in_.clear();
  }

  [[nodiscard]] u8 reason_to_refuse(ByteView request) const {
    using iex::snap::kSessionAt;
    if (request.size() != iex::snap::kRequestBytes || request[2] != iex::snap::kRequest) return 'U';
    const std::string& token = repair_server_.credentials_.token;
    const Bytes expected = iex::snap::request(token, {}, 0);
    if (!token.empty() && !std::equal(expected.data(), &expected[kSessionAt], request.data())) return 'A';
    const Bytes header = repair_server_.heartbeat();
    if (!std::equal(&header[4], &header[8], &request[kSessionAt])) return 'C';
    if (!std::equal(&header[8], &header[12], &request[kSessionAt + 4])) return 'S';
    return load_little<8>(&request[kSessionAt + 8]) > repair_server_.feed_.sent() ? 'R' : 0;
  }

  const DatagramServer& repair_server_;
  Bytes in_;
};

std::optional<std::vector<DatagramServer::Range>> DatagramServer::read_request(ByteView request) const {
  const Bytes header = heartbeat();
  if (feed_.feed() == Feed::kItch) {
    if (request.size() != kMoldHeaderBytes || !std::equal(header.begin(), header.begin() + 10, request.begin()))
      return {};
    const u64 first = load_big<8>(&request[10]);
    return std::vector<Range>{{first, first + load_big<2>(&request[18])}};
  }
  if (request.size() < iex::kRequestBytes || request.size() != iex_request_bytes(request) || request[0] != 1 ||
      request[1] != 1 || !std::equal(&header[2], &header[12], &request[2])) {
    return {};
  }
  std::vector<Range> ranges;
  for (std::size_t at = iex::kRequestBytes; at < request.size(); at += iex::kRangeBytes) {
    const Range range{load_little<8>(&request[at]), load_little<8>(&request[at + 8]) + 1};
    if (range.first >= range.end || range.first < (ranges.empty() ? 1 : ranges.back().end)) return {};
    ranges.push_back(range);
  }
  return ranges;
}

std::vector<Bytes> DatagramServer::answer(ByteView request) const {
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

std::unique_ptr<StreamService> DatagramServer::accept(std::optional<u8> spin_channel) {
  if (feed_.feed() == Feed::kItch) return std::make_unique<GlimpseService>(*this);
  if (spin_channel) return std::make_unique<SnapService>(*this);
  return std::make_unique<GapFillService>(*this);
}

}  // namespace

std::unique_ptr<RepairServer> make_datagram_server(const SimFeed& feed, RepairServerConfig config) {
  return std::make_unique<DatagramServer>(feed, std::move(config));
}

}  // namespace depthwall::sim

#include "feeds/iex/snap.hpp"

#include "feeds/iex/snap_messages.hpp"

namespace depthwall::iex {
namespace {

// A server may take its snapshots only now and then, and each request counts against the day's 1,000.
constexpr int kRequestsMax = 4;
constexpr Nanos kRequestSpacing = kSecond;

std::string_view meaning_of(u8 reason) {
  switch (reason) {
    case 'A': return "the server refused the token";
    case 'C': return "the server does not have this channel";
    case 'E': return "the server has a request under way already";
    case 'Q': return "the day's quota of snapshots is used up";
    case 'R': return "the server has no snapshot that is late enough";
    case 'S': return "the server does not have the lines' session";
    default: return "the server did not understand the request";
  }
}

class Snap final : public SnapshotRecovery {
 public:
  Snap(Feed feed, Dial dial, std::string token, std::size_t bytes_max, Nanos now)
      : dial_(std::move(dial)), token_(std::move(token)), bytes_max_(bytes_max), snapshot_(feed), began_at_(now) {}

  int step(RepairSink& /*sink*/, RepairedChannel& channel, Nanos now) override {
    int work = 0;
    if (stage_ == Stage::kWaiting && now >= ask_at_) connect(now);
    if (stage_ == Stage::kConnecting && server_->is_open()) ask(channel);
    if (stage_ == Stage::kAsking || stage_ == Stage::kDownloading) work = download(channel, now);
    if (outcome || stage_ == Stage::kWaiting) return work;
    if (stage_ != Stage::kDownloaded) {
      // A server that hangs up after its answer may have left much of it unread.
      watch_server({began_at_, heard_at_, stage_ == Stage::kDownloading}, work == 0 ? server_->ending() : "", now);
    } else if (snapshot_.next_sequence <= channel.missing().announced()) {
      hand_over(std::move(snapshot_), channel);
    } else {
      watch_lines(snapshot_, now - heard_at_);
    }
    return work;
  }

  [[nodiscard]] u64 covers_until() const override { return held_from_; }

 private:
  enum class Stage : u8 { kWaiting, kConnecting, kAsking, kDownloading, kDownloaded };

  void connect(Nanos now) {
    server_ = dial_();
    stream_.consume(stream_.unread().size());
    heard_at_ = now;
    stage_ = Stage::kConnecting;
  }

  void ask(RepairedChannel& channel) {
    channel.pause();
    if (requests_++ == 0) held_from_ = channel.gap_end();
    server_->send(snap::request(token_, channel.session(), held_from_ - 1));
    stage_ = Stage::kAsking;
  }

  int download(const RepairedChannel& channel, Nanos now) {
    if (stream_.fill_from(*server_) == 0) return 0;
    heard_at_ = now;
    while (!outcome && (stage_ == Stage::kAsking || stage_ == Stage::kDownloading)) {
      const ByteView message = snap::first_message(stream_.unread());
      if (message.empty()) break;
      received_ += stage_ == Stage::kDownloading ? message.size() : 0;
      read(message, channel, now);
      stream_.consume(message.size());
    }
    return 1;
  }

  void read(ByteView message, const RepairedChannel& channel, Nanos now) {
    const u8 type = message.size() > snap::kBodyAt ? message[2] : 0;
    const bool has_number = message.size() >= snap::kNumberBytes;
    if (stage_ == Stage::kAsking && type == snap::kError) {
      take_error(message[snap::kBodyAt], now);
    } else if (stage_ == Stage::kAsking && type == snap::kStart && has_number) {
      promised_ = load_little<8>(&message[snap::kBodyAt]);
      received_ = message.size();
      stage_ = Stage::kDownloading;
    } else if (stage_ == Stage::kDownloading && type == snap::kData) {
      take_data(message.subspan(snap::kBodyAt), channel);
    } else if (stage_ == Stage::kDownloading && type == snap::kEnd && has_number) {
      take_end(load_little<8>(&message[snap::kBodyAt]));
    } else {
      fail("the server does not speak IEX's SNAP");
    }
  }

  void take_error(u8 reason, Nanos now) {
    if (reason != 'R' || requests_ == kRequestsMax) {
      outcome = {.failure = std::string(meaning_of(reason)), .is_refusal = reason == 'A' || reason == 'Q'};
      return;
    }
    server_.reset();
    ask_at_ = now + kRequestSpacing;
    stage_ = Stage::kWaiting;
  }

  void take_data(ByteView segment, const RepairedChannel& channel) {
    const std::optional<PacketHeader> header = depthwall::read_header(channel.feed(), segment);
    if (!header || header->session != channel.session()) return fail("it is of another feed, channel or session");
    ByteView message = segment.subspan(kIexHeaderBytes);
    const auto unwrap = [&] {
      const bool is_wrapped = message.size() > 2 && load_little<2>(message.data()) == message.size() - 2;
      if (is_wrapped) message = message.subspan(2);
      return is_wrapped;
    };
    if (!unwrap()) return fail("the length of one of its messages is wrong");
    unwrap();  // The specification's example has a second length, which its table does not.
    // A day's first and last messages mean something only at their place in the sequence.
    if (message.size() > 1 && message[0] == 'S' && (message[1] == 'O' || message[1] == 'C')) return;
    snapshot_.add(message);
    if (snapshot_.bytes() > bytes_max_) fail("it holds more orders than --max-orders");
  }

  void take_end(u64 sequence) {
    if (received_ != promised_) return fail(fmt::format("it has {} bytes, not the {} promised", received_, promised_));
    if (sequence + 1 < held_from_)
      return fail(
          fmt::format("it ends at sequence {}, before the live packets, which begin at {}", sequence, held_from_));
    snapshot_.next_sequence = sequence + 1;
    snapshot_.names_session = true;
    server_.reset();
    stage_ = Stage::kDownloaded;
  }

  Dial dial_;
  std::string token_;
  std::size_t bytes_max_;
  Snapshot snapshot_;
  Nanos began_at_;
  Stage stage_ = Stage::kWaiting;
  std::unique_ptr<Connection> server_;
  StreamBuffer stream_;
  u64 held_from_ = 0;
  u64 promised_ = 0;  // Bytes, as is the next.
  u64 received_ = 0;
  int requests_ = 0;
  Nanos ask_at_ = 0;
  Nanos heard_at_ = 0;
};

}  // namespace

std::unique_ptr<SnapshotRecovery> fetch_snapshot(Feed feed, Dial dial, std::string token, std::size_t bytes_max,
                                                 Nanos now) {
  return std::make_unique<Snap>(feed, std::move(dial), std::move(token), bytes_max, now);
}

}  // namespace depthwall::iex

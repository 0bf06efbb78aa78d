// Nasdaq's repairs: MoldUDP64's re-requests, and GLIMPSE over SoupBinTCP.
#include "feeds/itch/soup.hpp"
#include "feeds/repair/datagram_repairs.hpp"

namespace depthwall {
namespace {

constexpr int kLoginsMax = 4;
constexpr Nanos kLoginSpacing = 500 * kMillisecond;

// A server need not name the lines' session. So its snapshot must at least fall among the live packets that were held
// since before the login.
class Glimpse final : public SnapshotRecovery {
 public:
  Glimpse(Dial dial, Credentials credentials, std::size_t bytes_max, Nanos now)
      : dial_(std::move(dial)), credentials_(std::move(credentials)), bytes_max_(bytes_max), began_at_(now) {}

  int step(RepairSink& /*sink*/, RepairedChannel& channel, Nanos now) override {
    int work = 0;
    if (stage_ == Stage::kWaiting && now >= login_at_) connect(now);
    if (stage_ == Stage::kConnecting && server_->is_open()) log_in(channel, now);
    if (stage_ == Stage::kLoggingIn || stage_ == Stage::kDownloading) work = download(now);
    if (stage_ == Stage::kDownloaded) place(channel, now);
    if (!outcome && stage_ != Stage::kWaiting) watch(now);
    return work;
  }

  [[nodiscard]] u64 covers_until() const override { return held_from_; }

 private:
  enum class Stage : u8 { kWaiting, kConnecting, kLoggingIn, kDownloading, kDownloaded };

  void connect(Nanos now) {
    server_ = dial_();
    stream_.consume(stream_.unread().size());
    snapshot_ = Snapshot(Feed::kItch);
    heard_at_ = now;
    stage_ = Stage::kConnecting;
  }

  void log_in(RepairedChannel& channel, Nanos now) {
    channel.pause();
    session_.assign(channel.session().begin(), channel.session().end());
    if (logins_++ == 0) held_from_ = channel.gap_end();
    const std::string current_session(soup::kSessionLetters, ' ');
    server_->send(soup::packet('L', soup::padded(credentials_) + current_session + soup::number_field(1)));
    heartbeat_at_ = now + kSecond;
    stage_ = Stage::kLoggingIn;
  }

  int download(Nanos now) {
    if (now >= heartbeat_at_) {
      server_->send(soup::packet('R'));
      heartbeat_at_ = now + kSecond;
    }
    if (stream_.fill_from(*server_) == 0) return 0;
    heard_at_ = now;
    while (!outcome && stage_ != Stage::kDownloaded) {
      const std::optional<soup::Packet> packet = soup::first_packet(stream_.unread());
      if (!packet) break;
      read(*packet);
      stream_.consume(packet->bytes);
    }
    return 1;
  }

  // Debug packets are never logged, since they may repeat the login.
  void read(const soup::Packet& packet) {
    if (packet.type == 'S' && stage_ == Stage::kDownloading) {
      take(packet.payload);
    } else if (packet.type == 'A' && stage_ == Stage::kLoggingIn) {
      stage_ = Stage::kDownloading;
      snapshot_.names_session = packet.payload.starts_with(session_);
      const std::string_view next = packet.payload.substr(std::min(soup::kSessionLetters, packet.payload.size()));
      if (soup::read_number(next) != 1) fail("the server would not start from its first message");
    } else if (packet.type == 'J') {
      const bool is_refusal = packet.payload != "S";
      outcome = {.failure = is_refusal ? "the server refused the credentials" : "the server has no session open",
                 .is_refusal = is_refusal};
    } else if (packet.type == 'Z') {
      fail("the server's session ended");
    } else if (packet.type != 'H' && packet.type != '+') {
      fail("the server does not speak SoupBinTCP");
    }
  }

  void take(std::string_view message) {
    if (!message.starts_with('G')) {
      snapshot_.add({reinterpret_cast<const u8*>(message.data()), message.size()});
      if (snapshot_.bytes() > bytes_max_) fail("it holds more orders than --max-orders");
      return;
    }
    snapshot_.next_sequence = soup::read_number(message.substr(1)).value_or(0);
    if (snapshot_.next_sequence == 0) fail("its last message gives no sequence");
    server_->send(soup::packet('O'));
    server_.reset();
    stage_ = Stage::kDownloaded;
  }

  void place(RepairedChannel& channel, Nanos now) {
    const u64 next = snapshot_.next_sequence;
    if (outcome || next > channel.missing().announced()) return;
    if (next >= held_from_) {
      hand_over(std::move(snapshot_), channel);
    } else if (logins_ == kLoginsMax) {
      fail(fmt::format("it ends at sequence {}, before the live packets, which begin at {}", next - 1, held_from_));
    } else {
      login_at_ = now + kLoginSpacing;  // The server may only be lagging.
      stage_ = Stage::kWaiting;
    }
  }

  void watch(Nanos now) {
    if (stage_ == Stage::kDownloaded) {
      watch_lines(snapshot_, now - heard_at_);
    } else {
      watch_server({began_at_, heard_at_, stage_ == Stage::kDownloading}, server_->ending(), now);
    }
  }

  Dial dial_;
  Credentials credentials_;
  std::size_t bytes_max_;
  Nanos began_at_;
  Stage stage_ = Stage::kWaiting;
  std::unique_ptr<Connection> server_;
  StreamBuffer stream_;
  std::string session_;
  Snapshot snapshot_{Feed::kItch};
  u64 held_from_ = 0;
  int logins_ = 0;
  Nanos login_at_ = 0;
  Nanos heard_at_ = 0;
  Nanos heartbeat_at_ = 0;
};

class NasdaqRepairs final : public DatagramRepairs {
 public:
  NasdaqRepairs(const RecoveryConfig& config, std::size_t snapshot_bytes_max)
      : DatagramRepairs(config), snapshot_bytes_max_(snapshot_bytes_max) {}

  std::unique_ptr<SnapshotRecovery> recover(const RepairedChannel& /*channel*/, bool /*books_are_wrong*/,
                                            Nanos now) override {
    return std::make_unique<Glimpse>(config_.snapshot_server, config_.credentials, snapshot_bytes_max_, now);
  }

 private:
  [[nodiscard]] Bytes request(const RepairedChannel& channel, u64 first, u64 end) const override {
    return itch::gap_request(channel.session(), first, end);
  }

  std::size_t snapshot_bytes_max_;
};

}  // namespace

std::unique_ptr<RepairProtocol> speak_nasdaq(const RecoveryConfig& config, std::size_t snapshot_bytes_max) {
  return std::make_unique<NasdaqRepairs>(config, snapshot_bytes_max);
}

}  // namespace depthwall

#include <fmt/core.h>

#include "feeds/pitch/decoder.hpp"
#include "feeds/pitch/repair_messages.hpp"
#include "feeds/repair/packet_stream.hpp"

namespace depthwall {
namespace {

constexpr u32 kOffersMax = 5;  // One comes each second.

// A spin names neither its unit nor its day. So it must at least fall among the live packets held since the login.
class Spin final : public SnapshotRecovery {
 public:
  Spin(const Dial& dial, Credentials credentials, std::size_t bytes_max, Nanos now)
      : server_(dial, Framing::kPitch),
        credentials_(std::move(credentials)),
        bytes_max_(bytes_max),
        began_at_(now),
        heard_at_(now) {}

  int step(RepairSink& /*sink*/, RepairedChannel& channel, Nanos now) override {
    if (stage_ == Stage::kConnecting && server_.is_open()) {
      channel.pause();
      held_from_ = channel.gap_end();
      send(cboe::login(credentials_), now);
      stage_ = Stage::kLoggingIn;
    }
    bool has_read = false;
    if (stage_ != Stage::kConnecting && stage_ != Stage::kDownloaded) {
      if (now >= heartbeat_at_) send(cboe::heartbeat(), now);
      has_read = server_.read([&](ByteView message) {
        if (!message.empty() && !outcome) take(message, channel, now);
      });
    }
    if (has_read) heard_at_ = now;
    if (!outcome && stage_ == Stage::kDownloaded && snapshot_.next_sequence <= channel.missing().announced()) {
      hand_over(std::move(snapshot_), channel);
    }
    if (!outcome) watch(now);
    return has_read ? 1 : 0;
  }

  [[nodiscard]] u64 covers_until() const override { return std::max(held_from_, next_sequence_); }

 private:
  enum class Stage : u8 { kConnecting, kLoggingIn, kChoosing, kAsking, kDownloading, kDownloaded };

  void send(ByteView packet, Nanos now) {
    server_.send(packet);
    heartbeat_at_ = now + cboe::kHeartbeatEvery;
  }

  void take(ByteView message, const RepairedChannel& channel, Nanos now) {
    const u8 type = message[1];
    if (stage_ == Stage::kLoggingIn && type == cboe::kLoginResponse) {
      stage_ = Stage::kChoosing;
      const std::string_view refusal = cboe::refusal_in(message);
      if (!refusal.empty()) outcome = {.failure = std::string(refusal), .is_refusal = true};
    } else if (type == cboe::kImageAvailable) {
      if (stage_ == Stage::kChoosing && message.size() >= 6) choose(load_little<4>(&message[2]), channel, now);
    } else if (stage_ == Stage::kAsking && type == cboe::kSpinResponse && message.size() >= 11) {
      stage_ = Stage::kDownloading;
      orders_due_ = load_little<4>(&message[6]);
      const bool is_as_asked = load_little<4>(&message[2]) == as_sent(Framing::kPitch, next_sequence_ - 1);
      if (message[10] != 'A' || !is_as_asked) fail("the server would not send the spin that it had offered");
    } else if (stage_ == Stage::kDownloading && type == cboe::kSpinFinished) {
      stage_ = Stage::kDownloaded;
      snapshot_.next_sequence = next_sequence_;
      if (orders_ != orders_due_)
        fail(fmt::format("it holds {} of the {} orders that it promised", orders_, orders_due_));
    } else if (stage_ == Stage::kDownloading) {
      orders_ += type == pitch::kAddLong || type == pitch::kAddShort || type == pitch::kAddExpanded ? 1 : 0;
      snapshot_.add(message);
      if (snapshot_.bytes() > bytes_max_) fail("it holds more orders than --max-orders");
    }
  }

  // A spin includes the message that it is named for.
  void choose(u64 offered, const RepairedChannel& channel, Nanos now) {
    const u64 last = unwrapped(Feed::kPitch, offered, channel.missing().announced());
    if (last + 1 >= held_from_) {
      next_sequence_ = last + 1;
      send(cboe::packet_naming(cboe::kSpinRequest, last), now);
      stage_ = Stage::kAsking;
    } else if (++offers_ == kOffersMax) {
      fail(fmt::format("it ends at sequence {}, before the live packets, which begin at {}", last, held_from_));
    }
  }

  void watch(Nanos now) {
    if (stage_ == Stage::kDownloaded) {
      watch_lines(snapshot_, now - heard_at_);
    } else {
      watch_server({began_at_, heard_at_, stage_ == Stage::kDownloading}, server_.ending(), now);
    }
  }

  PacketStream server_;
  Credentials credentials_;
  std::size_t bytes_max_;
  Nanos began_at_;
  Nanos heard_at_;
  Nanos heartbeat_at_ = 0;
  Stage stage_ = Stage::kConnecting;
  Snapshot snapshot_{Feed::kPitch};
  u64 held_from_ = 0;
  u64 next_sequence_ = 0;
  u32 offers_ = 0;
  u64 orders_due_ = 0;
  u64 orders_ = 0;
};

}  // namespace

std::unique_ptr<SnapshotRecovery> cboe::fetch_spin(const Dial& dial, Credentials credentials, std::size_t bytes_max,
                                                   Nanos now) {
  return std::make_unique<Spin>(dial, std::move(credentials), bytes_max, now);
}

}  // namespace depthwall

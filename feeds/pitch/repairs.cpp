// Cboe's gap request proxy: requests go over one TCP session, and their messages come on the units' gap groups.
#include "common/service/log.hpp"
#include "feeds/pitch/repair_messages.hpp"
#include "feeds/repair/packet_stream.hpp"
#include "feeds/repair/repair_lines.hpp"
#include "feeds/repair/repair_protocol.hpp"

namespace depthwall {
namespace {

std::string_view meaning_of(u8 status) {
  switch (status) {
    case 'O': return "it is out of range";
    case 'D': return "the day's allowance is used up";
    case 'M':
    case 'S': return "requests come too fast; lower --rerequest-rate";
    case 'I': return "it has no such unit";
    case 'U': return "the unit is unavailable";
    default: return "it gave no known reason";
  }
}

class CboeRepairs final : public RepairProtocol {
 public:
  CboeRepairs(const RecoveryConfig& config, std::size_t snapshot_bytes_max)
      : config_(config),
        snapshot_bytes_max_(snapshot_bytes_max),
        proxy_(config.rerequest, Framing::kPitch, config.venue + "'s gap request proxy"),
        lines_(config.repair_lines) {}

  [[nodiscard]] Terms terms() const override {
    constexpr u64 kRequestsBeforeSpin = 50;
    return {static_cast<bool>(config_.rerequest), cboe::kRequestMessagesMax, true,
            kRequestsBeforeSpin * cboe::kRequestMessagesMax};
  }

  int receive(RepairSink& sink, Nanos now) override {
    if (config_.rerequest) keep_session(now);
    return lines_.receive(sink, now);
  }

  void ask(const RepairedChannel& channel, u64 first, u64 end, Nanos /*now*/) override {
    if (!is_logged_in_ || proxy_.get() == nullptr) return;
    const u64 sent = as_sent(Framing::kPitch, first);
    std::array<u8, 7> fields{static_cast<u8>(channel.number() + 1)};
    store_little<4>(&fields[1], sent);
    store_little<2>(&fields[5], std::min({end - first, u64{cboe::kRequestMessagesMax}, kPitchSequenceMax - sent + 1}));
    proxy_.get()->send(cboe::packet(cboe::kGapRequest, fields));
  }

  void forget_session() override {
    lines_.discard_waiting();
    proxy_.try_soon();
  }

  std::unique_ptr<SnapshotRecovery> recover(const RepairedChannel& channel, bool /*books_are_wrong*/,
                                            Nanos now) override {
    return cboe::fetch_spin(config_.channel_snapshot_servers[channel.number()], config_.credentials,
                            snapshot_bytes_max_, now);
  }

 private:
  void keep_session(Nanos now) {
    const bool has_opened = proxy_.keep_up(now);
    PacketStream* stream = proxy_.get();
    if (stream == nullptr) return;
    if (has_opened || now >= heartbeat_at_) {
      stream->send(has_opened ? cboe::login(config_.request_credentials) : cboe::heartbeat());
      heartbeat_at_ = now + cboe::kHeartbeatEvery;
    }
    if (has_opened) is_logged_in_ = false;
    std::string_view refusal;
    const bool has_read = stream->read([&](ByteView message) {
      if (message.size() >= 10 && message[1] == cboe::kGapResponse) note_response(message[9], now);
      if (message.empty() || message[1] != cboe::kLoginResponse) return;
      refusal = cboe::refusal_in(message);
      is_logged_in_ = refusal.empty();
    });
    if (has_read || has_opened) heard_at_ = now;
    if (now - heard_at_ >= (is_logged_in_ ? kServerSilenceMax : kServerAnswerMax)) refusal = "the server is silent";
    if (!refusal.empty()) proxy_.hang_up(std::string(refusal), now);
  }

  void note_response(u8 status, Nanos now) {
    if (status == 'A' || now < warn_at_) return;
    warn_at_ = now + kMinute;
    log_warning("{}: a gap request was refused: {}", config_.venue, meaning_of(status));
  }

  const RecoveryConfig& config_;
  std::size_t snapshot_bytes_max_;
  StandingStream proxy_;
  RepairLines lines_;
  bool is_logged_in_ = false;
  Nanos heartbeat_at_ = 0;
  Nanos heard_at_ = 0;
  Nanos warn_at_ = 0;
};

}  // namespace

std::unique_ptr<RepairProtocol> speak_cboe(const RecoveryConfig& config, std::size_t snapshot_bytes_max) {
  return std::make_unique<CboeRepairs>(config, snapshot_bytes_max);
}

}  // namespace depthwall

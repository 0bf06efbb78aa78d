#include "feeds/pillar/request_session.hpp"

#include <algorithm>

#include "common/service/log.hpp"
#include "feeds/repair/repair_lines.hpp"

namespace depthwall {
namespace {

std::string_view meaning_of(u8 status) {
  switch (status) {
    case '0': return "";
    case '1': return "the server does not know this --source-id";
    case '4':
    case '5': return "the day's allowance is used up";
    case '6': return "the messages are too old";
    case '7': return "the server does not know this --channel-id";
    case '8': return "the server does not know this --product-id";
    default: return "the server finds the request invalid";
  }
}

class NyseRepairs final : public RepairProtocol {
 public:
  NyseRepairs(const RecoveryConfig& config, std::size_t snapshot_bytes_max)
      : config_(config), snapshot_bytes_max_(snapshot_bytes_max), session_(config), lines_(config.repair_lines) {}

  [[nodiscard]] Terms terms() const override {
    constexpr u64 kRequestsBeforeRefresh = 5;
    return {config_.rerequest && !config_.repair_lines.empty(), nyse::kRequestMessagesMax, true,
            kRequestsBeforeRefresh * nyse::kRequestMessagesMax};
  }

  int receive(RepairSink& sink, Nanos now) override {
    if (config_.rerequest) session_.step(now);
    return lines_.receive(sink, now);
  }

  void ask(const RepairedChannel& channel, u64 first, u64 end, Nanos now) override {
    session_.ask_for_messages(channel.number(), first, std::min(end, first + nyse::kRequestMessagesMax) - 1, now);
  }

  void forget_session() override {
    lines_.discard_waiting();
    session_.try_soon();
  }

  std::unique_ptr<SnapshotRecovery> recover(const RepairedChannel& channel, bool /*books_are_wrong*/,
                                            Nanos now) override {
    return fetch_refresh(session_, config_.channel_snapshot_servers[channel.number()], snapshot_bytes_max_, now);
  }

 private:
  const RecoveryConfig& config_;
  std::size_t snapshot_bytes_max_;
  NyseSession session_;
  RepairLines lines_;
};

}  // namespace

// Every request ends with who asks, and most with what about.
bool NyseSession::send(nyse::Type type, Bytes fields, std::optional<u8> channel) {
  PacketStream* stream = server_.get();
  if (stream == nullptr) return false;
  const RequestIds& ids = config_.ids;
  const std::size_t size = fields.size() + RequestIds::kSourceLetters;
  fields.insert(fields.end(), ids.source.begin(), ids.source.end());
  fields.resize(size);
  if (channel) {
    ++unanswered_;
    fields.push_back(ids.product);
    fields.push_back(*channel < ids.channels.size() ? ids.channels[*channel] : *channel + 1);
  }
  stream->send(nyse::packet(type, fields, pillar::kOriginal, ++sent_, unix_now()));
  return true;
}

void NyseSession::ask_for_messages(u8 channel, u64 first, u64 last, Nanos now) {
  if (now < ask_from_ || left_.retransmissions == 0 || !may_ask()) return;
  Bytes fields(8);
  store_little<4>(fields.data(), first);
  store_little<4>(fields.data() + 4, last);
  if (!send(nyse::kRetransmissionRequest, std::move(fields), channel) || --left_.retransmissions != 0) return;
  log_warning("{}: the day's retransmissions are used up", config_.venue);
}

bool NyseSession::ask_for_refresh(u8 channel) {
  if (left_.refreshes == 0 || !may_ask() || !send(nyse::kRefreshRequest, Bytes(4), channel)) return false;
  --left_.refreshes;
  refreshes_[channel] = {sent_};
  return true;
}

std::string_view NyseSession::hindrance() const {
  if (left_.refusals <= 0) return "the request server has refused too much today";
  if (left_.refreshes == 0) return "the day's refreshes are used up";
  return server_.has_failed() ? "there is no connection to the request server" : "";
}

void NyseSession::take(ByteView message, Nanos now) {
  constexpr std::size_t kResponseBytes = 29;
  if (message.size() < kResponseBytes || pillar::type_of(message.data()) != nyse::kRequestResponse) return;
  const std::string_view refusal = meaning_of(message[28]);
  unanswered_ -= std::min(unanswered_, 1U);
  was_accepted_ = refusal.empty();
  if (!was_accepted_ && left_.refusals > 0) --left_.refusals;
  const u64 request = load_little<4>(&message[4]);
  if (const auto refresh = std::ranges::find(refreshes_, request, &Refresh::request); refresh != refreshes_.end()) {
    refresh->answer = refusal;
  } else if (refusal.empty()) {
    pause_ = 0;
  } else if (now >= ask_from_) {
    pause_ = std::clamp(2 * pause_, kSecond, 30 * kMinute);
    ask_from_ = now + pause_;
    log_warning("{}: a retransmission was refused: {}; none is asked for in the next {} s", config_.venue, refusal,
                pause_ / kSecond);
  }
}

void NyseSession::step(Nanos now) {
  constexpr Nanos kSilenceMax = 3 * kMinute;  // A heartbeat comes each minute.
  if (now >= renew_at_) {
    renew_at_ = now + kDay;
    left_ = {};
  }
  if (server_.keep_up(now)) {
    sent_ = unanswered_ = 0;
    heard_at_ = now;
    refreshes_ = {};
  }
  PacketStream* stream = server_.get();
  if (stream == nullptr) return;
  bool has_heartbeat = false;
  const bool has_read = stream->read([&](ByteView message) {
    has_heartbeat |= message.empty();
    take(message, now);
  });
  if (has_read) heard_at_ = now;
  if (has_heartbeat) send(nyse::kHeartbeatResponse, {}, {});  // Once, since each answer is a system call.
  if (now - heard_at_ > kSilenceMax) server_.hang_up("the server is silent", now);
}

std::unique_ptr<RepairProtocol> speak_nyse(const RecoveryConfig& config, std::size_t snapshot_bytes_max) {
  return std::make_unique<NyseRepairs>(config, snapshot_bytes_max);
}

}  // namespace depthwall

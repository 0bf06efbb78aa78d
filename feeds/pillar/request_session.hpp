// The connection to NYSE's request server, which all of a venue's channels share.
#pragma once

#include "feeds/pillar/repair_messages.hpp"
#include "feeds/repair/packet_stream.hpp"
#include "feeds/repair/repair_protocol.hpp"

namespace depthwall {

class NyseSession {
 public:
  // The config must outlive it.
  explicit NyseSession(const RecoveryConfig& config)
      : config_(config), server_(config.rerequest, Framing::kPillar, config.venue + "'s request server") {}

  void step(Nanos now);
  void try_soon() { server_.try_soon(); }

  // Why no refresh can be asked for now, or nothing.
  [[nodiscard]] std::string_view hindrance() const;

  // Each refusal is followed by a longer pause.
  void ask_for_messages(u8 channel, u64 first, u64 last, Nanos now);

  // For all of the channel's symbols. False when it cannot be sent yet.
  bool ask_for_refresh(u8 channel);

  // The answer to the channel's last such request: nothing yet, an empty text if it was accepted, or the reason.
  [[nodiscard]] const std::optional<std::string>& refresh_answer(u8 channel) const {
    return refreshes_[channel].answer;
  }

 private:
  struct Refresh {
    u64 request = 0;
    std::optional<std::string> answer;
  };

  // Past its daily quotas, or a hundred refusals, the server shuts a member out.
  struct Allowance {
    u32 retransmissions = 9000;
    u32 refreshes = 450;
    int refusals = 80;
  };

  [[nodiscard]] bool may_ask() const { return left_.refusals > 0 && unanswered_ < (was_accepted_ ? 16U : 1U); }
  bool send(nyse::Type type, Bytes fields, std::optional<u8> channel);
  void take(ByteView message, Nanos now);

  const RecoveryConfig& config_;
  StandingStream server_;
  std::array<Refresh, kChannelsMax> refreshes_;
  u64 sent_ = 0;  // On this connection.
  u32 unanswered_ = 0;
  bool was_accepted_ = false;  // The last request.
  Allowance left_;
  Nanos renew_at_ = 0;
  Nanos heard_at_ = 0;
  Nanos ask_from_ = 0;
  Nanos pause_ = 0;
};

std::unique_ptr<SnapshotRecovery> fetch_refresh(NyseSession& session, const Dial& line, std::size_t bytes_max,
                                                Nanos now);

}  // namespace depthwall

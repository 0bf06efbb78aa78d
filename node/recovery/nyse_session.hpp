// The connection to NYSE's request server, which all of a venue's channels share.
#pragma once

#include "node/recovery/nyse_messages.hpp"
#include "node/recovery/packet_stream.hpp"
#include "node/recovery/repair_protocol.hpp"

namespace depthwall {

class NyseSession {
 public:
  // The config must outlive it.
  explicit NyseSession(const RecoveryConfig& config)
      : config_(config), server_(config.rerequest, Framing::kPillar, config.venue + "'s request server") {}

  void step(Nanos now);
  void try_soon() { server_.try_soon(); }
  [[nodiscard]] bool is_down() const { return server_.has_failed(); }

  // The server locks out a member after a hundred refusals, so each is followed by a longer pause.
  void ask_for_messages(u8 channel, u64 first, u64 last, Nanos now);

  // For all of the channel's symbols. False while there is no connection.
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

  bool send(nyse::Type type, Bytes fields, std::optional<u8> channel);
  void take(ByteView message, Nanos now);

  const RecoveryConfig& config_;
  StandingStream server_;
  std::array<Refresh, kChannelsMax> refreshes_;
  u64 sent_ = 0;  // On this connection.
  Nanos heard_at_ = 0;
  Nanos ask_from_ = 0;
  Nanos pause_ = 0;
};

std::unique_ptr<Refill> fetch_refresh(NyseSession& session, const Dial& line, std::size_t bytes_max, Nanos now);

}  // namespace depthwall

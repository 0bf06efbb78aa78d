// Quotes, depth, trades and status for other programs: a snapshot, and then numbered updates. It never waits for one.
#pragma once

#include <tuple>

#include "common/base/metrics.hpp"
#include "common/control/control_socket.hpp"
#include "common/control/market.hpp"
#include "common/market/trade_watermark.hpp"
#include "common/market/venue_listener.hpp"

namespace depthwall {

class ClientStreams final : public VenueListener {
 public:
  static constexpr std::size_t kClientsMax = 256;
  static constexpr int kFollowedMax = 1024;  // For each.
  static constexpr Nanos kHeartbeat = 100 * kMillisecond;

  ClientStreams(ControlListener& control, Metrics& metrics);

  // For the listener's present caller, in place of any earlier subscription of its own.
  control::Reply subscribe(const control::SubscribeRequest& request, const Market& market, Nanos now);

  void on_snapshot(const VenueImage& image, Nanos now) override;
  void on_update(const VenueImage& image, const VenueChanges& changes, Nanos received_unix, Nanos now) override;
  void step(const Market& market, Nanos now);

  [[nodiscard]] ClientNeeds needs() const;
  [[nodiscard]] std::size_t clients() const { return clients_.size(); }

 private:
  struct Watched {
    u64 changes = 0;
    std::vector<control::Trade> trades;  // Those that some client has yet to be sent.
    std::size_t trades_before_round = 0;
  };

  struct Sent {
    std::string quotes;
    std::string books;
    u64 changes = 0;
    std::size_t trades = 0;
  };

  struct Client {
    Caller caller;
    control::SubscribeRequest request;
    std::map<std::string, Sent> symbols;
    u64 number = 0;
    bool needs_snapshot = true;
    bool is_stalled = false;
    u64 state_changes = 0;
    Nanos beat_at = 0;
  };

  struct Venue {
    std::vector<std::pair<const std::string, Watched>*> watched;  // By symbol number; empty until it is next needed.
    TradeWatermark trades;
    u64 log_gaps = 0;
    // Its own, its worst channel's, whether it is left out of merged books, and whether its depth has come.
    std::tuple<State, State, bool, bool> states{State::kStale, State::kStale, false, false};
  };

  void watch_what_clients_want();
  void index(const VenueImage& image, Venue& venue);
  void note_states(const Market& market);
  control::Update compose(Client& client, const Market& market, Nanos now);
  bool serve(Client& client, const Market& market, Nanos now);
  void begin_round();
  void end_round();

  ControlListener& control_;
  std::map<std::string, Client> clients_;  // By route.
  std::map<std::string, Watched> watched_;
  std::map<Name, Venue> venues_;
  std::size_t trades_ = 0;
  std::vector<std::string> unserved_;  // In this round, which may take many steps.
  u64 state_changes_ = 0;
  bool lacks_sources_ = false;
  Nanos send_at_ = 0;
  Meter& count_;
  Meter& skipped_;
};

}  // namespace depthwall

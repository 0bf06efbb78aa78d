// Fetches the heat of the minutes before the wall followed a symbol, from the nodes and aggregators that it reads.
#pragma once

#include <future>

#include "common/control/control_socket.hpp"
#include "wall/market/market_view.hpp"

namespace depthwall {

// Of a venue that several servers gave, the longest record counts.
std::unique_ptr<stage::HeatHistory> heat_of(std::span<const control::History> histories, VenueInfos venues, Nanos span);

// One symbol at a time, on a thread of its own.
class PastHeat {
 public:
  using Servers = std::function<std::vector<Endpoint>()>;  // As they are now, on any thread. Empty for none.

  explicit PastHeat(Servers servers) : servers_(std::move(servers)) {}
  PastHeat(const PastHeat&) = delete;
  PastHeat& operator=(const PastHeat&) = delete;
  ~PastHeat() { is_closing_ = true; }

  void step(MarketView& market);

 private:
  struct Question {
    PaneChoice choice;
    Nanos span;

    bool operator==(const Question&) const = default;
  };

  [[nodiscard]] std::vector<control::History> ask_all(const std::string& symbol) const;

  Servers servers_;
  std::vector<Question> asked_;  // Of those still followed.
  PaneChoice awaited_{};
  std::atomic<bool> is_closing_{false};
  std::future<std::unique_ptr<stage::HeatHistory>> answer_;
};

}  // namespace depthwall

// Takes out the trades that a caller has had. A server that lags the last one, or has restarted, brings some again.
#pragma once

#include <depthwall/control.pb.h>

#include <map>

namespace depthwall::client {

class TradeFilter {
 public:
  void drop_repeats(control::Update& update);

 private:
  struct Mark {
    std::uint64_t session = 0;
    std::uint64_t sequence = 0;
    std::int64_t time_ns = 0;
    std::int64_t latest_time_ns = 0;

    [[nodiscard]] bool covers(const control::Trade& trade, bool is_current) const;
  };

  struct Channel {
    Mark mark;
    Mark other;  // A lagging server may still be on the session before.
  };

  struct Venue {
    std::map<std::uint32_t, Channel> channels;
    bool is_current = true;
  };

  std::map<std::string, Venue> venues_;
};

}  // namespace depthwall::client

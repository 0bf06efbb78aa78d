// A file of ITCH messages names no sessions. If another day follows without its start-of-messages event, only the
// stamps show it: they go back and stay there.
#pragma once

#include <string>

#include "feeds/framing.hpp"

namespace depthwall {

class SecondDayWatch {
 public:
  // For each packet off the fast path, and every one while is_alert(). The session's clock has just gone from
  // `before` to `now`, and gives this anchor.
  void observe(const PacketDescriptor& packet, Nanos before, Nanos now, u32 anchor);

  [[nodiscard]] bool is_alert() const { return step_.from != 0 && suspicion_.empty(); }
  [[nodiscard]] const std::string& suspicion() const { return suspicion_; }

 private:
  struct Step {
    Nanos from = 0;
    Nanos to = 0;
  };

  Step last_;
  Step step_;  // The one back.
  u64 sequence_ = 0;
  u32 behind_ = 0;  // Messages since.
  std::string suspicion_;
};

}  // namespace depthwall

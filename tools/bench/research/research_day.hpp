// The messages that `depthwall sim --messages N` writes, held in pinned memory and turned into ticks on demand.
#pragma once

#include "kernels/research/ticks/tick_driver.hpp"
#include "tools/reference/reference_ticks.hpp"

namespace depthwall::bench {

class ResearchDay {
 public:
  ResearchDay(const Backend& backend, const std::string& profile, u64 messages);

  // From empty books. Returns the seconds from the first packet until the sink has had the last tick.
  [[nodiscard]] double make_ticks(const ticks::TickDriver::Sink& sink) const;

  // Calls `use` with all the reference's ticks of each symbol, on many threads.
  void for_each_symbol(const std::function<void(const std::vector<ReferenceTick>&)>& use) const;

  [[nodiscard]] Nanos end() const { return end_; }

 private:
  Backend backend_;
  Buffer bytes_;
  std::vector<PacketDescriptor> packets_;
  std::vector<std::vector<const u8*>> by_locate_;
  Nanos end_ = 0;
};

}  // namespace depthwall::bench

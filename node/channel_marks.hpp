// While some of a venue's channels are sound, marks the symbols of those that are not.
#pragma once

#include "node/ingest.hpp"

namespace depthwall {

class ChannelMarks {
 public:
  // The engine's updates with their marks, and one for each symbol whose mark has changed. Valid until the next call.
  std::span<const SymbolUpdate> apply(std::span<const SymbolUpdate> updates, std::span<const ChannelStatus> channels);

 private:
  void add_marked(SymbolUpdate update);

  std::array<State, kChannelsMax> marks_{};
  std::array<std::map<u16, SymbolUpdate>, kChannelsMax> symbols_;  // As the engine last gave them.
  std::vector<SymbolUpdate> marked_;
};

// The best of their states if any is sound, and otherwise `worst`.
State state_of_unmarked(std::span<const ChannelStatus> channels, State worst);

}  // namespace depthwall

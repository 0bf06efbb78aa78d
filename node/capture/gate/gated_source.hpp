// A file's source, which can be made to play by a TimeGate. Every source that open_capture() gives is one.
#pragma once

#include "node/capture/gate/time_gate.hpp"
#include "node/receive/packet_source.hpp"

namespace depthwall {

class GatedSource : public PacketSource {
 public:
  // Before the first step of one that was opened flat out and without a backend. The gate must outlive it.
  virtual void play_by(TimeGate& gate) = 0;
};

}  // namespace depthwall

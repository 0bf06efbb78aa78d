// Where the reading of a file stood at one message, so that another can go on from there.
#pragma once

#include "kernels/book/engine_image.hpp"
#include "node/receive/packet_source.hpp"
#include "node/sequence/time/timekeeper.hpp"

namespace depthwall {

struct Checkpoint {
  struct Standing {
    SourcePlace source;
    Sequencer::Standing sequencer;
    Timekeeper::Standing time;
    std::array<u64, kChannelsMax> snapshot_ends;
    Nanos rebuilt_at;
    u64 feed_messages;
  };

  Standing standing{};
  Bytes source_image;
  EngineImage engine;
  std::vector<PastTrades> trades;  // They are kept apart from the rest, since later checkpoints share them.

  [[nodiscard]] Bytes bytes() const;
  static std::optional<Checkpoint> from_bytes(ByteView bytes);

  // A new source. It is spoilt if this is false.
  [[nodiscard]] bool resume(PacketSource& source) const;
  // With the new sequencer and timekeeper that read it. Throws Failure if the file has changed.
  void resume(PacketSource& source, Sequencer& sequencer, Timekeeper& timekeeper) const;
};

}  // namespace depthwall

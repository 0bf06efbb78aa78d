#include "node/index/checkpoint.hpp"

#include "common/base/error.hpp"

namespace depthwall {

Bytes Checkpoint::bytes() const {
  ImageWriter writer;
  writer.put(standing);
  writer.put_list(source_image);
  engine.write(writer);
  return std::move(writer.bytes);
}

std::optional<Checkpoint> Checkpoint::from_bytes(ByteView bytes) {
  ImageReader reader(bytes);
  Checkpoint checkpoint;
  reader.take(checkpoint.standing);
  reader.take_list(checkpoint.source_image);
  return checkpoint.engine.read(reader) && reader.is_whole() ? std::optional(std::move(checkpoint)) : std::nullopt;
}

bool Checkpoint::resume(PacketSource& source) const {
  if (!source.resume_at(standing.source)) return false;
  ImageReader reader(source_image);
  source.restore(reader);
  return reader.is_whole();
}

void Checkpoint::resume(PacketSource& source, Sequencer& sequencer, Timekeeper& timekeeper) const {
  if (!resume(source)) throw Failure("the capture changed while its index was being read; try again");
  sequencer.set_clock(source.gap_clock(0));
  sequencer.resume(standing.sequencer);
  timekeeper.resume(standing.time);
}

}  // namespace depthwall

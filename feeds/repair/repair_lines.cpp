#include "feeds/repair/repair_lines.hpp"

#include <algorithm>

namespace depthwall {

int offer_repairs(Connection& from, Bytes& room, RepairSink& sink, u8 address) {
  int replies = 0;
  for (; replies < 256; ++replies) {
    const std::size_t bytes = from.receive(room);
    if (bytes == 0) break;
    sink.offer_repair(std::span(room).first(bytes), address);
  }
  return replies;
}

RepairLines::RepairLines(const std::vector<Dial>& dials) {
  for (const Dial& dial : dials) lines_.push_back(dial());
}

int RepairLines::receive(RepairSink& sink, Nanos now) {
  // With no gap, only other members' repairs can be waiting, and each line's look is a system call.
  if (now < look_at_ && !sink.has_open_gap()) return 0;
  look_at_ = now + 20 * kMillisecond;
  int packets = 0;
  for (std::size_t address = 0; address < lines_.size(); ++address) {
    packets += offer_repairs(*lines_[address], datagram_, sink, static_cast<u8>(address));
  }
  return packets;
}

void RepairLines::discard_waiting() {
  for (const auto& line : lines_) {
    for (int left = 4096; left > 0 && line->receive(datagram_) != 0;) --left;
  }
}

}  // namespace depthwall

#include "kernels/log/batch_log.hpp"

#include "feeds/framing.hpp"

namespace depthwall::event_log {

void BatchLog::take(const Backend& backend, const RxRing& ring, const book::Batch& batch, EventRows rows) {
  events_ = {room_.fit(backend, rows.count, Placement::kPinned), rows.count};
  bulk::copy(backend, events_.data(), rows.events, rows.count);
  list_packets(ring, batch);
}

void BatchLog::gather(const RxRing& ring, const book::Batch& batch, const LiveLog& live, u32 first_message) {
  const Event* written = live.events + std::size_t{batch.result_slot} * LiveLog::kBatchEvents;
  const std::span runs(live.runs + std::size_t{batch.result_slot} * LiveLog::kBatchMessages + first_message,
                       batch.messages);
  gathered_.clear();
  for (const u32 run : runs) {
    const Event* first = written + (run >> LiveLog::kCountBits);
    __builtin_prefetch(first + 32);
    for (const Event& event : std::span(first, run % (1U << LiveLog::kCountBits)))
      gathered_.emplace_back(event).message -= first_message;
  }
  events_ = gathered_;
  list_packets(ring, batch);
}

void BatchLog::list_packets(const RxRing& ring, const book::Batch& batch) {
  packets_.clear();
  for (u32 place = 0; place < batch.packets; ++place) {
    const PacketDescriptor& packet = ring.packet(batch.first_packet + place);
    packets_.push_back({packet.ordinal - batch.first_ordinal, static_cast<u32>(packet.count - packet.skip),
                        packet.sequence + packet.skip, ring.received_at(batch.first_packet + place),
                        static_cast<u8>(packet.channel), packet.framing == Framing::kReset, is_bare(packet.framing)});
  }
}

void BatchLog::keep_status_messages(const RxRing& ring, const book::Batch& batch) {
  bytes_.clear();
  auto event = events_.begin();
  for (u32 place = 0; place < batch.packets; ++place) {
    const PacketDescriptor& packet = ring.packet(batch.first_packet + place);
    const u32 first = packets_[place].first_message;
    BlockWalk walk(packet.framing, packet.address, packet.length);
    u32 walked = 0;
    for (; event != events_.end() && event->message < first + packets_[place].messages; ++event) {
      if (event->kind != EventKind::kStatus) continue;
      const u8* message = nullptr;
      u32 length = 0;
      for (; walked <= event->message - first + packet.skip; ++walked) message = walk.next(length);
      event->id = bytes_.size();
      event->shares = message == nullptr ? 0 : length;
      bytes_.insert(bytes_.end(), message, message + event->shares);
    }
  }
}

}  // namespace depthwall::event_log

// A batch's events in host memory, with what only its packets can tell of them.
#pragma once

#include <span>
#include <vector>

#include "common/base/bytes.hpp"
#include "kernels/book/batch_records.hpp"
#include "kernels/log/event.hpp"
#include "kernels/research/bulk/column.hpp"

namespace depthwall::event_log {

struct LoggedPacket {
  u32 first_message;  // Its place in the batch.
  u32 messages;
  u64 sequence;  // Of that one.
  Nanos received_unix;
  u8 channel;
  bool is_reset;  // Its channel begins again, with empty books.
  bool is_bare;   // It had no header, and so no sequence but the one that the host gave it.
};

class BatchLog {
 public:
  // These three are for while the ring still has the batch's packets. Part of a stream is gathered as a batch
  // of its own, from `first_message` on.
  void take(const Backend& backend, const RxRing& ring, const book::Batch& batch, EventRows rows);
  void gather(const RxRing& ring, const book::Batch& batch, const LiveLog& live, u32 first_message);
  void keep_status_messages(const RxRing& ring, const book::Batch& batch);

  [[nodiscard]] std::span<const Event> events() const { return events_; }
  [[nodiscard]] std::span<const LoggedPacket> packets() const { return packets_; }

  // The message of a kStatus event, if those were kept.
  [[nodiscard]] ByteView bytes_of(const Event& event) const { return ByteView(bytes_).subspan(event.id, event.shares); }

 private:
  void list_packets(const RxRing& ring, const book::Batch& batch);

  bulk::Column<Event> room_;
  std::vector<Event> gathered_;
  std::span<Event> events_;  // In one of those two.
  std::vector<LoggedPacket> packets_;
  Bytes bytes_;
};

}  // namespace depthwall::event_log

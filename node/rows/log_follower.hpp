// Follows a venue's log packet by packet: keeps its states, and has a schema make the rows.
#pragma once

#include "node/rows/schema_rows.hpp"

namespace depthwall::exports {

class LogFollower {
 public:
  LogFollower(VenueRows& rows, SchemaRows& schema) : rows_(rows), schema_(schema) {}

  // Another session follows, with empty books.
  void start_over();

  // These channels are suspect from now on, though their messages do not show it.
  void doubt(const ChannelSet& channels);

  // The packets between these are a snapshot. Its rows have no sequence, and are marked, since the books are not whole
  // until the last.
  void begin_snapshot(u8 channel);
  void end_snapshot(u8 channel, u64 next_sequence);

  // Each of its packets must then be taken or skipped, in order.
  void begin_batch(const event_log::BatchLog& log);
  void take(const event_log::LoggedPacket& packet);
  void skip(const event_log::LoggedPacket& packet);

  bool has_receive_times = true;

 private:
  bool take(const event_log::Event& event, const Origin& origin);

  VenueRows& rows_;
  SchemaRows& schema_;
  std::span<const event_log::Event> events_;  // Those still to come.
  u32 next_message_ = UINT32_MAX;
  bool is_loading_ = false;
};

}  // namespace depthwall::exports

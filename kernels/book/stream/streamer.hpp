// The host's end of a stream: decodes the ring's packets into slots, and takes what comes back in feed order.
#pragma once

#include "kernels/book/engine_view.hpp"
#include "kernels/book/stream/recent_rows.hpp"

namespace depthwall::book {

class Streamer {
 public:
  // The ring must outlive it. A stream ends once more than `backlog_max` messages wait.
  Streamer(const EngineView& engine, const RxRing& ring, u32 backlog_max)
      : engine_(engine), ring_(ring), backlog_max_(backlog_max) {}

  // A batch has been taken, or the rest of a stream that was not all taken here.
  void follow(const BatchReport& report);

  // Somewhat less than ends a stream, so that it does not end at once.
  [[nodiscard]] bool is_backlog_short() const { return backlog() <= backlog_max_ - backlog_max_ / 4; }

  // At the ring's tail, with every earlier batch taken. False if that packet must go by batch.
  bool open();
  // Until close(), though the kernel may have ended it.
  [[nodiscard]] bool is_open() const { return is_open_; }

  // Posts more packets, or ends the stream at one that it cannot take.
  void feed();
  void end();

  // The packets whose rows have all come since the last call, as if they were a batch. Null if there are none.
  const BatchReport* take();
  // Their first message's place in the stream.
  [[nodiscard]] u32 first_message() const { return first_taken_; }

  // Takes the kernel's report of the whole stream. Returns what has not been taken of it, or null.
  const BatchReport* close(const BatchReport& whole);
  // For one that the kernel, now parked, never opened.
  void cancel();

  RecentRows& rows() { return rows_; }
  [[nodiscard]] const RecentRows& rows() const { return rows_; }

 private:
  static constexpr u32 kIdBits = 12;

  // What a message adds to a report.
  struct Sums {
    u64 extended;
    u64 shortened;
    u64 unlisted_codes;
    u64 event_time;
    u64 open_events;
    u32 orders;
    u32 has_suspect_trades;
  };

  struct Posted {
    bool ends_packet;
    bool extended;
    bool shortened;
    bool unlisted_code;
  };

  [[nodiscard]] u32 backlog() const;
  [[nodiscard]] const Posted& posted(u32 place) const { return posted_[place % kStreamRing]; }
  bool decode(const PacketDescriptor& packet);
  void post_decoded();
  void post(u32 place, const StreamedMessage& message);
  u32 note_id(u64 id);
  bool receive(const MailboxRing<Delta>& deltas, Delta& delta) const;
  void prefetch_deltas();
  bool take_message();

  EngineView engine_;
  const RxRing& ring_;
  u32 backlog_max_;
  RecentRows rows_;
  BatchReport report_{};  // As of the last packet taken.
  u32 tag_ = 1;
  u32 last_tag_ = 1;    // Of any lap that has been posted.
  u32 opened_tag_ = 0;  // The last that the kernel is known to have opened.
  bool is_open_ = false;
  bool is_ended_ = false;
  bool is_unsettled_ = false;  // The rest of it must wait for the kernel's report.
  u32 next_packet_ = 0;
  u64 next_sequence_ = 0;

  std::vector<StreamedMessage> decoded_ = std::vector<StreamedMessage>(kStreamRing);
  u32 decoded_count_ = 0;
  std::vector<Posted> posted_ = std::vector<Posted>(kStreamRing);
  u32 posted_count_ = 0;
  std::vector<u32> last_uses_ = std::vector<u32>(1U << kIdBits);  // By an id's hash: a message's place plus one.
  u32 after_clock_ = 0;                                           // The place after the last message that set one.
  u32 prefetched_ = 0;
  u32 received_ = 0;
  Sums sums_{};  // Of those received. The next three stop at the last whole packet.
  u32 taken_ = 0;
  u32 first_taken_ = 0;
  u32 packets_taken_ = 0;
};

}  // namespace depthwall::book

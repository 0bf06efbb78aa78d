// Hands each of a venue's packets to its channel, and decides whether a restart is one channel's or the whole venue's.
#pragma once

#include <memory>
#include <utility>

#include "node/sequence/channel.hpp"
#include "node/sequence/new_channels.hpp"

namespace depthwall {

class Sequencer final : public RepairSink {
 public:
  static constexpr std::size_t kHeldPacketsMax = ReorderWindow{}.packets;

  Sequencer(Feed feed, RxRing& ring, Nanos gap_wait) : Sequencer(feed, ring, {gap_wait}, Overdue::kGiveUp, 1) {}
  Sequencer(Feed feed, RxRing& ring, const ReorderWindow& window, Overdue overdue, u32 lines, bool is_live = false);
  Sequencer(const Sequencer&) = delete;
  Sequencer& operator=(const Sequencer&) = delete;

  // How many packets a source may offer before the next step().
  [[nodiscard]] u32 room() const;

  // Room for a source to receive into; see RxRing.
  [[nodiscard]] u8* reserve(std::size_t bytes) { return venue_.ring.reserve(bytes); }
  [[nodiscard]] std::size_t ring_bytes() const { return venue_.ring.arena_bytes(); }
  [[nodiscard]] const RxRing& ring() const { return venue_.ring; }
  void keep(std::size_t bytes) { venue_.ring.keep(bytes); }
  [[nodiscard]] u8* copy_in(ByteView bytes) { return venue_.ring.copy_in(bytes); }

  // `packet` lies in kept ring memory, or in the source's own pinned memory. True when the ring now points at it.
  // `address` says which of its line's addresses it came to.
  bool offer(Line line, std::span<u8> packet, Nanos received_unix, u8 address = 0);
  void offer_unframed(ByteView messages, u16 count, Nanos received_unix) {
    channels_[0]->offer_unframed(messages, count, received_unix);
  }
  void end_unframed_session();  // The next messages are of another, and count from 1 again.

  // For a packet that lies elsewhere: it is copied now, and enters the ring in a later step().
  void offer_copy(Line line, std::span<u8> packet, Nanos received_unix, u8 address = 0) {
    admit(line, packet, received_unix, address, false);
  }

  void offer_repair(std::span<u8> packet, u8 address) override;

  // Null, unless the venue is being recorded.
  void set_tap(RepairTap* tap) { venue_.tap = tap; }
  [[nodiscard]] RepairTap* tap() const { return venue_.tap; }

  // An archive is played by its node's.
  struct Rules {
    ReorderWindow window;
    Overdue overdue;
    bool is_live;
  };
  [[nodiscard]] Rules rules() const { return {venue_.window, venue_.overdue, venue_.is_live}; }
  void set_rules(const Rules& rules);

  // Awaits a new session, as a new process would: begin_new_session() then destroys every channel.
  void start_afresh();
  [[nodiscard]] bool starts_afresh() const { return starts_afresh_; }

  // For checkpoints, while nothing is missing or in doubt. Only a new sequencer resumes.
  struct Standing {
    std::array<Channel::Standing, kChannelsMax> channels;
    SummaryChannels summary_channels;
    ChannelSet heard_addresses;
    SessionId session;
    u64 sessions;
  };
  [[nodiscard]] bool is_plain() const;
  [[nodiscard]] Standing standing() const;
  void resume(const Standing& standing);

  // Some packets are kept aside, since they may be strays or the start of another session.
  [[nodiscard]] bool has_rivals() const;
  [[nodiscard]] Nanos heard_from(u8 channel) const;  // As its tracker's.

  // A capture's packet that is trusted only as a repair would be, but that the journal credits to line B.
  bool offer_behind(std::span<u8> packet, Nanos received_unix, u8 address);

  // Before the first packet. With `times_packets`, offer() witnesses each one.
  void keep_journal(IncidentJournal& journal, bool times_packets);
  [[nodiscard]] bool times_packets() const { return times_packets_; }

  // The node stopped here, so what the lines pass over next is not their loss.
  void note_downtime() const;

  // For the journal's rates and leads: the last packet of a burst, once its FastPath has gone.
  void witness(Line line, ByteView packet, Nanos received_unix, u8 address);

  // For the packets that are offered before the next step().
  void set_clock(Nanos now) { venue_.now = now; }

  // Whether the session's trading date is over, by the feed's own clock.
  void set_hours(bool is_after_hours, Nanos now_unix) {
    venue_.is_after_hours = is_after_hours;
    venue_.now_unix = now_unix;
  }

  // Releases held packets and deals with overdue gaps; with all gaps, if `no_more_input`.
  int step(Nanos now, bool no_more_input);

  // For packets that the engine has finished with, before the ring reclaims them. Returns how many of their messages
  // were channels' resets and snapshots, and not the feed's.
  u32 note_applied(u32 first_packet, u32 packets);

  // A new session waits until the owner has drained the ring and cleared the books.
  [[nodiscard]] bool awaits_new_session() const { return venue_.is_switching; }
  void begin_new_session();

  // Those heard in this session, in order. A feed without channels always has its one.
  [[nodiscard]] const std::vector<Channel*>& channels() const { return channels_; }
  [[nodiscard]] u32 addresses_heard() const;
  [[nodiscard]] const SummaryChannels& summary_channels() const { return summary_channels_; }

  // A channel that is not believed yet seems to be real.
  [[nodiscard]] bool may_lack_channel() const { return new_channels_->is_any_likely(); }

  // Whether the line carries another feed on some channel, and a sentence that says so.
  [[nodiscard]] bool is_wrong(Line line) const { return venue_.is_wrong[line]; }
  [[nodiscard]] std::string describe_wrong(Line line) const;

  [[nodiscard]] const StrayTally& strays() const { return venue_.strays; }

  // Those given up since the last call, by channel.
  std::map<u8, GapList> take_unreported_gaps() { return std::exchange(venue_.unreported_gaps, {}); }

  [[nodiscard]] bool has_open_gap() const override;
  [[nodiscard]] bool is_caught_up() const;
  [[nodiscard]] bool is_at_rest() const;  // It has nothing to do until more comes.
  [[nodiscard]] Feed feed() const { return venue_.feed; }
  [[nodiscard]] const SessionId& session() const { return session_; }
  [[nodiscard]] Origin origin() const;  // As the session's id tells it.
  [[nodiscard]] const SequencerCounters& counters() const { return venue_.counters; }
  [[nodiscard]] double buffer_fill() const { return venue_.buffer_fill(); }
  [[nodiscard]] u64 lost_on(Line line) const;
  [[nodiscard]] std::size_t held_packets() const;

 private:
  friend class FastPath;

  bool admit(Line line, std::span<u8> packet, Nanos received_unix, u8 address, bool in_ring);
  bool route(Channel& own, const Arrival& arrival, std::span<u8> packet, bool in_ring);
  int readmit(std::vector<Suspect> believed);
  [[nodiscard]] u8 number_of(const Arrival& arrival) const;
  [[nodiscard]] bool may_be_another_markets(const Arrival& arrival) const;
  [[nodiscard]] bool opens_with_others(const Arrival& arrival) const;
  [[nodiscard]] bool is_expected(const Channel& channel, const Arrival& arrival) const;
  [[nodiscard]] bool begins_venues_session(const Channel& channel, bool had_begun, bool is_renamed) const;
  [[nodiscard]] bool is_foreign(const Channel& channel) const;
  int drop_foreign_channels();
  void forget_channels();
  void take_label(Line line, ByteView packet, u8 number);
  Channel& channel(u8 number);
  void enlist(Channel& channel);
  void note_session(Channel& channel, bool had_begun, const SessionId& before, bool follows_night);
  [[nodiscard]] bool is_retired(const SessionId& id) const { return id == retired_ && venue_.now < retired_until_; }

  Sequencing venue_;
  std::vector<std::unique_ptr<Channel>> known_;  // By number, with holes.
  std::vector<Channel*> channels_;
  SummaryChannels summary_channels_;
  std::unique_ptr<NewChannels> new_channels_ = std::make_unique<NewChannels>(venue_);
  ChannelSet believed_channels_{};  // In this session or an earlier one.
  ChannelSet leaving_channels_{};   // Foreign ones, whose books are being cleared.
  ChannelSet heard_addresses_{};
  std::array<ChannelSet, kChannelsMax> addresses_of_{};  // By channel.
  Nanos heard_unix_ = 0;                                 // On any channel.
  u64 arrivals_ = 0;
  SessionId session_{};
  SessionId retired_{};  // The session before, which a lagging line may still be sending.
  Nanos retired_until_ = 0;
  bool starts_afresh_ = false;
  IncidentJournal* journal_ = nullptr;
  bool times_packets_ = false;
};

}  // namespace depthwall

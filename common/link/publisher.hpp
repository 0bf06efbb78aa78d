// Sends each subscriber a snapshot of every venue and then its updates. It never waits for a subscriber.
#pragma once

#include <set>

#include "common/core/metrics.hpp"
#include "common/link/transport.hpp"
#include "common/link/venue_listener.hpp"

namespace depthwall {

class Publisher final : public VenueListener {
 public:
  static constexpr Nanos kHeartbeat = 100 * kMillisecond;

  // After a frame without a checksum, one follows when the image has caught up, and by the second of these at latest.
  static constexpr Nanos kCheckAfter = 5 * kMillisecond;
  static constexpr Nanos kUncheckedMax = 100 * kMillisecond;

  static constexpr Nanos kTokenLife = 10 * kSecond;
  static constexpr std::size_t kSubscribersMax = 256;

  // A subscriber further behind than this gets nothing until it has caught up, and then a new snapshot.
  static constexpr std::size_t kBacklogBytesMax = std::size_t{16} << 20;

  Publisher(Transport& transport, Metrics& metrics);

  // A subscriber's first message must be one of these. It is then sent frames of that version.
  u64 issue_token(Nanos now, u16 version = kLinkVersion);

  // Starts a venue, or starts it over, with a snapshot for everyone. The image must outlive the publisher's use.
  void on_snapshot(const VenueImage& image, Nanos now) override;
  void on_update(const VenueImage& image, const FrameRecords& records, Nanos received_unix, Nanos now) override;

  void set_lacks_sources(bool lacks) { lacks_sources_ = lacks; }

  int step(Nanos now);

  [[nodiscard]] std::size_t subscribers() const { return subscribers_.size(); }

 private:
  struct Stream {
    const VenueImage* image;
    u64 number;
    Nanos sent_at;
    std::optional<Nanos> unchecked_since;
  };

  struct Token {
    Nanos expires_at;
    u16 version;
  };

  struct Subscription {
    u16 version;
    std::set<Name> current;  // Venues whose updates it can apply.
    std::size_t snapshot_bytes = 0;
  };

  [[nodiscard]] FrameHeader header_of(const Stream& stream, bool checked = true) const;
  void handle(const TransportEvent& event, Nanos now);
  int send_snapshots(PeerId peer, Subscription& subscription);

  Transport& transport_;
  bool lacks_sources_ = false;
  std::map<Name, Stream> streams_;
  std::map<PeerId, Subscription> subscribers_;
  std::map<PeerId, Nanos> strangers_;  // Connected, with a deadline to show a token.
  std::map<u64, Token> tokens_;
  Meter& bytes_sent_;
  Meter& snapshots_sent_;
  Meter& fallen_behind_;
  Meter& subscriber_count_;
};

}  // namespace depthwall

// Sends each subscriber a snapshot of every venue and then its updates. It never waits for a subscriber.
#pragma once

#include <set>

#include "common/base/metrics.hpp"
#include "common/control/access.hpp"
#include "common/link/tokens.hpp"
#include "common/link/transport.hpp"
#include "common/market/venue_listener.hpp"

namespace depthwall {

// What a subscriber agreed at the --listen address, and who it is.
struct Admission {
  bool takes_gpu_memory = false;
  std::string host;
  std::optional<Key> key;
};

class Publisher final : public VenueListener {
 public:
  static constexpr Nanos kHeartbeat = 100 * kMillisecond;

  // After a frame without a checksum, one follows when the image has caught up, and by the second of these at latest.
  static constexpr Nanos kCheckAfter = 5 * kMillisecond;
  static constexpr Nanos kUncheckedMax = 100 * kMillisecond;

  static constexpr std::size_t kSubscribersMax = 256;

  // A subscriber further behind than this gets nothing until it has caught up, and then a new snapshot.
  static constexpr std::size_t kBacklogBytesMax = std::size_t{16} << 20;

  struct Link {
    Admission admission;
    std::string paths;
  };

  Publisher(Transport& transport, Metrics& metrics, std::function<Nanos()> unix_clock = unix_now);

  // For subscribers that take GPU memory.
  void keep_snapshots_in(std::shared_ptr<BlockPool> pool) { pool_ = std::move(pool); }

  // A subscriber's first message must be one of these.
  u64 issue_token(Nanos now, Admission admission = {}) { return tokens_.issue(std::move(admission), now); }
  void dismiss_if(const std::function<bool(const Admission&)>& is_unwelcome);

  // Starts a venue, or starts it over, with a snapshot for everyone. The image must outlive the publisher's use.
  void on_snapshot(const VenueImage& image, Nanos now) override;
  void on_update(const VenueImage& image, const FrameRecords& records, Nanos received_unix, Nanos now) override;

  void set_lacks_sources(bool lacks) { lacks_sources_ = lacks; }

  int step(Nanos now);

  [[nodiscard]] std::size_t subscribers() const { return subscribers_.size(); }
  [[nodiscard]] std::vector<Link> links() const;

 private:
  struct Stream {
    const VenueImage* image;
    u64 number;
    Nanos sent_at;
    std::optional<Nanos> unchecked_since;
  };

  // A frame, and perhaps its deltas apart from it.
  struct Parcel {
    std::shared_ptr<const Bytes> frame;
    Block deltas;
  };

  // One for host memory and one for GPU memory. Each is made when first needed, and then shared.
  using Parcels = std::array<Parcel, 2>;

  struct Subscription {
    Admission admission;
    std::set<Name> current;  // Venues whose updates it can apply.
    std::size_t snapshot_bytes = 0;
    bool fell_behind = false;
  };

  [[nodiscard]] FrameHeader header_of(const Stream& stream, bool checked = true) const;
  void handle(const TransportEvent& event, Nanos now);
  static Parcel& parcel_for(const Admission& admission, Parcels& parcels);
  [[nodiscard]] Parcel cut_snapshot(const Stream& stream, const Admission& admission) const;
  std::size_t send(PeerId peer, const Parcel& parcel);
  int send_snapshots(Nanos now);

  Transport& transport_;
  std::function<Nanos()> unix_clock_;
  std::shared_ptr<BlockPool> pool_;
  bool lacks_sources_ = false;
  std::map<Name, Stream> streams_;
  std::map<PeerId, Subscription> subscribers_;
  std::map<PeerId, Nanos> strangers_;  // Connected, with a deadline to show a token.
  Tokens<Admission> tokens_;
  Nanos catch_up_at_ = 0;
  Meter& bytes_sent_;
  Meter& gpu_bytes_sent_;
  Meter& snapshots_sent_;
  Meter& fallen_behind_;
  Meter& subscriber_count_;
};

}  // namespace depthwall

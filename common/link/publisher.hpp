// Admits subscribers, hears what they want, and has each venue's stream send it. It never waits for a subscriber.
#pragma once

#include "common/link/roster.hpp"
#include "common/link/uplink.hpp"
#include "common/link/venue_stream.hpp"

namespace depthwall {

// One thread, but for the roster.
class Publisher {
 public:
  // Without a transport, it serves only this process.
  Publisher(Transport* transport, Metrics& metrics, std::function<Nanos()> unix_clock = unix_now);

  Roster& roster() { return roster_; }

  // For one subscriber in this process, on any thread. It counts in no metric.
  std::unique_ptr<Uplink> connect_locally(bool takes_gpu_memory = false);

  // Starts a venue, or moves it to another source. See VenueStream for their lifetimes.
  void offer(TableSource& table);

  // The venue's head has changed. `received_unix` is that of the oldest packet behind the change, or zero.
  void note_change(const Name& venue, Nanos received_unix) { streams_.at(venue).note_change(received_unix); }

  void set_lacks_sources(bool lacks) { context_.lacks_sources = lacks; }

  int step(Nanos now);

 private:
  struct Peer {
    Subscription subscription;
    bool has_paths = false;
    bool is_slow = false;
  };

  void handle(const TransportEvent& event, Nanos now);
  bool hear(Subscription& subscription, ByteView message);
  void drop(PeerId peer);
  void watch_peers(Nanos now);

  Transport* transport_;
  Roster roster_;
  StreamContext context_;
  std::map<PeerId, Peer> peers_;
  std::map<PeerId, Nanos> strangers_;  // Connected, with a deadline to show a token.
  std::unique_ptr<Transport> local_transport_;
  Subscription local_{.is_local = true};
  std::map<Name, VenueStream> streams_;
  Nanos watch_at_ = 0;
  Meter& slow_peers_;
  Meter& peer_count_;
};

}  // namespace depthwall

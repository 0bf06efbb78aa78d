// Serves a node's lossless streams: over its --listen address, or through shared memory from a thread of their own.
#pragma once

#include "common/base/metrics.hpp"
#include "common/control/control_socket.hpp"
#include "node/records/serve/shared_ring.hpp"

namespace depthwall::records {

// The thread that answers the address uses it.
class RecordServer {
 public:
  static constexpr std::size_t kReadersMax = 64;

  RecordServer(ControlListener& control, Metrics& metrics);

  // Before the first step.
  void add_venue(const std::string& name, Feed feed, std::shared_ptr<LogQueue> queue, std::size_t history_bytes);

  // For the caller in hand. `unknown` are those of its symbols that are not listed yet.
  control::Reply subscribe(const control::RecordsRequest& request, const std::vector<std::string>& unknown, Nanos now);

  int step(Nanos now);

 private:
  struct Venue {
    std::string name;
    std::unique_ptr<VenueRecords> records;
    std::unique_ptr<BackgroundLoop> loop;  // From its first reader on.
  };

  struct Remote {
    Caller caller;
    Reader reader;
    std::optional<Message> unsent;
  };

  struct Local {
    Local(Caller who, Reader own, std::unique_ptr<SharedRing> way)
        : caller(std::move(who)), reader(std::move(own)), ring(std::move(way)) {}

    Caller caller;
    Reader reader;
    std::unique_ptr<SharedRing> ring;
    std::atomic<bool> is_revoked{false};
    std::atomic<bool> has_ended{false};
  };

  Venue& venue_named(const std::string& name);
  bool serve(Remote& remote, Nanos now, int& work);
  int serve_locals(Nanos now);
  int count(const Message& message);
  bool is_revoked(const Caller& caller);

  ControlListener& control_;
  Meter& readers_;
  Meter& bytes_sent_;
  Meter& gaps_told_;
  std::vector<Venue> venues_;
  std::list<Remote> remotes_;
  std::vector<std::shared_ptr<Local>> locals_;
  Nanos review_at_ = 0;

  std::mutex mutex_;
  std::vector<std::shared_ptr<Local>> new_locals_;     // Under the lock.
  std::vector<std::shared_ptr<Local>> served_locals_;  // The next one's.
  std::optional<BackgroundLoop> local_loop_;
};

}  // namespace depthwall::records

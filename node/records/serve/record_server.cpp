#include "node/records/serve/record_server.hpp"

#include <fmt/format.h>

#include "common/base/error.hpp"

namespace depthwall::records {
namespace {

Message revocation() {
  Message message;
  message.reply.set_error("this key is no longer allowed");
  return message;
}

control::Reply with_cells(Message message) {
  for (const std::span<const i64> cells : message.part.cells)
    message.reply.mutable_records()->mutable_cells()->append(reinterpret_cast<const char*>(cells.data()),
                                                             cells.size_bytes());
  return std::move(message.reply);
}

}  // namespace

RecordServer::RecordServer(ControlListener& control, Metrics& metrics)
    : control_(control),
      readers_(metrics.gauge("record_readers", "Programs that read records, or keep this node as their standby.")),
      bytes_sent_(metrics.counter("record_sent_bytes_total", "Bytes of records sent to programs.")),
      gaps_told_(metrics.counter("record_gaps_total", "Ranges of messages that a program was told it had missed.")) {}

void RecordServer::add_venue(const std::string& name, Feed feed, std::shared_ptr<LogQueue> queue,
                             std::size_t history_bytes) {
  venues_.push_back({name, std::make_unique<VenueRecords>(std::move(queue), feed, history_bytes)});
}

RecordServer::Venue& RecordServer::venue_named(const std::string& name) {
  std::vector<std::string> names;
  for (Venue& venue : venues_) {
    if (venue.name == name || (name.empty() && venues_.size() == 1)) return venue;
    names.push_back(venue.name);
  }
  throw UsageError("name one of this node's venues: {}", fmt::join(names, ", "));
}

control::Reply RecordServer::subscribe(const control::RecordsRequest& request, const std::vector<std::string>& unknown,
                                       Nanos now) {
  control::Reply reply;
  const Caller& caller = control_.caller();
  std::erase_if(remotes_, [&](const Remote& remote) { return remote.caller.route == caller.route; });
  try {
    const exports::Settings settings = settings_of(request);
    Venue& venue = venue_named(request.venue());
    if (const std::string& other = request.after().venue(); !other.empty() && other != venue.name)
      throw UsageError("`after` is a position on another venue than {}", venue.name);
    if (remotes_.size() + locals_.size() >= kReadersMax)
      throw UsageError("already serving records to the limit of {} programs", kReadersMax);
    std::shared_ptr<History> history = venue.records->subscribe(settings);
    if (!history)
      throw UsageError("already making records for the limit of {} different subscriptions",
                       VenueRecords::kSubscriptionsMax);
    if (!venue.loop)
      venue.loop =
          std::make_unique<BackgroundLoop>([records = venue.records.get()](Nanos time) { return records->step(time); });

    control::Records& greeting = *reply.mutable_records();
    greeting.set_venue(venue.name);
    greeting.mutable_unknown()->Add(unknown.begin(), unknown.end());
    std::unique_ptr<SharedRing> ring = request.stands_by() ? nullptr : SharedRing::offer(request.mailbox());
    greeting.set_shared_memory(ring != nullptr);
    Reader reader(*venue.records, venue.name, std::move(history), request, now);
    control_.log(caller, "reads records");
    if (!ring) {
      remotes_.push_back({caller, std::move(reader)});
      return reply;
    }
    locals_.push_back(std::make_shared<Local>(caller, std::move(reader), std::move(ring)));
    if (!local_loop_) local_loop_.emplace([this](Nanos time) { return serve_locals(time); });
    const std::scoped_lock lock(mutex_);
    new_locals_.push_back(locals_.back());
  } catch (const UsageError& error) {
    reply.set_error(error.what());
  }
  return reply;
}

// Returns whether it was more than a heartbeat.
int RecordServer::count(const Message& message) {
  const std::scoped_lock lock(mutex_);
  for (const std::span<const i64> cells : message.part.cells) bytes_sent_.add(cells.size_bytes());
  gaps_told_.add(message.part.missed.size());
  return message.part.cells.empty() && message.part.is_last ? 0 : 1;
}

int RecordServer::serve_locals(Nanos now) {
  if (const std::scoped_lock lock(mutex_); !new_locals_.empty()) {
    served_locals_.insert(served_locals_.end(), new_locals_.begin(), new_locals_.end());
    new_locals_.clear();
  }
  int work = 0;
  std::erase_if(served_locals_, [&](const std::shared_ptr<Local>& local) {
    const bool is_revoked = local->is_revoked;
    std::optional<Message> message;
    if (local->ring->has_room()) message = is_revoked ? revocation() : local->reader.next(now);
    if (message) {
      local->ring->send(*message);
      work += count(*message);
    }
    return local->has_ended = is_revoked || !local->ring->is_open() || (message && message->reply.has_error());
  });
  return work;
}

bool RecordServer::is_revoked(const Caller& caller) {
  if (control_.role_of(caller) != Role::kNone) return false;
  control_.log(caller, "is cut off", true);
  return true;
}

// False when it has gone, or has been refused. A full queue loses nothing: its rows wait in the history.
bool RecordServer::serve(Remote& remote, Nanos now, int& work) {
  if (!remote.unsent) remote.unsent = remote.reader.next(now);
  if (!remote.unsent) return true;
  const bool is_refusal = remote.unsent->reply.has_error();
  const ControlListener::Delivery delivery = control_.push(remote.caller, [&] {
    work += count(remote.unsent.value());
    return with_cells(std::exchange(remote.unsent, {}).value());
  });
  return !is_refusal && delivery != ControlListener::Delivery::kGone;
}

int RecordServer::step(Nanos now) {
  if (now >= review_at_) {
    review_at_ = now + 100 * kMillisecond;
    std::erase_if(locals_, [](const std::shared_ptr<Local>& local) { return local->has_ended.load(); });
    for (const std::shared_ptr<Local>& local : locals_) {
      if (is_revoked(local->caller)) local->is_revoked = true;
    }
    for (Remote& remote : remotes_) {
      if (is_revoked(remote.caller)) remote.unsent = revocation();
    }
  }
  int work = 0;
  remotes_.remove_if([&](Remote& remote) { return !serve(remote, now, work); });
  readers_.set(remotes_.size() + locals_.size());
  return work;
}

}  // namespace depthwall::records

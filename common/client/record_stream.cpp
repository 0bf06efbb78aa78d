// A subscription to records that outlives its nodes.
#include <algorithm>

#include "common/client/record_link.hpp"

namespace depthwall::client {
namespace {

constexpr std::chrono::milliseconds kStandbyCheck{100};

bool is_sound(const std::string& state) { return state == "live" || state == "closed"; }

}  // namespace

class RecordStream::Follower {
 public:
  Follower(const Servers& servers, const RecordSubscription& subscription)
      : tries_shared_memory_(subscription.shared_memory) {
    for (Endpoint& endpoint : endpoints_of(servers)) nodes_.push_back({std::move(endpoint)});
    control::RecordsRequest& records = *request_.mutable_records();
    records.set_schema(subscription.schema);
    for (const std::string& symbol : subscription.symbols) records.add_symbols(symbol);
    records.set_venue(subscription.venue);
    records.set_depth(subscription.depth);
    records.set_interval_ns(subscription.interval.count());
    if (subscription.after) *records.mutable_after() = *subscription.after;
    check_size(request_);
  }

  std::optional<Batch> next(Clock::time_point deadline) {
    for (;;) {
      Node& node = nodes_[in_use_];
      if (!node.link) subscribe(node);
      keep_standbys();
      std::optional<Batch> batch = node.link->receive(std::min(deadline, Clock::now() + kStandbyCheck));
      if (batch) return accept(std::move(*batch));
      if (!node.link->failure().empty()) return give_up();
      if (Clock::now() >= deadline) return {};
    }
  }

 private:
  struct Node {
    Endpoint endpoint;
    std::unique_ptr<RecordLink> link;
    Clock::time_point retry_at;  // As a standby.
    bool lacked_rows = false;    // It did not have those after the position.
  };

  void subscribe(Node& node) {
    // Each round of failures waits longer, for a server so distant that its handshake is slow.
    const auto patience = kSilenceMax * std::min<int>(1 + failures_ / nodes_.size(), 4);
    node.link = std::make_unique<RecordLink>(node.endpoint, request_, tries_shared_memory_, patience);
    of_use_at_ = Clock::now();
  }

  void keep_standbys() {
    const Clock::time_point now = Clock::now();
    if (now < check_standbys_at_) return;
    check_standbys_at_ = now + kStandbyCheck / 2;
    for (Node& node : nodes_) {
      if (&node == &nodes_[in_use_]) continue;
      if (!node.link && now >= node.retry_at) {
        control::Request request = request_;
        request.mutable_records()->set_stands_by(true);
        node.link = std::make_unique<RecordLink>(node.endpoint, request, false, 4 * kSilenceMax);
        node.retry_at = now + kSilenceMax;
      }
      if (node.link) node.link->receive(now);
      if (node.link && !node.link->failure().empty()) node.link.reset();
    }
  }

  [[nodiscard]] std::optional<std::size_t> sound_standby(bool may_be_incomplete = false) const {
    for (std::size_t step = 1; step < nodes_.size(); ++step) {
      const std::size_t at = (in_use_ + step) % nodes_.size();
      const std::string state = nodes_[at].link && !nodes_[at].lacked_rows ? nodes_[at].link->state() : "";
      if (is_sound(state) || (may_be_incomplete && state == "incomplete")) return at;
    }
    return {};
  }

  Batch move_to(std::size_t standby, const std::string& why) {
    const std::string& address = nodes_[in_use_].endpoint.address;
    nodes_[in_use_].link.reset();
    nodes_[in_use_].retry_at = check_standbys_at_ = {};
    in_use_ = standby;
    nodes_[in_use_].link.reset();
    return {.position = position(), .state = "stale", .stale = address + ": " + why, .server = address};
  }

  [[nodiscard]] std::optional<control::Position> position() const {
    return request_.records().has_after() ? std::optional(request_.records().after()) : std::nullopt;
  }

  Batch accept(Batch batch) {
    Node& node = nodes_[in_use_];
    failures_ = 0;
    refusals_.clear();
    const std::optional<std::size_t> standby = sound_standby();
    // Rows that change no book are of use even from a node whose books are not.
    const bool is_of_books =
        request_.records().schema() == Order::kSchema || request_.records().schema() == Tick::kSchema;
    if (const auto other = standby ? standby : sound_standby(!is_of_books); other && !batch.missed.empty()) {
      node.lacked_rows = true;
      return move_to(*other, "it lacks messages that another may have");
    }
    if (batch.size() != 0 || !batch.missed.empty()) {
      for (Node& other : nodes_) other.lacked_rows = false;
    }
    if (batch.position) *request_.mutable_records()->mutable_after() = *batch.position;
    batch.server = node.endpoint.address;
    // A snapshot takes a while to make, and would take as long elsewhere.
    const auto patience = batch.state == "recovering" ? 4 * kSilenceMax : kSilenceMax;
    if (is_sound(batch.state) || (batch.size() != 0 && batch.state != "incomplete")) of_use_at_ = Clock::now();
    if (standby && Clock::now() - of_use_at_ > patience) move_to(*standby, "");
    return batch;
  }

  Batch give_up() {
    const RecordLink& link = *nodes_[in_use_].link;
    const bool was_refused = link.was_refused();
    ++failures_;
    Batch batch = move_to(sound_standby().value_or((in_use_ + 1) % nodes_.size()), std::string(link.failure()));
    was_refused ? refusals_.push_back(batch.stale) : refusals_.clear();
    if (refusals_.size() < nodes_.size()) return batch;
    std::string all;
    for (const std::string& refusal : refusals_) all += (all.empty() ? "" : "; ") + refusal;
    refusals_.clear();
    throw Refused(all);
  }

  std::vector<Node> nodes_;
  control::Request request_;  // With the position so far.
  bool tries_shared_memory_;
  std::size_t in_use_ = 0;
  std::size_t failures_ = 0;           // Attempts since the last batch.
  std::vector<std::string> refusals_;  // In a row.
  Clock::time_point of_use_at_;
  Clock::time_point check_standbys_at_;
};

RecordStream::RecordStream(const Servers& servers, const RecordSubscription& subscription)
    : follower_(std::make_unique<Follower>(servers, subscription)) {}
RecordStream::RecordStream(RecordStream&&) noexcept = default;
RecordStream& RecordStream::operator=(RecordStream&&) noexcept = default;
RecordStream::~RecordStream() = default;

std::optional<Batch> RecordStream::next(std::chrono::milliseconds wait) {
  return follower_->next(deadline_after(wait));
}

Batch RecordStream::next() {
  for (;;) {
    if (std::optional<Batch> batch = next(std::chrono::milliseconds::max())) return std::move(*batch);
  }
}

}  // namespace depthwall::client

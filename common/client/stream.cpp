// A subscription that outlives its servers.
#include <algorithm>
#include <map>

#include "common/client/backlog.hpp"
#include "common/client/trade_filter.hpp"

namespace depthwall::client {

class Stream::Follower {
 public:
  Follower(const Servers& servers, const Subscription& subscription) : endpoints_(endpoints_of(servers)) {
    control::SubscribeRequest& subscribe = *request_.mutable_subscribe();
    for (const std::string& symbol : subscription.symbols) subscribe.add_symbols(symbol);
    subscribe.set_depth(subscription.depth);
    subscribe.set_trades(subscription.trades);
    check_size(request_);
  }

  std::optional<Event> next(Clock::time_point deadline) {
    if (!connection_) subscribe();
    for (;;) {
      const Clock::time_point began = Clock::now();
      if (!connection_->has_backlog()) backlog_.on_empty_queue(began);
      // Short waits, so that a slow first answer is not taken for one that lay unread.
      std::optional<Answer> answer = connection_->receive(std::min({deadline, give_up_at_, began + kSilenceMax / 8}));
      const Clock::time_point now = Clock::now();
      if (!answer) {
        if (connection_->has_hung_up()) return move_on("it hung up");
        if (now >= give_up_at_) return move_on(number_ == 0 ? "no answer" : "it fell silent");
        if (now >= deadline) return {};
        continue;
      }
      give_up_at_ = now + kSilenceMax;
      if (answer->reply.has_error()) return refuse(answer->reply.error());
      if (answer->tag.empty()) return accept(std::move(*answer->reply.mutable_update()), now);
      backlog_.on_tag(answer->tag);
    }
  }

 private:
  [[nodiscard]] const std::string& address() const { return endpoints_[in_use_].address; }

  void subscribe() {
    connection_ = std::make_unique<Connection>(endpoints_[in_use_]);
    connection_->send(request_);
    number_ = 0;
    useless_since_.reset();
    backlog_ = Backlog(Clock::now());
    // Each round of failures waits longer, for a server so distant that its handshake is slow.
    give_up_at_ = Clock::now() + kSilenceMax * std::min<int>(1 + failures_ / endpoints_.size(), 4);
  }

  Event accept(control::Update update, Clock::time_point now) {
    const bool is_in_order =
        update.snapshot() ? update.number() > number_ : number_ != 0 && update.number() == number_ + 1;
    if (!is_in_order) return refuse("its updates are out of order");
    Event event{.missed = update.number() - number_ - 1, .server = address()};
    if (has_nothing_for_long(update, now)) return move_on("it has no venue that is live or closed");
    if (const std::string why = find_earlier_date(update.status()); !why.empty()) return move_on(why);
    number_ = update.number();
    failures_ = 0;
    refusals_.clear();
    if (backlog_.is_behind(*connection_, now)) event.stale = "this program has fallen behind " + address();
    trades_.drop_repeats(update);
    event.update = std::move(update);
    return event;
  }

  bool has_nothing_for_long(const control::Update& update, Clock::time_point now) {
    if (!update.has_status() || endpoints_.size() == 1) return false;
    const auto& venues = update.status().venues();
    const auto is_sound = [](const control::Venue& venue) {
      return venue.state() == "live" || venue.state() == "closed";
    };
    useless_since_ = std::ranges::any_of(venues, is_sound) ? std::nullopt : std::optional(useless_since_.value_or(now));
    return now - useless_since_.value_or(now) > kSilenceMax;
  }

  // A standby that was left on yesterday calls its books closed. Only the server that gave a date may take it back.
  std::string find_earlier_date(const control::Status& status) {
    for (const control::Venue& venue : status.venues()) {
      if (venue.date().empty() || !venue.left_out().empty()) continue;
      auto& [date, server] = dates_[venue.venue()];
      if (venue.date() < date && server != in_use_) return "it is on an earlier trading date than " + date;
      date = venue.date();
      server = in_use_;
    }
    return {};
  }

  Event move_on(const std::string& why) {
    Event event{.stale = address() + ": " + why, .server = address()};
    connection_.reset();
    in_use_ = (in_use_ + 1) % endpoints_.size();
    failures_ += number_ == 0 ? 1 : 0;
    refusals_.clear();
    return event;
  }

  Event refuse(const std::string& why) {
    std::vector<std::string> refusals = std::move(refusals_);
    Event event = move_on(why);
    refusals.push_back(event.stale);
    if (refusals.size() < endpoints_.size()) {
      refusals_ = std::move(refusals);
      return event;
    }
    std::string all;
    for (const std::string& refusal : refusals) all += (all.empty() ? "" : "; ") + refusal;
    throw Refused(all);
  }

  std::vector<Endpoint> endpoints_;
  control::Request request_;
  TradeFilter trades_;
  std::map<std::string, std::pair<std::string, std::size_t>> dates_;  // Each venue's, and the server that gave it.
  std::size_t in_use_ = 0;
  std::size_t failures_ = 0;           // Attempts since the last update.
  std::vector<std::string> refusals_;  // In a row.
  std::unique_ptr<Connection> connection_;
  std::uint64_t number_ = 0;
  Backlog backlog_;
  Clock::time_point give_up_at_;
  std::optional<Clock::time_point> useless_since_;
};

Stream::Stream(const Servers& servers, const Subscription& subscription)
    : follower_(std::make_unique<Follower>(servers, subscription)) {}
Stream::Stream(Stream&&) noexcept = default;
Stream& Stream::operator=(Stream&&) noexcept = default;
Stream::~Stream() = default;

std::optional<Event> Stream::next(std::chrono::milliseconds wait) { return follower_->next(deadline_after(wait)); }

Event Stream::next() {
  for (;;) {
    if (std::optional<Event> event = next(std::chrono::milliseconds::max())) return std::move(*event);
  }
}

}  // namespace depthwall::client

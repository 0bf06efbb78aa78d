#include "tools/bench/cluster/subscriber_process.hpp"

#include <unistd.h>

#include "common/link/subscriber.hpp"
#include "tools/bench/cluster/fed_node.hpp"
#include "tools/bench/latency_tally.hpp"
#include "tools/sim/fair_price.hpp"

namespace depthwall::bench {
namespace {

Interest interest_of(const SubscriberSetup& setup) {
  Interest interest{setup.takes_all_depth, setup.takes_trades};
  for (const u32 locate : std::span(setup.locates).first(setup.takes_all_depth ? 0 : kBooksTaken))
    interest.symbols.push_back(sim::symbol_name(locate - 1));
  return interest;
}

Endpoint endpoint_of(const SubscriberSetup& setup) { return {setup.node, shared_key(setup.keys)}; }

class TimedSubscriber final : private VenueListener {
 public:
  explicit TimedSubscriber(const SubscriberSetup& setup)
      : setup_(setup), subscriber_(connect_uplink(endpoint_of(setup)), metrics_, {.interest = interest_of(setup)}) {}

  // With no state, any will do.
  void await(std::optional<State> state) {
    const Nanos deadline = steady_now() + kStartUpMax;
    run_while([&](Nanos now) {
      if (now > deadline || stop_requested())
        throw Failure("gave up waiting for a node: {}", subscriber_.uplink().problem());
      return image_ == nullptr || image_->info.state != state.value_or(image_->info.state) || !subscriber_.is_served();
    });
  }

  void follow_until_told() {
    run_while([&](Nanos /*now*/) { return !has_news(STDIN_FILENO, 0); });
  }

  SubscriberFigures measure(const TimedSpan& span) {
    run_while([&](Nanos now) { return now < span.from; });
    const Meter& bytes = metrics_.counter("link_received_bytes_total", "", {{"source", subscriber_.uplink().name()}});
    const u64 first_bytes = bytes.value();
    const u64 first_message = image_->info.messages;
    const u64 first_gaps = image_->log_gaps;
    const Nanos began = steady_now();
    is_timed_ = true;
    if (setup_.freezes) std::this_thread::sleep_for(std::chrono::nanoseconds(span.until - began));
    run_while([&](Nanos now) { return now < span.until; });
    is_timed_ = false;
    const double seconds = to_seconds(steady_now() - began);
    const auto messages = static_cast<double>(image_->info.messages - first_message);
    SubscriberFigures figures{messages / seconds,
                              static_cast<double>(frames_) / seconds,
                              static_cast<double>(bytes.value() - first_bytes) / std::max(messages, 1.0),
                              std::max(oldest_, unix_now() - sent_unix_),
                              trips_.percentile(50),
                              trips_.percentile(99),
                              delays_.percentile(50),
                              delays_.percentile(99),
                              image_->log_gaps - first_gaps};
    await(State::kClosed);
    figures.holdings = Holdings::of(*image_);
    return figures;
  }

 private:
  void run_while(const std::function<bool(Nanos)>& goes_on) {
    Idler idler;
    for (Nanos now = steady_now(); goes_on(now); now = steady_now())
      idler.after(subscriber_.step(*this, now) + (setup_.polls ? 1 : 0), now);
  }

  void on_snapshot(const VenueImage& image, Nanos now) override { on_update(image, {}, 0, now); }

  void on_update(const VenueImage& image, const VenueChanges& /*changes*/, Nanos /*received_unix*/,
                 Nanos /*now*/) override {
    image_ = &image;
    const Nanos last_sent = std::exchange(sent_unix_, image.sent_unix);
    const u64 messages = image.info.messages - std::exchange(messages_, image.info.messages);
    const Nanos last_received = std::exchange(received_unix_, image.info.received_unix);
    if (!is_timed_) return;
    const Nanos now = unix_now();
    ++frames_;
    oldest_ = std::max(oldest_, now - last_sent);
    trips_.add(now - image.sent_unix, messages);
    const auto samples = static_cast<Nanos>(std::min<u64>(messages, 16));
    for (Nanos sample = 0; sample < samples; ++sample)
      delays_.add(now - received_unix_ + (received_unix_ - last_received) * sample / samples, messages / samples);
  }

  SubscriberSetup setup_;
  Metrics metrics_;
  Subscriber subscriber_;
  const VenueImage* image_ = nullptr;
  bool is_timed_ = false;
  Nanos sent_unix_ = 0;
  Nanos received_unix_ = 0;
  u64 messages_ = 0;
  u64 frames_ = 0;
  Nanos oldest_ = 0;
  LatencyTally trips_;
  LatencyTally delays_;
};

}  // namespace

void SubscriberProcess::await_books() { child_.await<char>(kStartUpMax, "subscribing"); }

SubscriberFigures SubscriberProcess::finish() {
  const auto figures = child_.await<SubscriberFigures>(kStartUpMax, "following a node");
  child_.finish();
  return figures;
}

void serve_as_subscriber() {
  const std::optional<SubscriberSetup> setup = receive_record<SubscriberSetup>(STDIN_FILENO);
  if (!setup) throw UsageError("{} is for the processes that fan-out starts; run that", kSubscriberProcessFlag);
  TimedSubscriber subscriber(*setup);
  subscriber.await({});
  send_record(STDIN_FILENO, 'B');
  subscriber.follow_until_told();
  if (const std::optional<TimedSpan> span = receive_record<TimedSpan>(STDIN_FILENO))
    send_record(STDIN_FILENO, subscriber.measure(*span));
}

}  // namespace depthwall::bench

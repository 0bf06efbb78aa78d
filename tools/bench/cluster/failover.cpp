// Real processes, killed or frozen, as a wall's subscriber sees it. Timeouts set these figures, so all run on the CPU.
#include <csignal>

#include "common/control/control_socket.hpp"
#include "common/market/trade_watermark.hpp"
#include "tools/bench/cluster/cluster_suite.hpp"
#include "tools/bench/cluster/running_exchange.hpp"
#include "tools/bench/cluster/watcher.hpp"
#include "tools/bench/service_process.hpp"
#include "tools/reference/reference_book.hpp"

namespace depthwall::bench {
namespace {

// Throws unless the ladders are the reference's, and so is the volume.
void verify(const VenueImage& image, const sim::ExchangeConfig& day) {
  sim::SimFeed feed(Feed::kItch, day, UINT64_MAX);
  ReferenceBook reference;
  for (Bytes packet(sim::SimFeed::kPacketBytesMax); feed.sent() < image.info.sequence;) {
    const u32 bytes = feed.write_packet(Framing::kMoldUdp64, packet.data(), {.messages = 1}).bytes;
    reference.apply(Feed::kItch, ByteView(packet).first(bytes).subspan(kMoldHeaderBytes + 2));
  }
  std::map<std::string, u64> volumes;
  for (const ReferenceBook::Print& print : reference.tape) volumes[print.symbol] += print.shares;
  for (const auto& [locate, book] : reference.books()) {
    const auto found = image.by_name().find(book.name);
    const auto agrees = [&, &book = book](Side side) {
      return std::ranges::equal(found->second->ladder(side), book.levels(side, image.info.depth));
    };
    if (found == image.by_name().end() || !agrees(kBid) || !agrees(kAsk) ||
        found->second->volume() != volumes[book.name]) {
      throw Failure("after a failover, {} differs from the reference", book.name);
    }
  }
}

// Two nodes for one venue, two aggregators, and a subscriber to both. The first of each is in use.
class Rack {
 public:
  Rack(sim::ExchangeConfig day, bool has_spares) : day_(std::move(day)), has_spares_(has_spares) {}

  Row suffer(bool at_node, int signal) {
    start();
    const ServiceProcess& victim = at_node ? nodes_.front() : aggregators_.front();
    const Nanos struck_at = steady_now();
    victim.process().signal(signal);
    if (!has_spares_) {
      watcher_->await(State::kStale);
      return {{"seconds", to_seconds(steady_now() - struck_at)}};
    }
    // The victim may still have passed on what was sent in the moment that the signal took.
    watcher_->await(State::kLive, exchange_->sent + day_.profile.messages_per_second / 200 + 1);
    const Nanos healed_at = steady_now();
    watcher_->await(State::kLive, exchange_->sent + day_.profile.messages_per_second / 5);
    verify(watcher_->await(State::kLive, exchange_->fall_silent()), day_);
    if (repeats_ != 0) throw Failure("{} trades came twice", repeats_);
    return {{"seconds", to_seconds(healed_at - struck_at)}, {"trades", tape_.size()}, {"trades_twice", repeats_}};
  }

 private:
  void start() {
    std::vector<Address> lines = free_udp_addresses(3);
    const Address repairs = lines.back();
    lines.resize(has_spares_ ? 2 : 1);
    std::vector<std::string> aggregator{"aggregator"};
    for (const Address& line : lines) {
      const ServiceProcess& node = nodes_.emplace_back(
          std::vector<std::string>{"node", "--venue", "SIM", "--feed", "itch", "--line-a", line.text(), "--rerequest",
                                   repairs.text(), "--rerequest-wait-ms", "60000", "--max-orders", "500000"});
      Watcher({node.address()}).await(State::kStale);
      aggregator.insert(aggregator.end(), {"--from", node.address().text()});
    }
    exchange_ = std::make_unique<RunningExchange>(sim::LiveConfig{.exchange = day_, .messages = UINT64_MAX},
                                                  sim::ServerConfig{.lines = lines, .rerequest = repairs});

    // A spare is held back until the first is in use.
    if (has_spares_) nodes_.back().process().signal(SIGSTOP);
    std::vector<Address> addresses;
    while (aggregators_.size() < nodes_.size()) addresses.push_back(aggregators_.emplace_back(aggregator).address());
    for (const Address& address : addresses) Watcher({address}).await(State::kLive);
    if (has_spares_) aggregators_.back().process().signal(SIGSTOP);
    watcher_ = std::make_unique<Watcher>(addresses);
    watcher_->await(State::kLive);
    watcher_->on_changes = [this](const VenueImage& image, const VenueChanges& changes) {
      for (const Trade& trade : mark_.pass(image, changes.trades))
        repeats_ += tape_.insert(trade.sequence).second ? 0 : 1;
    };
    for (const ServiceProcess* spare : {&nodes_.back(), &aggregators_.back()}) spare->process().signal(SIGCONT);
    control::Request request;
    request.mutable_status();
    while (has_spares_ && ask(addresses.front(), request).status().venues(0).standbys() == 0) follow_for_a_while();
    follow_for_a_while();
  }

  void follow_for_a_while() { watcher_->await(State::kLive, exchange_->sent + day_.profile.messages_per_second / 2); }

  sim::ExchangeConfig day_;
  bool has_spares_;
  std::deque<ServiceProcess> nodes_;
  std::deque<ServiceProcess> aggregators_;
  std::unique_ptr<RunningExchange> exchange_;
  std::unique_ptr<Watcher> watcher_;
  TradeWatermark mark_;
  std::set<u64> tape_;
  u64 repeats_ = 0;
};

}  // namespace

void run_failover(const Bench& bench) {
  sim::ExchangeConfig day{sim::profile_named("2019").fitted_to(bench.length(40'000, 40'000))};
  day.profile.messages_per_second = bench.messages == 0 ? 20'000 : 2000;
  for (const bool has_spare : {false, true}) {
    for (const std::string_view victim : {"node", "aggregator"}) {
      for (const int signal : {SIGKILL, SIGSTOP}) {
        bench.repeat("seconds", [&] {
          Row row{{"until", has_spare ? "live again" : "stale"},
                  {"victim", victim},
                  {"signal", signal == SIGKILL ? "KILL" : "STOP"},
                  {"m_msg_per_s", static_cast<double>(day.profile.messages_per_second) / 1e6}};
          row.update(Rack(day, has_spare).suffer(victim == "node", signal));
          return row;
        });
      }
    }
  }
}

}  // namespace depthwall::bench

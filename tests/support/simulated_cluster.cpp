#include "tests/support/simulated_cluster.hpp"

#include <fmt/core.h>

#include "aggregator/consolidate.hpp"
#include "common/base/time_text.hpp"
#include "common/market/market_text.hpp"
#include "tests/support/images.hpp"
#include "tests/support/simulated_hosts.hpp"
#include "tests/support/simulated_strays.hpp"
#include "tools/sim/fair_price.hpp"

namespace depthwall::test {
namespace {

constexpr Nanos kStep = 5 * kMillisecond;
constexpr Nanos kHealingMax = 60 * kSecond;
constexpr std::array kFeeds{Feed::kItch, Feed::kIexDeep, Feed::kPitch, Feed::kIexDeepPlus, Feed::kPillar};

enum class Trouble : u8 { kKilled, kFrozen, kCutOff, kSlow, kDeaf, kUnrepaired, kNone };

struct Machine {
  FakeHost host;
  std::function<std::unique_ptr<SimulatedProcess>()> start;
  std::unique_ptr<SimulatedProcess> process;
  Trouble trouble = Trouble::kKilled;
  Nanos trouble_ends_at = 0;
  std::map<std::string, Date> latest_dates;  // That the process has shown.

  // These are a node's.
  std::string venue;
  std::unique_ptr<FakeNetwork> exchange;  // Its own view of it.
  std::unique_ptr<Strays> strays;
  std::unique_ptr<sim::LiveExchange> wrong_line;  // Another market, on line B.
  bool is_left_on_yesterday = false;              // It hears nothing of the second session.
};

class Cluster {
 public:
  Cluster(u64 seed, PlantedBug bug)
      : seed_(seed), random_(seed, 2), weather_{{seed, 3}}, marks_trades_(bug != PlantedBug::kTradesRepeat) {
    const u64 pair = seed + 1 + seed / kFeeds.size() % (kFeeds.size() - 1);
    std::vector<const FakeHost*> nodes;
    add_venue("ONE", kFeeds[seed % kFeeds.size()], nodes);
    add_venue("TWO", kFeeds[pair % kFeeds.size()], nodes);
    // One venue has a node that is miswired, and the other one or both that are left behind.
    if (random_.chance(35)) miswire(machines_[random_.below(2)]);
    if (random_.chance(45)) {
      machines_[2 + random_.below(2)].is_left_on_yesterday = true;
      machines_[2 + random_.below(2)].is_left_on_yesterday = true;
    }
    const FakeHost& first = add_aggregator("aggregator one", nodes);
    std::ranges::reverse(nodes);
    const FakeHost& second = add_aggregator("aggregator two", nodes);
    add_aggregator("wall one", {&first, &second});
    add_aggregator("wall two", {&second, nodes.front(), &first});
    weather_.loss_percent = is_stormy_ ? random_.below(31) : 0;
    weather_.damage_per_thousand = is_stormy_ ? random_.below(3) : 0;
    weather_.tamper = [bug](Bytes& frame) { plant(bug, frame); };
  }

  ClusterStory run() {
    while (market_time_ < calendar_.end() && story_.fault.empty()) {
      if (is_stormy_ && random_.chance(2)) make_trouble(machines_[random_.below(machines_.size())]);
      step();
    }
    const Nanos calm_at = weather_.now;
    weather_.loss_percent = weather_.damage_per_thousand = 0;
    while (story_.fault.empty() && !straggler().empty()) {
      if (weather_.now > calm_at + kHealingMax) story_.fault = "no convergence: " + straggler();
      step();
    }
    if (!story_.fault.empty()) story_.fault += setting();
    for (Machine& machine : machines_) stop(machine);
    return story_;
  }

 private:
  static void plant(PlantedBug bug, Bytes& frame) {
    u8* info = &frame[offsetof(FrameHeader, info)];
    u8* time = info + offsetof(VenueInfo, time);
    u8& state = info[offsetof(VenueInfo, state)];
    if (bug == PlantedBug::kDoubtIsHidden && !is_trusted(static_cast<State>(state)))
      state = static_cast<u8>(State::kLive);
    if (bug == PlantedBug::kMidnightIsMissed && new_york_time_of_day(static_cast<Nanos>(load_little<8>(time))) < kHour)
      store_little<8>(time, load_little<8>(time) / kMinute * kMinute - 1);
    if (bug != PlantedBug::kNone) reseal(frame);
  }

  [[nodiscard]] std::string setting() const {
    std::string text =
        fmt::format(" [{}, from {}", is_stormy_ ? "storm" : "calm", format_date(calendar_.days()[0].date()));
    for (const auto& [name, venue] : venues_) {
      text += fmt::format("; {} is {}{}", name, name_of(venue.market().feed),
                          venue.market().calendar[0].poses_as_real ? "" : ", as simulated");
    }
    for (const Machine& machine : machines_) {
      if (machine.wrong_line) text += fmt::format("; {} has a wrong line B", machine.host.name);
      if (machine.is_left_on_yesterday) text += fmt::format("; {} is left behind", machine.host.name);
    }
    return text + "]";
  }

  Machine& add_machine(const std::string& name) {
    Machine& machine = machines_.emplace_back();
    machine.host = {name, Nanos{random_.below(2000)} * kMillisecond - kSecond};
    const bool is_late = is_stormy_ && random_.chance(30);  // They start in any order.
    machine.trouble_ends_at = weather_.now + random_.below(is_late ? kSecond : 1);
    return machine;
  }

  [[nodiscard]] sim::LiveConfig other_market(const sim::LiveConfig& own) const {
    return simulated_market(own.feed, calendar_, seed_ + 2, 9, own.calendar[0].poses_as_real);
  }

  void add_venue(const std::string& name, Feed feed, std::vector<const FakeHost*>& nodes) {
    // On a line, simulated ITCH has no date. Simulated PITCH and Pillar have labels that name their sessions.
    const bool poses_as_real = feed == Feed::kItch || random_.chance(60);
    sim::LiveConfig config = simulated_market(feed, calendar_, seed_, venues_.size(), poses_as_real);
    SimulatedVenue& venue = venues_.try_emplace(name, config).first->second;
    config.faults = {.loss_percent = is_stormy_ ? static_cast<double>(random_.below(31)) : 0,
                     .loss_burst = 1 + random_.below(4),
                     .duplicate_percent = 5,
                     .reorder_percent = 5,
                     .delay = random_.below(20 * kMillisecond)};
    for (const char* role : {" one", " two"}) {
      Machine& machine = add_machine(name + role);
      config.faults.seed = random_.next();
      machine.venue = name;
      machine.exchange = std::make_unique<FakeNetwork>(config);
      machine.strays = std::make_unique<Strays>(other_market(config));
      machine.start = [this, &machine, &venue] {
        return std::make_unique<SimulatedNode>(
            machine.host, weather_, machine.venue, *machine.exchange, market_time_,
            [&venue](u64 sum, const Position& position) { venue.note(sum, position); });
      };
      nodes.push_back(&machine.host);
    }
  }

  void miswire(Machine& machine) {
    sim::LiveConfig other = other_market(venues_.at(machine.venue).market());
    other.lines = 1;
    other.serves_repairs = other.serves_snapshots = false;
    machine.exchange->has_line_b = false;
    miswired_venue_ = machine.venue;
    // A node is right to keep the market that it hears first, so that is never the other one.
    machine.wrong_line = std::make_unique<sim::LiveExchange>(other, [&machine](u32, ByteView packet, u32 channel) {
      if (machine.exchange->has_delivered()) machine.exchange->deliver(kLineB, packet, channel);
    });
  }

  const FakeHost& add_aggregator(const std::string& name, const std::vector<const FakeHost*>& sources) {
    Machine& machine = add_machine(name);
    machine.start = [this, &machine, sources] {
      auto aggregator = std::make_unique<SimulatedAggregator>(machine.host, weather_, sources, marks_trades_);
      aggregator->miswired_venue = miswired_venue_;
      return aggregator;
    };
    return machine.host;
  }

  void stop(Machine& machine) {
    if (!machine.process) return;
    Metrics& metrics = machine.process->metrics;
    story_.conflations += metrics.counter("link_conflations_total", "").value();
    for (const auto& [name, venue] : venues_)
      story_.failovers += metrics.counter("failovers_total", "", {{"venue", name}}).value();
    for (const Machine& other : machines_)
      story_.link_faults += metrics.counter("link_faults_total", "", {{"source", other.host.name}}).value();
    machine.process.reset();
    machine.latest_dates.clear();
    if (machine.exchange) machine.exchange->drop_unread();
  }

  void make_trouble(Machine& machine) {
    machine.trouble =
        static_cast<Trouble>(random_.below(static_cast<u32>(machine.exchange ? Trouble::kNone : Trouble::kDeaf)));
    machine.trouble_ends_at = weather_.now + random_.spread(12, 8) * kMillisecond;
    if (machine.trouble != Trouble::kKilled) return;
    stop(machine);
    ++story_.restarts;
  }

  [[nodiscard]] bool is_cut_from_today(const Machine& machine) const {
    return machine.is_left_on_yesterday && market_time_ >= calendar_.days()[1].unix_start();
  }

  // Only to a node that is following the session in progress, since a packet out of nowhere may well start the next.
  void send_stray(Machine& machine) {
    const sim::SimFeed& feed = machine.exchange->exchange.feed();
    if (!machine.process || feed.finished() || machine.process->venues()[0]->info.date != feed.day().date()) return;
    machine.strays->send(*machine.exchange, dynamic_cast<SimulatedNode&>(*machine.process).position(), random_);
    ++story_.strays;
  }

  void step_lines(Machine& machine, Nanos now) {
    constexpr Nanos kOtherMarketsLag = 200 * kMillisecond;
    const Trouble trouble = is_cut_from_today(machine) ? Trouble::kDeaf : machine.trouble;
    const bool is_unrepaired = trouble == Trouble::kUnrepaired || is_cut_from_today(machine);
    FakeNetwork& network = *machine.exchange;
    network.is_connected = trouble != Trouble::kKilled && trouble != Trouble::kDeaf;
    network.serves_streams = !is_unrepaired;
    network.reply_loss_percent = is_unrepaired ? 100 : weather_.loss_percent;
    network.received_unix = market_time_;
    network.step(now, market_time_);
    if (machine.wrong_line && market_time_ - kOtherMarketsLag > calendar_.days()[0].unix_start())
      machine.wrong_line->step(market_time_ - kOtherMarketsLag);
    if (has_strays_ && random_.below(200) == 0) send_stray(machine);
  }

  void step(Machine& machine, Nanos now) {
    if (now >= machine.trouble_ends_at) machine.trouble = Trouble::kNone;
    const Trouble trouble = machine.trouble;
    machine.host.is_cut_off = trouble == Trouble::kCutOff;
    machine.host.read_pause = trouble == Trouble::kSlow ? 40 * kMillisecond : 0;
    if (machine.exchange) step_lines(machine, now);
    if (trouble == Trouble::kKilled || trouble == Trouble::kFrozen) return;
    if (!machine.process) machine.process = machine.start();
    machine.process->step(now);
    if (const std::string fault = check(machine); !fault.empty() && story_.fault.empty()) {
      story_.fault = fmt::format("{}, at {} ms, {}: {}", machine.host.name, (now - kHour) / kMillisecond,
                                 format_instant(market_time_), fault);
    }
  }

  void step() {
    weather_.now += kStep;
    market_time_ = calendar_.after(market_time_, kStep, evening_);
    for (Machine& machine : machines_) step(machine, weather_.now);
  }

  std::string check(Machine& machine) {
    const SimulatedProcess& process = *machine.process;
    Date today = kNoDate;
    for (const VenueImage* image : process.venues()) today = std::max(today, image->info.date);
    std::vector<Part> parts;
    const std::string symbol = sim::symbol_name(random_.below(5));
    const bool is_listed_today = std::ranges::any_of(process.venues(), [&](const VenueImage* image) {
      return image->info.date == today && image->by_name().contains(symbol);
    });
    bool is_served_alone = false;  // By an earlier date's simulation, with nothing to be merged with.
    for (const VenueImage* image : process.venues()) {
      const VenueInfo& info = image->info;
      story_.digest = scramble(story_.digest + (info.sequence << 8) + static_cast<u64>(info.state));
      if (!is_trusted(info.state)) continue;
      ++story_.checks;
      const SimulatedVenue::Reading reading = venues_.at(image->name()).read(*image, market_time_);
      if (!reading.wrong.empty())
        return fmt::format("{} is {} at {} of {}, and {} is wrong", image->name(), name_of(info.state), info.sequence,
                           format_date(info.date), reading.wrong);
      if (info.date != kNoDate) {
        if (std::exchange(machine.latest_dates[image->name()], info.date) > info.date)
          return fmt::format("{} has gone back to {}", image->name(), format_date(info.date));
      }
      const bool is_earlier = info.date != kNoDate && info.date < today;
      story_.days_apart += is_earlier ? 1 : 0;
      is_served_alone |= is_earlier && info.origin != Origin::kNetwork && !is_listed_today;
      if (const auto found = reading.books.find(symbol); found != reading.books.end() && info.date == today)
        parts.push_back({image, found->second});
    }
    const auto* aggregator = dynamic_cast<const SimulatedAggregator*>(&process);
    if (aggregator == nullptr) return {};
    if (aggregator->has_repeated_a_trade) return "a trade came twice";
    return is_served_alone ? "" : check_sum(*aggregator, symbol, parts);
  }

  // A venue's book that belongs in the sum.
  struct Part {
    const VenueImage* image;
    const ReferenceHistory::Moment* book;
  };

  [[nodiscard]] static std::string check_sum(const SimulatedAggregator& aggregator, const std::string& symbol,
                                             const std::vector<Part>& venues) {
    std::vector<const ReferenceHistory::Moment*> parts;
    bool is_live = false;
    u64 volume = 0;
    for (const auto& [image, part] : venues) {
      if (part->mid_event) return {};
      parts.push_back(part);
      is_live |= !part->halted && image->info.state == State::kLive;
      volume += part->volume;
    }
    const auto is_halted = [](const ReferenceHistory::Moment* part) { return part->halted; };
    if (is_live) std::erase_if(parts, is_halted);
    const ConsolidatedBook book = consolidate(aggregator.venues(), symbol, kSimulatedDepth);
    if (book.volume_partial ? book.volume > volume : book.volume != volume)
      return "the consolidated volume of " + symbol + " is wrong";
    for (const Side side : {kBid, kAsk}) {
      Depth shown;
      for (const MergedLevel& level : book.sides[side]) shown.emplace_back(level.total.price, level.total.shares);
      if (shown != sum_of(parts, side, kSimulatedDepth)) return "the consolidated book of " + symbol + " is wrong";
    }
    for (const auto& [image, part] : venues) {
      const Quote& quote = image->by_name().find(symbol)->second->quote();
      for (const Side side : {kBid, kAsk}) {
        const Depth best = quote.shares[side] == 0 ? Depth{} : Depth{{quote.prices[side], quote.shares[side]}};
        if (best != sum_of(std::vector{part}, side, 1)) return "the best price of " + symbol + " is wrong";
      }
    }
    return {};
  }

  // A node that starts among two markets cannot tell which is its own.
  [[nodiscard]] bool must_converge(const Machine& node) const {
    return !node.is_left_on_yesterday && !(is_stormy_ && node.wrong_line);
  }

  [[nodiscard]] bool should_have(const Machine& machine, const std::string& venue) const {
    const auto serves = [&](const Machine& node) { return node.venue == venue && must_converge(node); };
    return machine.exchange ? serves(machine) : std::ranges::any_of(machines_, serves);
  }

  // A host that does not yet have the whole of each venue's last session. Without a storm, nothing may be lost.
  [[nodiscard]] std::string straggler() const {
    for (const Machine& machine : machines_) {
      if (machine.trouble != Trouble::kNone ||
          machine.process->venues().size() != (machine.exchange ? 1 : venues_.size()))
        return machine.host.name;
      for (const VenueImage* image : machine.process->venues()) {
        const VenueInfo& info = image->info;
        if (!should_have(machine, image->name()) ||
            (venues_.at(image->name()).has_all_of(*image, 1) && (is_stormy_ || info.messages_lost == 0)))
          continue;
        return fmt::format("{} has {} {} at {} of {}, {}, with {} lost", machine.host.name, image->name(),
                           name_of(info.worst_state()), info.sequence, format_date(info.date),
                           format_instant(info.time), info.messages_lost);
      }
    }
    return {};
  }

  u64 seed_;
  sim::Random random_;
  FakeWeather weather_;
  bool marks_trades_;
  bool is_stormy_ = seed_ % 4 != 0;  // Otherwise no host has trouble and no packet is lost.
  bool has_strays_ = !is_stormy_ || random_.chance(70);
  MarketCalendar calendar_{seed_};
  Nanos evening_ = Nanos{100 + random_.below(1500)} * kMillisecond;
  Nanos market_time_ = 0;  // Unix time. It passes over the quiet hours, which the steady clock leaves out.
  std::map<std::string, SimulatedVenue> venues_;
  std::string miswired_venue_;
  std::deque<Machine> machines_;
  ClusterStory story_;
};

}  // namespace

ClusterStory simulate_cluster(u64 seed, PlantedBug bug) { return Cluster(seed, bug).run(); }

}  // namespace depthwall::test

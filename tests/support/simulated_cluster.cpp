#include "tests/support/simulated_cluster.hpp"

#include <fmt/core.h>

#include "aggregator/consolidate.hpp"
#include "common/core/text.hpp"
#include "tests/support/reference_history.hpp"
#include "tests/support/simulated_hosts.hpp"

namespace depthwall::test {
namespace {

constexpr Nanos kStep = 5 * kMillisecond;
constexpr Nanos kStormLength = 5 * kSecond;
constexpr Nanos kHealingMax = 60 * kSecond;
constexpr u64 kDayMessages = 4000;

struct SimulatedVenue {
  SimulatedVenue(Feed feed, u64 seed) {
    sim::Random random(seed, 1);
    config = {
        .feed = feed, .messages = kDayMessages, .sessions = seed % 4 == 0 ? 2U : 1U, .packet_messages = 4, .lines = 2};
    config.messages /= config.sessions;
    config.exchange = {.profile = {5, 120, 700, {400, 380, 80, 90, 10, 20}},
                       .seed = seed,
                       .venue = static_cast<u64>(feed),
                       .halt_every = 900};
    config.faults = {.loss_percent = static_cast<double>(random.below(31)),
                     .loss_burst = 1 + random.below(4),
                     .duplicate_percent = 5,
                     .reorder_percent = 5,
                     .delay = random.below(20 * kMillisecond)};
    config.serves_repairs = true;
    config.serves_snapshots = feed == Feed::kItch;
    config.linger = kHour;
    for (sim::ExchangeConfig day = config.exchange; days.size() < config.sessions; ++day.seed) {
      days.emplace_back(feed, simulated_day(feed, day, config.messages), kSimulatedDepth);
    }
  }

  // The first of the days on which the image is right, or the last.
  [[nodiscard]] const ReferenceHistory& day_of(const VenueImage& image) const {
    return days.size() == 1 || days.front().difference_from(image).empty() ? days.front() : days.back();
  }

  sim::LiveConfig config;
  std::vector<ReferenceHistory> days;
};

enum class Trouble : u8 { kKilled, kFrozen, kCutOff, kSlow, kDeaf, kUnrepaired, kNone };

struct Machine {
  FakeHost host;
  std::unique_ptr<FakeNetwork> exchange;  // A node's own view of it.
  std::function<std::unique_ptr<SimulatedProcess>()> start;
  std::unique_ptr<SimulatedProcess> process;
  Trouble trouble = Trouble::kKilled;
  Nanos trouble_ends_at = 0;
};

class Cluster {
 public:
  Cluster(u64 seed, PlantedBug bug)
      : random_(seed, 2), weather_{{seed, 3}}, marks_trades_(bug != PlantedBug::kTradesRepeat) {
    venues_.try_emplace("XNAS", Feed::kItch, seed);
    venues_.try_emplace("IEXG", Feed::kIexDeep, seed);
    std::vector<const FakeHost*> nodes;
    for (const auto& [name, venue] : venues_) {
      for (const char* role : {" one", " two"}) nodes.push_back(&add_node(name + role, name, venue.config));
    }
    const FakeHost& first = add_aggregator("aggregator one", nodes);
    std::ranges::reverse(nodes);
    const FakeHost& second = add_aggregator("aggregator two", nodes);
    add_aggregator("wall one", {&first, &second});
    add_aggregator("wall two", {&second, nodes.front(), &first});
    weather_.loss_percent = random_.below(31);
    weather_.damage_per_thousand = random_.below(3);
    if (bug == PlantedBug::kDoubtIsHidden) {
      weather_.tamper = [](Bytes& frame) {
        frame[offsetof(FrameHeader, info) + offsetof(VenueInfo, state)] = static_cast<u8>(State::kLive);
      };
    }
  }

  ClusterStory run() {
    const Nanos calm_at = weather_.now + kStormLength;
    while (weather_.now < calm_at && story_.fault.empty()) {
      if (random_.chance(2)) make_trouble(machines_[random_.below(machines_.size())]);
      step();
    }
    weather_.loss_percent = weather_.damage_per_thousand = 0;
    while (story_.fault.empty() && !straggler().empty()) {
      if (weather_.now > calm_at + kHealingMax) story_.fault = "no convergence: " + straggler();
      step();
    }
    for (Machine& machine : machines_) stop(machine);
    return story_;
  }

 private:
  Machine& add_machine(const std::string& name) {
    Machine& machine = machines_.emplace_back();
    machine.host = {name, Nanos{random_.below(2000)} * kMillisecond - kSecond};
    machine.trouble_ends_at =
        weather_.now + random_.below(random_.chance(30) ? kSecond : 1);  // They start in any order.
    return machine;
  }

  const FakeHost& add_node(const std::string& name, const std::string& venue, sim::LiveConfig config) {
    Machine& machine = add_machine(name);
    config.faults.seed = random_.next();
    machine.exchange = std::make_unique<FakeNetwork>(config);
    machine.start = [this, &machine, venue] {
      return std::make_unique<SimulatedNode>(machine.host, weather_, venue, *machine.exchange);
    };
    return machine.host;
  }

  const FakeHost& add_aggregator(const std::string& name, const std::vector<const FakeHost*>& sources) {
    Machine& machine = add_machine(name);
    machine.start = [this, &machine, sources] {
      return std::make_unique<SimulatedAggregator>(machine.host, weather_, sources, marks_trades_);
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
  }

  void make_trouble(Machine& machine) {
    machine.trouble =
        static_cast<Trouble>(random_.below(static_cast<u32>(machine.exchange ? Trouble::kNone : Trouble::kDeaf)));
    machine.trouble_ends_at = weather_.now + random_.spread(12, 8) * kMillisecond;
    if (machine.trouble != Trouble::kKilled) return;
    stop(machine);
    ++story_.restarts;
  }

  void step(Machine& machine, Nanos now) {
    if (now >= machine.trouble_ends_at) machine.trouble = Trouble::kNone;
    const Trouble trouble = machine.trouble;
    machine.host.is_cut_off = trouble == Trouble::kCutOff;
    machine.host.read_pause = trouble == Trouble::kSlow ? 40 * kMillisecond : 0;
    if (FakeNetwork* network = machine.exchange.get()) {
      network->is_connected = trouble != Trouble::kKilled && trouble != Trouble::kDeaf;
      network->serves_streams = trouble != Trouble::kUnrepaired;
      network->reply_loss_percent = trouble == Trouble::kUnrepaired ? 100 : weather_.loss_percent;
      network->exchange.step(now);
    }
    if (trouble == Trouble::kKilled || trouble == Trouble::kFrozen) return;
    if (!machine.process) machine.process = machine.start();
    machine.process->step(now);
    if (const std::string fault = check(*machine.process); !fault.empty() && story_.fault.empty()) {
      story_.fault = fmt::format("{}, at {} ms: {}", machine.host.name, (now - kHour) / kMillisecond, fault);
    }
  }

  void step() {
    weather_.now += kStep;
    for (Machine& machine : machines_) step(machine, weather_.now);
  }

  std::string check(const SimulatedProcess& process) {
    for (const VenueImage* image : process.venues()) {
      const VenueInfo& info = image->info;
      story_.digest = scramble(story_.digest + (info.sequence << 8) + static_cast<u64>(info.state));
      if (!is_trusted(info.state)) continue;
      ++story_.checks;
      const std::string difference = venues_.at(image->name()).day_of(*image).difference_from(*image);
      if (!difference.empty())
        return fmt::format("{} is {} at {}, and {} is wrong", image->name(), name_of(info.state), info.sequence,
                           difference);
    }
    const auto* aggregator = dynamic_cast<const SimulatedAggregator*>(&process);
    if (aggregator == nullptr) return {};
    if (aggregator->has_repeated_a_trade) return "a trade came twice";
    const auto& symbols = venues_.begin()->second.days.back().symbols();
    return check_sum(*aggregator, std::next(symbols.begin(), random_.below(symbols.size()))->first);
  }

  [[nodiscard]] std::string check_sum(const SimulatedAggregator& aggregator, const std::string& symbol) const {
    std::vector<const ReferenceHistory::Moment*> parts;
    bool is_live = false;
    for (const VenueImage* image : aggregator.venues()) {
      if (!is_trusted(image->info.state)) continue;
      const ReferenceHistory::Moment* part = venues_.at(image->name()).day_of(*image).at(symbol, image->info.sequence);
      if (part != nullptr && part->mid_event) return {};
      if (part != nullptr) parts.push_back(part);
      is_live |= part != nullptr && !part->halted && image->info.state == State::kLive;
    }
    const auto is_halted = [](const ReferenceHistory::Moment* part) { return part->halted; };
    if (is_live) std::erase_if(parts, is_halted);
    const ConsolidatedBook book = consolidate(aggregator.venues(), symbol, kSimulatedDepth);
    for (const Side side : {kBid, kAsk}) {
      Depth shown;
      for (const MergedLevel& level : book.sides[side]) shown.emplace_back(level.total.price, level.total.shares);
      if (shown != sum_of(parts, side, kSimulatedDepth)) return "the consolidated book of " + symbol + " is wrong";
    }
    std::erase_if(parts, is_halted);
    const merge::Top top = aggregator.top(symbol);
    for (const Side side : {kBid, kAsk}) {
      const merge::Best& best = top.sides[side];
      if ((best.shares == 0 ? Depth{} : Depth{{best.price, best.shares}}) != sum_of(parts, side, 1))
        return "the best price of " + symbol + " is wrong";
    }
    return {};
  }

  // A host that does not yet have the whole of each venue's last day.
  [[nodiscard]] std::string straggler() const {
    for (const Machine& machine : machines_) {
      if (machine.trouble != Trouble::kNone ||
          machine.process->venues().size() != (machine.exchange ? 1 : venues_.size()))
        return machine.host.name;
      for (const VenueImage* image : machine.process->venues()) {
        const SimulatedVenue& venue = venues_.at(image->name());
        const VenueInfo& info = image->info;
        if (info.state == State::kClosed && info.sequence == venue.config.messages &&
            venue.days.back().difference_from(*image).empty())
          continue;
        return fmt::format("{} has {} {} at {}", machine.host.name, image->name(), name_of(info.state), info.sequence);
      }
    }
    return {};
  }

  sim::Random random_;
  FakeWeather weather_;
  bool marks_trades_;
  std::map<std::string, SimulatedVenue> venues_;
  std::deque<Machine> machines_;
  ClusterStory story_;
};

}  // namespace

ClusterStory simulate_cluster(u64 seed, PlantedBug bug) { return Cluster(seed, bug).run(); }

}  // namespace depthwall::test

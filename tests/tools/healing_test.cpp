// Three nodes, a standby, an aggregator and two walls, each in a network namespace, while they are killed, frozen and
// unplugged. Whatever is called live meanwhile must be the reference's books at its own sequence.
#include <fmt/core.h>

#include <csignal>
#include <deque>

#include "common/control/control_socket.hpp"
#include "common/market/market_text.hpp"
#include "tests/support/own_network.hpp"
#include "tests/support/picture.hpp"
#include "tests/support/reference_history.hpp"

namespace depthwall::test {
namespace {

constexpr u64 kMessages = 24'000;
constexpr u64 kRate = 600;
constexpr u32 kDepth = 8;
constexpr std::array<const char*, 3> kVenues{"ONE", "TWO", "DEEP"};

Feed feed_of(std::size_t venue) { return venue == 2 ? Feed::kIexDeep : Feed::kItch; }

Words day_flags(std::size_t venue) {
  return {"--messages",          std::to_string(kMessages), "--rate",
          std::to_string(kRate), "--venue-number",          std::to_string(venue)};
}

Words line_flags(std::size_t venue, const std::string& interface) {
  const std::string server = fmt::format("{}:{}", FarHost::kNearIp, 6000 + venue);
  const Words flags{"--feed",      std::string(name_of(feed_of(venue))),
                    "--line-a",    fmt::format("239.1.1.{}:5001", venue + 1),
                    "--interface", interface,
                    "--rerequest", server};
  return feed_of(venue) == Feed::kItch ? flags + Words{"--snapshot", server} : flags;
}

class Member {
 public:
  explicit Member(int number) : host(number) {}

  // Shared memory would pass round an unplugged cable.
  void start(const Words& command) {
    command_ = Words{"UCX_TLS=tcp", "LP_NUM_THREADS=0", depthwall_program()} + command +
               Words{"--listen", address(), "--insecure", "--metrics", host.ip + ":9100", "--backend", "cpu"};
    restart();
  }

  void restart() {
    process.reset();
    process.reset(new Process(host.start(command_, "env")));  // NOLINT(modernize-make-unique): it cannot be moved.
    std::ignore = process->logged("metrics on ");
  }

  [[nodiscard]] std::string address() const { return host.ip + ":7000"; }

  FarHost host;
  std::unique_ptr<Process> process;

 private:
  Words command_;
};

class Rack {
 public:
  Rack() {
    FarHost::make_switch();
    while (members_.size() < 7) members_.emplace_back(members_.size());
    Words sources;
    for (std::size_t number = 0; number < 4; ++number) sources = sources + Words{"--from", members_[number].address()};
    for (const char* wall : {"floor", "desk"}) {
      (*this)[wall].start(
          Words{"wall", "--headless", "--size", "640x360", "--fps", "2", "--layout", ladder_, "--symbol", "AOVX"} +
          (wall == std::string("floor") ? Words{"--from", (*this)["aggregator"].address()} : sources));
    }
    (*this)["aggregator"].start(Words{"aggregator"} + sources);
    for (std::size_t venue = 0; venue < kVenues.size(); ++venue) {
      sim::ExchangeConfig day{.profile = sim::profile_named("2019").fitted_to(kMessages), .venue = venue};
      day.profile.messages_per_second = kRate;
      references_.try_emplace(kVenues[venue], feed_of(venue), simulated_day(feed_of(venue), day, kMessages), kDepth);
      start_node(members_[venue], venue);
    }
    for (std::size_t venue = 0; venue < kVenues.size(); ++venue) {
      exchanges_.emplace_back(Words{"sim", "--linger", "300", "--loss", "5"} + day_flags(venue) +
                              line_flags(venue, FarHost::kNearIp));
    }
  }

  Member& operator[](const std::string& name) {
    constexpr std::array<std::string_view, 7> kNames{"ONE", "TWO", "DEEP", "standby", "aggregator", "floor", "desk"};
    return members_.at(std::ranges::find(kNames, name) - kNames.begin());
  }

  static void start_node(Member& member, std::size_t venue) {
    member.start(Words{"node", "--venue", kVenues[venue], "--depth", std::to_string(kDepth), "--max-orders", "100000"} +
                 line_flags(venue, member.host.ip));
  }

  // Every member that answers is checked at each look.
  void until(const std::string& what, const std::function<bool()>& condition) {
    const bool came = eventually(
        [&] {
          for (std::size_t number = 0; number < 5; ++number) check(members_[number]);
          return testing::Test::HasFailure() || condition();
        },
        kMinute);
    if (came && !testing::Test::HasFailure()) return;
    std::string logs;
    for (const Member& member : members_) logs += member.process ? member.address() + "\n" + member.process->log() : "";
    throw std::runtime_error("while waiting until " + what + "\n" + logs);
  }

  // Venues that are not named must be live or closed.
  void until_shown(const Words& walls, const Words& stale) {
    until(fmt::format("{} shows {} stale", walls.front(), stale.size()), [&] {
      return std::ranges::all_of(walls, [&](const std::string& wall) {
        const std::string metrics = (*this)[wall].process->get("/metrics");
        return std::ranges::all_of(kVenues, [&](const char* venue) {
          const auto is = [&](const char* state) {
            return metrics.find(fmt::format(R"(venue_state{{state="{}",venue="{}"}} 1)", state, venue)) !=
                   std::string::npos;
          };
          return std::ranges::count(stale, venue) != 0 ? is("stale") : is("live") || is("closed");
        });
      });
    });
  }

  void until_standing_by() {
    until("there is a standby",
          [&] { return Scrape(*(*this)["aggregator"].process).sum("venue_standbys", "ONE") == 1; });
  }

  void expect_the_days_end() {
    until("the day ends",
          [&] { return states_of(*(*this)["aggregator"].process) == "DEEP closed, ONE closed, TWO closed"; });
    check((*this)["aggregator"]);
    EXPECT_GT(checks_, 1000);
    for (const char* wall : {"floor", "desk"}) {
      until("a wall closes", [&] { return Scrape(*(*this)[wall].process).sum("venue_state", "closed") == 3; });
      EXPECT_EQ(Scrape(*(*this)[wall].process).sum("link_faults_total"), 0) << "every checksum held";
      EXPECT_EQ(
          run({"ctl", "--to", (*this)[wall].address(), "--screenshot", folder_.path(std::string(wall) + ".png")}).code,
          0);
    }
    const Picture::Area ladder{0, 70, 640, 250};
    EXPECT_TRUE(Picture(folder_.path("floor.png")).crop(ladder) == Picture(folder_.path("desk.png")).crop(ladder));
  }

 private:
  void check(const Member& member) {
    control::Request request;
    request.mutable_books();
    const std::optional<control::Reply> reply =
        ControlCall(Address::parse(member.address(), ""), request).reply(100 * kMillisecond);
    if (!reply) return;
    for (const control::Book& book : reply->books().books()) check(book, reply->books().status());
  }

  void check(const control::Book& book, const control::Status& status) {
    if (!is_live_or_closed(book.state())) return;
    std::vector<const ReferenceHistory::Moment*> parts;
    u64 volume = 0;
    for (const control::Venue& venue : status.venues()) {
      const ReferenceHistory::Moment* part = references_.at(venue.venue()).at(book.symbol(), venue.sequence());
      if (part == nullptr || !is_live_or_closed(venue.state())) continue;
      if (part->mid_event) return;
      parts.push_back(part);
      volume += part->volume;
    }
    for (const auto& [side, ladder] : {std::pair{kBid, &book.bids()}, {kAsk, &book.asks()}}) {
      Depth shown;
      for (int level = 0; level < ladder->prices_size(); ++level)
        shown.emplace_back(from_millionths(ladder->prices(level)), ladder->shares(level));
      EXPECT_EQ(shown, sum_of(parts, side, kDepth)) << status.role() << ", " << book.symbol();
    }
    EXPECT_TRUE(book.volume_partial() ? book.volume() <= volume : book.volume() == volume) << book.symbol();
    ++checks_;
  }

  static bool is_live_or_closed(const std::string& state) { return state == "live" || state == "closed"; }

  TempFolder folder_;
  std::string ladder_ = folder_.write("ladder.toml", "[[pane]]\nat = [0, 0, 12, 12]\nview = 'ladder'\n");
  std::map<std::string, ReferenceHistory> references_;
  std::deque<Member> members_;
  std::deque<Process> exchanges_;
  u64 checks_ = 0;
};

void strike_everyone() {
  Rack rack;
  const Words walls{"floor", "desk"};
  const Words all(kVenues.begin(), kVenues.end());
  rack.until_shown(walls, {});
  Rack::start_node(rack["standby"], 0);
  rack.until_standing_by();

  rack["ONE"].process->signal(SIGKILL);
  rack["TWO"].process->signal(SIGSTOP);
  rack.until_shown(walls, {"TWO"});
  rack["ONE"].restart();
  rack["TWO"].process->signal(SIGCONT);
  rack.until_standing_by();
  rack.until_shown(walls, {});

  for (const char* node : {"standby", "DEEP"}) rack[node].host.set_plugged(false);
  rack.until_shown(walls, {"DEEP"});
  rack["ONE"].process->signal(SIGSTOP);
  rack.until_shown(walls, {"ONE", "DEEP"});
  for (const char* node : {"standby", "DEEP"}) rack[node].host.set_plugged(true);
  rack.until_shown(walls, {});
  rack["ONE"].process->signal(SIGCONT);

  rack["aggregator"].process->signal(SIGSTOP);
  rack.until_shown({"floor"}, all);
  rack["aggregator"].restart();
  rack["desk"].process->signal(SIGSTOP);
  rack["TWO"].restart();
  rack.until_shown({"floor"}, {});
  rack["desk"].process->signal(SIGCONT);

  rack["aggregator"].host.set_plugged(false);
  rack.until_shown({"floor"}, all);
  rack["aggregator"].host.set_plugged(true);
  rack["floor"].restart();
  rack.until_shown(walls, {});
  rack.expect_the_days_end();
}

TEST(Healing, ARackConvergesThroughKillsFreezesAndPartitions) { in_own_network(strike_everyone); }

}  // namespace
}  // namespace depthwall::test

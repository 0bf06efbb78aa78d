// Readers who move at random between two nodes that lose packets, rebuild, restart and change session, on a fake clock.
// DEPTHWALL_SEEDS=FIRST-LAST runs other seeds than the usual 1-60.
#include "tests/support/fake_network.hpp"
#include "tests/support/record_rig.hpp"
#include "tests/support/simulated_venue.hpp"

namespace depthwall::test {
namespace {

using exports::Schema;

constexpr std::array kSchemas{Schema::kOrders, Schema::kTicks, Schema::kTrades};

struct Tally {
  u64 checks = 0;
  u64 moves = 0;
  u64 snapshots = 0;
  u64 gaps = 0;
};

// Keeps what its rows say, and compares that with the reference at each position that is not suspect.
class CheckedReader {
 public:
  CheckedReader(Schema schema, const SimulatedVenue& venue, Tally& tally)
      : schema_(schema), venue_(venue), tally_(tally) {}

  void move_to(RecordNode& node, Nanos now) {
    reader_.emplace(node.subscribe(schema_, {}, kSimulatedDepth), position, now);
  }
  void hang_up() { reader_.reset(); }

  // Returns the fault, if any.
  std::string read(Nanos now) {
    for (std::optional<RecordBatch> batch; reader_ && (batch = reader_->next(now));) {
      if (!batch->failure.empty()) return hang_up(), "";
      if (!batch->position) continue;
      if (const std::string fault = take(*batch, *reader_->history->vocabulary.words()); !fault.empty())
        return fmt::format("{} at {} of {}: {}", exports::kSchemaNames[static_cast<u8>(schema_)],
                           fmt::join(batch->position->sequences, " "), format_date(batch->position->session.date),
                           fault);
    }
    return {};
  }

  std::optional<records::Position> position;
  u64 gaps = 0;

 private:
  struct Book {
    std::map<i64, std::tuple<Side, Price, i64>> orders;
    std::array<Depth, 2> ladders;
    i64 volume = 0;  // In the batch.
    bool is_suspect = false;
  };

  std::string take(const RecordBatch& batch, const table::Words& words) {
    const records::Position reached = required(batch.position);
    const std::optional<records::Position> before = std::exchange(position, reached);
    tally_.snapshots += batch.is_snapshot ? 1 : 0;
    tally_.gaps += batch.missed.size();
    gaps += batch.missed.size();
    if (batch.is_snapshot) books_.clear();
    for (auto& [name, book] : books_) book.volume = 0;
    const bool goes_on = before && before->session == reached.session;
    if (goes_on && !reached.covers(*before)) return "it went back";
    for (const std::vector<i64>& row : batch.rows) {
      const auto sequence = static_cast<u64>(row[exports::kSequenceColumn]);
      const auto channel = static_cast<u32>(row[exports::kVenueColumn]);
      if (!batch.is_snapshot && sequence != 0 &&
          ((goes_on && sequence <= before->of(channel)) || sequence > reached.of(channel)))
        return fmt::format("a row of message {} is out of its place", sequence);
      play(std::span(row).subspan(exports::kHeadColumns + 1), words, books_[words.at(row[exports::kSymbolColumn])],
           words.at(row[exports::kStateColumn]));
    }
    if (reached.suspect_in != 0 || reached.session.date == kNoDate) return {};
    if (schema_ == Schema::kTrades) return goes_on ? check_volume(*before, batch) : "";
    return check_books(reached);
  }

  void play(std::span<const i64> cells, const table::Words& words, Book& book, const std::string& state) const {
    book.is_suspect = state == "incomplete";
    if (schema_ == Schema::kTrades) return void(book.volume += cells[1]);
    if (schema_ == Schema::kTicks) {
      book.ladders = {};
      for (std::size_t at = 0; at < cells.size(); at += exports::kLevelColumns) {
        for (const Side side : {kBid, kAsk}) {
          const std::size_t price = at + std::size_t{2} * side;
          if (cells[price] != table::kNull) book.ladders[side].emplace_back(cells[price], cells[price + 1]);
        }
      }
      return;
    }
    const std::string& action = words.at(cells[0]);
    if (action == "clear") return book.orders.clear();
    if (action == "add" || action == "modify")
      return void(book.orders[cells[2]] = {words.at(cells[1]) == "B" ? kBid : kAsk, cells[3], cells[4]});
    i64& shares = std::get<2>(book.orders[cells[2]]);
    shares -= cells[4];
    if (shares <= 0) book.orders.erase(cells[2]);
  }

  static Depth ladder_of(const Book& book, Side side) {
    std::map<Price, u64> levels;
    for (const auto& [id, order] : book.orders) {
      if (std::get<0>(order) == side) levels[std::get<1>(order)] += std::get<2>(order);
    }
    Depth ladder(levels.begin(), levels.end());
    if (side == kBid) std::ranges::reverse(ladder);
    ladder.resize(std::min<std::size_t>(ladder.size(), kSimulatedDepth));
    return ladder;
  }

  std::string check_books(const records::Position& reached) {
    const std::vector<ReferenceHistory>& channels = venue_.channels_on(reached.session.date);
    for (u32 channel = 0; channel < channels.size(); ++channel) {
      for (const auto& [name, past] : channels[channel].symbols()) {
        const ReferenceHistory::Moment* expected = channels[channel].at(name, reached.of(channel));
        const Book& book = books_[name];
        if (expected != nullptr && expected->mid_event && schema_ == Schema::kTicks) continue;
        ++tally_.checks;
        for (const Side side : {kBid, kAsk}) {
          const Depth ladder = schema_ == Schema::kTicks ? book.ladders[side] : ladder_of(book, side);
          if (ladder != (expected == nullptr ? Depth() : sum_of({expected}, side, kSimulatedDepth)))
            return "the book of " + name + " is wrong";
        }
      }
    }
    return {};
  }

  // Every trade is in a row, or in a range that was told as missed.
  std::string check_volume(const records::Position& before, const RecordBatch& batch) {
    const records::Position reached = required(batch.position);
    const std::vector<ReferenceHistory>& channels = venue_.channels_on(reached.session.date);
    for (u32 channel = 0; channel < channels.size(); ++channel) {
      for (const auto& entry : channels[channel].symbols()) {
        const auto volume_at = [&](u64 sequence) {
          const ReferenceHistory::Moment* moment = channels[channel].at(entry.first, sequence);
          return moment == nullptr ? 0 : static_cast<i64>(moment->volume);
        };
        i64 expected = volume_at(reached.of(channel)) - volume_at(before.of(channel));
        for (const records::Gap& gap : batch.missed)
          expected -= gap.channel == channel ? volume_at(gap.last) - volume_at(gap.first - 1) : 0;
        ++tally_.checks;
        if (books_[entry.first].volume != expected) return "the trades of " + entry.first + " are wrong";
      }
    }
    return {};
  }

  Schema schema_;
  const SimulatedVenue& venue_;
  Tally& tally_;
  std::optional<RecordReader> reader_;
  std::map<std::string, Book> books_;
};

class TwoNodes {
 public:
  TwoNodes(u64 seed, Tally& tally)
      : random_(seed, 5),
        is_stormy_(seed % 4 != 0),
        calendar_(seed),
        tally_(tally),
        venue_(simulated_market(kFeeds[seed % kFeeds.size()], calendar_, seed, 0,
                                kFeeds[seed % kFeeds.size()] == Feed::kItch || seed % 3 != 0)) {
    sim::LiveConfig config = venue_.market();
    const bool has_snap_server = !config.serves_snapshots && seed % 3 == 1;
    config.serves_snapshots |= has_snap_server;
    config.faults = {.loss_percent = is_stormy_ ? static_cast<double>(random_.below(20)) : 0,
                     .duplicate_percent = 5,
                     .reorder_percent = 5,
                     .delay = random_.below(20 * kMillisecond)};
    for (Host& host : hosts_) {
      config.faults.seed = random_.next();
      host.network = std::make_unique<FakeNetwork>(config);
      host.network->has_snap_server = has_snap_server;
    }
    for (const Schema schema : kSchemas) readers_.emplace_back(schema, venue_, tally);
  }

  std::string run() {
    for (int step = 0; step < 40; ++step) step_hosts(false);
    for (Nanos calm_until = kNever; now_ < calm_until;) {
      const bool is_trading = market_time_ < calendar_.end();
      if (!is_trading) calm_until = std::min(calm_until, now_ + 20 * kSecond);
      if (is_stormy_ && is_trading && random_.below(300) == 0) make_trouble(hosts_[random_.below(2)]);
      market_time_ = calendar_.after(market_time_, kStep, 500 * kMillisecond);
      step_hosts(true);
      for (std::size_t at = 0; at < readers_.size(); ++at) {
        if (is_trading ? random_.chance(2) : calm_until - now_ == 5 * kSecond) move(at, random_.below(2));
        if (std::string fault = random_.chance(70) ? readers_[at].read(now_) : ""; !fault.empty()) return fault;
      }
    }
    return check_end();
  }

 private:
  static constexpr Nanos kStep = 5 * kMillisecond;

  struct Host {
    std::unique_ptr<FakeNetwork> network;
    ScriptedLines* lines = nullptr;
    std::unique_ptr<RecordNode> node;
    std::vector<std::shared_ptr<records::History>> kept;
    Nanos dead_until = 0;
    Nanos deaf_until = 0;
    Nanos unrepaired_until = 0;
  };

  [[nodiscard]] std::string check_end() const {
    const Date date = calendar_.days()[1].date();
    const std::vector<ReferenceHistory>& channels = venue_.channels_on(date);
    for (const CheckedReader& reader : readers_) {
      const records::Position end = reader.position.value_or(records::Position());
      for (u32 channel = 0; channel < channels.size(); ++channel) {
        if (end.of(channel) != channels[channel].messages() || end.session.date != date)
          return "a reader did not reach the end";
      }
      if (!is_stormy_ && reader.gaps != 0) return "messages were missed, though no node lost any";
    }
    return {};
  }

  void move(std::size_t reader, std::size_t host) {
    if (!hosts_[host].node) return;
    readers_[reader].move_to(*hosts_[host].node, now_);
    hosts_of_[reader] = &hosts_[host];
    ++tally_.moves;
  }

  void make_trouble(Host& host) {
    const Nanos until = now_ + random_.spread(12, 8) * kMillisecond;
    const u32 kind = random_.below(3);
    host.deaf_until = until;
    if (kind == 1) host.unrepaired_until = until + random_.below(3 * kSecond);
    if (kind != 2) return;
    host.dead_until = until;
    for (std::size_t at = 0; at < readers_.size(); ++at) {
      if (hosts_of_[at] == &host) readers_[at].hang_up();
    }
    host.kept.clear();
    host.node.reset();
    host.network->drop_unread();
  }

  void start(Host& host) {
    std::unique_ptr<ScriptedLines> lines = host.network->lines();
    host.lines = lines.get();
    const EngineConfig config{
        .depth = kSimulatedDepth, .orders_max = 30'000, .levels_max = 4000, .ring_bytes = std::size_t{4} << 20};
    host.node =
        std::make_unique<RecordNode>(std::move(lines), Backend(), config,
                                     host.network->repairs(true, !host.network->has_snap_server, 10 * kMillisecond));
    for (const Schema schema : kSchemas) host.kept.push_back(host.node->subscribe(schema, {}, kSimulatedDepth));
  }

  void step_hosts(bool has_market) {
    now_ += kStep;
    for (Host& host : hosts_) {
      FakeNetwork& network = *host.network;
      network.is_connected = now_ >= host.deaf_until && now_ >= host.dead_until;
      network.serves_streams = now_ >= host.unrepaired_until;
      network.reply_loss_percent = network.serves_streams ? 0 : 100;
      network.received_unix = market_time_;
      if (has_market) network.step(now_, market_time_);
      if (now_ < host.dead_until) continue;
      if (!host.node) start(host);
      host.lines->unix_time = market_time_;
      host.node->settle(now_);
    }
  }

  sim::Random random_;
  bool is_stormy_;
  MarketCalendar calendar_;
  Tally& tally_;
  SimulatedVenue venue_;
  std::array<Host, 2> hosts_;
  std::vector<CheckedReader> readers_;
  std::array<const Host*, kSchemas.size()> hosts_of_{};
  Nanos now_ = kHour;
  Nanos market_time_ = 0;
};

// The log is shown only with a fault.
std::string quietly(u64 seed, Tally& tally) {
  testing::internal::CaptureStderr();
  const std::string fault = TwoNodes(seed, tally).run();
  const std::string log = testing::internal::GetCapturedStderr();
  return fault.empty() ? "" : fault + "\n" + log;
}

// In each, a reader meets the next session on a node that never had the end of the last.
TEST(RecordsSimulation, SeedsWithRareFaultsPass) {
  Tally tally;
  for (const u64 seed : {93, 319, 409, 499, 853}) EXPECT_EQ(quietly(seed, tally), "") << "seed " << seed;
}

TEST(RecordsSimulation, EveryReaderHasRightBooksAndEveryTradeThatItWasNotToldItMissed) {
  const char* setting = std::getenv("DEPTHWALL_SEEDS");
  const std::string range = setting == nullptr ? "1-60" : setting;
  const u64 first = std::stoull(range);
  const u64 last = std::stoull(range.substr(range.find('-') + 1));
  Tally tally;
  for (u64 seed = first; seed <= last; ++seed) EXPECT_EQ(quietly(seed, tally), "") << "seed " << seed;
  std::cout << tally.checks << " checks, " << tally.moves << " moves, " << tally.snapshots << " snapshots, "
            << tally.gaps << " gaps\n";
  EXPECT_GT(tally.checks, 1000 * (last - first));
  EXPECT_GE(std::min({tally.moves, tally.snapshots, tally.gaps}), last - first);
}

}  // namespace
}  // namespace depthwall::test

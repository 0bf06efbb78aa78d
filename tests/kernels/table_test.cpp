// The table that an engine keeps, and what a cut takes of it.
#include <gmock/gmock.h>

#include "tests/support/engine_rig.hpp"
#include "tests/support/images.hpp"
#include "tests/support/messages.hpp"
#include "tests/support/wide_ladder.hpp"
#include "tools/sim/random.hpp"

namespace depthwall::test {
namespace {

using testing::ElementsAre;

class Table : public OnBackend {
 protected:
  EngineRig& rig() {
    if (!rig_) rig_ = std::make_unique<EngineRig>(GetParam());
    return *rig_;
  }

  void play(const Messages& messages) {
    for (std::size_t at = 0; at < messages.size(); at += 30)
      rig().send(std::span(messages).subspan(at, std::min<std::size_t>(30, messages.size() - at)));
    rig().drain();
  }

  // Beside the rig's own.
  CutResult cut(const CutJob& job, std::span<const u32> wide_symbols = {}) {
    rig().frames.rewind(rig().engine);
    rig().engine.start_cut({{&job, 1}, false, 0, wide_symbols});
    std::optional<std::span<const CutResult>> results;
    while (!results) results = rig().engine.take_cut();
    return results->front();
  }

  void widen(u32 symbol, u32 row) {
    std::array<u32, kWideRows> wide{};
    wide[row] = symbol + 1;
    cut({}, wide);
    rig().drain();
  }

  [[nodiscard]] static Backend memory() { return GetParam() == "gpu" ? backend() : Backend{}; }

  Itch abc;
  Itch xyz{4000, "XYZ"};

 private:
  std::unique_ptr<EngineRig> rig_;
};

TEST_P(Table, ALevelThatPushesAnotherOffTheLadderIsOneStore) {
  Messages messages;
  for (u32 id = 1; id <= kDepthDefault; ++id) messages.push_back(abc.add(id, 'B', 100, 5000 + 100 * id));
  play(messages);
  std::vector<u64> stored;
  rig().frames.on_changes = [&](const VenueChanges& changes) {
    for (const auto& [address, level] : changes.rows.levels) stored.push_back(level.shares);
  };
  play({abc.add(99, 'B', 7, 90'000)});
  play({abc.remove(99)});
  EXPECT_THAT(stored, ElementsAre(7, 100));
}

TEST_P(Table, ACutTakesOnlyTheRowsThatAreWantedAndHaveChanged) {
  play({abc.add(1, 'B', 100, 5000), xyz.add(2, 'B', 100, 5000), xyz.add(3, 'B', 100, 4000), xyz.hidden(1, 1, 1)});
  const u32 since = rig().engine.edition().version;
  play({abc.add(4, 'S', 1, 6000), abc.hidden(1, 1, 2), xyz.add(5, 'B', 1, 4000), xyz.hidden(1, 1, 3)});

  WantedSymbols symbols{};
  symbols.add(xyz.locate);
  Buffer wanted = Buffer::of<WantedSymbols>(memory(), Placement::kDevice, 1);
  wanted.write(&symbols, sizeof symbols);
  const Buffer out(memory(), Placement::kPinned, 4096);
  std::array<u32, kColumns> counts{};
  PartBytes parts;
  for (const Part part : {kLogPart, kDepthPart}) {
    u8* room = out.as<u8>() + std::size_t{1024} * part;
    const CutResult result =
        cut({room, 1024, wanted.as<WantedSymbols>(), 1, {since, 0, 0, 0, since, since, since}, kPartColumns[part]});
    parts[part] = {room, result.bytes()};
    EXPECT_EQ(checksum_of(parts[part]), result.checksum);
    std::ranges::transform(counts, result.rows, counts.begin(), std::plus());
  }

  const FrameRows rows = rows_in(counts, parts);
  ASSERT_EQ(std::tuple(rows.levels.size(), rows.bars.size(), rows.trades.size()), std::tuple(1, 1, 1));
  EXPECT_EQ(std::tuple(rows.levels[0].address.symbol, rows.levels[0].row.shares, rows.trades[0].id),
            std::tuple(xyz.locate, 101, 3));
}

TEST_P(Table, ACutWithTooLittleRoomWritesNothingAndSaysWhatItNeeds) {
  play({abc.add(1, 'B', 100, 5000), abc.add(2, 'S', 100, 6000)});
  const Buffer out(memory(), Placement::kPinned, 64);
  EXPECT_EQ(cut({out.as<u8>(), 63, nullptr, 0, {}, column_bit(kLevels)}).bytes(), 64);
  EXPECT_THAT(ByteView(out.as<u8>(), 64), testing::Each(0));
}

TEST_P(Table, WideLaddersAreTheBestOfTheBookAsItMovesAndAsTheirRowChangesHands) {
  play({abc.directory(), xyz.directory()});
  sim::Random random(1, 1);
  std::vector<std::pair<const Itch*, u64>> resting;
  u64 id = 0;
  for (u32 round = 0; round < 12; ++round) {
    const Itch& watched = *std::array{&abc, &xyz}[round / 4 % 2];
    if (round % 4 == 0) widen(watched.locate, round / 8);
    const std::size_t count = round == 0 ? 2400 : 300;
    Messages messages;
    while (messages.size() < count) {
      if (round != 0 && random.chance(55)) {
        std::swap(resting[random.below(resting.size())], resting.back());
        messages.push_back(resting.back().first->remove(resting.back().second));
        resting.pop_back();
        continue;
      }
      const bool is_bid = random.chance(50);
      const Itch& symbol = *resting.emplace_back(random.chance(50) ? &abc : &xyz, ++id).first;
      messages.push_back(symbol.add(id, is_bid ? 'B' : 'S', 100, (is_bid ? 100 : 100'000) + 100 * random.below(600)));
    }
    play(messages);
    for (FullBook& book : rig().engine.books()) {
      for (const Side side : {kBid, kAsk}) {
        ASSERT_GT(book.sides[side].size(), kWideDepth);
        book.sides[side].resize(book.symbol == watched.locate ? kWideDepth : 0);
        ASSERT_EQ(wide_ladder(rig().image(), rig().published(book.name), side), book.sides[side])
            << book.name << " in round " << round;
      }
    }
  }
}

TEST_P(Table, ASnapshotEmptiesTheBooksButKeepsTheDaysTrades) {
  play({abc.add(1, 'B', 100, 5000), abc.hidden(7, 5000, 1), abc.hidden(2, 5000, 2), abc.remove(99)});
  rig().engine.clear_books();
  rig().frames.start_over();
  rig().next_sequence = 1;
  play({abc.broken(2)});
  const SymbolImage& symbol = rig().published("ABC");
  EXPECT_EQ(std::tuple(symbol.ladder(kBid).size(), symbol.quote().shares[kBid], symbol.own_state(), symbol.volume()),
            std::tuple(0, 0, State::kLive, 7));
}

TEST_P(Table, BarsDoNotDependOnWhereBatchesAreCut) {
  Messages messages{abc.directory()};
  sim::Random random(2, 1);
  for (u64 id = 1; id <= 3000; ++id) {
    const Itch at{.time = abc.time + static_cast<Nanos>(id / 8) * kSecond};
    messages.push_back(random.chance(2) ? at.broken(1 + random.below(id))
                                        : at.hidden(1 + random.below(500), 5000 + random.below(900), id));
  }
  play(messages);
  EngineRig singly("cpu");
  for (const Bytes& message : messages) {
    singly.send({&message, 1});
    singly.drain();
  }
  EXPECT_EQ(rows_of(rig().image()), rows_of(singly.image()));
  EXPECT_EQ(rig().tape, singly.tape);
}

DW_TEST_ON(Table, "cpu", "threads", "shuffled", "streamed", "gpu");

}  // namespace
}  // namespace depthwall::test

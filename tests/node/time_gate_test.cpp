// A file that is played on from one instant to the next, against the same file read to each of them by --at.
#include "node/capture/gate/gated_source.hpp"
#include "node/capture/open_capture.hpp"
#include "tests/support/archived_days.hpp"
#include "tests/support/engine_rig.hpp"

namespace depthwall::test {
namespace {

EngineConfig engine() {
  return {.depth = 0, .orders_max = 20'000, .levels_max = 20'000, .ring_slots = 4096, .ring_bytes = 1 << 20};
}

// --at also lists the symbols that come later.
Books with_orders(Books books) {
  std::erase_if(books, [](const auto& book) { return get<1>(book.second).empty() && get<2>(book.second).empty(); });
  return books;
}

Books books_at(const std::string& path, Nanos instant) {
  EngineConfig config = engine();
  config.until = kNever;
  Ingest ingest(open_capture(path, {}, kFlatOut), Backend{}, config);
  ingest.stop_at(
      {is_dated(instant) ? std::optional(new_york_day(instant)) : std::nullopt, new_york_time_of_day(instant)});
  while (!ingest.finished() && !ingest.has_passed_asked_time()) ingest.step(0);
  return with_orders(books_of(ingest.engine()));
}

struct GatedFile {
  explicit GatedFile(const std::string& path) : ingest(open_capture(path, {}, kFlatOut), Backend{}, engine()) {
    gate = std::make_unique<TimeGate>(ingest.source().given_date());
    dynamic_cast<GatedSource&>(ingest.source()).play_by(*gate);
  }

  Books play_to(Nanos instant) {
    for (bool is_there = false; !is_there;) {
      gate->open_until(instant, false);
      is_there = ingest.step(0) == 0 && (gate->is_holding() || ingest.finished());
      gate->follow(ingest.clock());
    }
    return with_orders(books_of(ingest.engine()));
  }

  std::unique_ptr<TimeGate> gate;
  Ingest ingest;
};

TEST(TimeGate, AnArchiveOfLossyLinesHasTheBooksOfEachInstantOrIsMarked) {
  for (const Feed feed : {Feed::kItch, Feed::kIexDeep, Feed::kIexDeepPlus, Feed::kPitch, Feed::kPillar}) {
    SCOPED_TRACE(test_name(feed));
    ArchivedDays days(feed, {.loss_percent = 10}, {true, false});
    days.start_node();
    days.run_until(0, 6 * kSecond);
    days.node.reset();
    GatedFile file(days.path_of(0));
    int sound = 0;
    for (Nanos since = kSecond; since < 4 * kSecond; since += 611 * kMillisecond) {
      const Nanos instant = ArchivedDays::day(0).unix_start() + since;
      const Books books = file.play_to(instant);
      if (file.ingest.state(0) != State::kLive || file.gate->is_in_hole()) continue;
      ++sound;
      EXPECT_TRUE(books == books_at(days.path_of(0), instant)) << format_instant(instant);
    }
    EXPECT_GE(sound, 3);
    file.play_to(kLastInstant);
    Ingest whole(open_capture(days.path_of(0), {}, kFlatOut), Backend{}, engine());
    while (!whole.finished()) whole.step(0);
    EXPECT_EQ(file.ingest.suspicions(), whole.suspicions());
    EXPECT_TRUE(books_of(file.ingest.engine()) == books_of(whole.engine()));
  }
}

TEST(TimeGate, RealCapturesHaveTheBooksOfEachInstant) {
  constexpr int kParts = 3;
  DW_NEEDS_CAPTURES();
  for (const char* name : {"iex/deep-2026-07-13.pcap.zst", "itch/aapl-2012-06-21.itch.gz",
                           "pitch/edge-2014-11-11.pcapng", "dbn/esh4-glbx-mdp3-20231225.mbo.dbn.zst"}) {
    GatedFile whole(capture(name));
    whole.play_to(kLastInstant);
    const SessionSpan span = whole.ingest.span();
    GatedFile file(capture(name));
    for (int part = 1; part < kParts; ++part) {
      const Nanos instant = span.last - (span.last - span.first) / kParts / 3 * (kParts - part);
      EXPECT_TRUE(file.play_to(instant) == books_at(capture(name), instant)) << name << " " << format_instant(instant);
    }
  }
}

}  // namespace
}  // namespace depthwall::test

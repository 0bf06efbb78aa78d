// Goes through the whole market, to weigh the map, fill the lists and find the symbols that deserve a pane.
#pragma once

#include "kernels/stage/market/summary.hpp"
#include "kernels/stage/wall_state.hpp"

namespace depthwall::stage {

// Venues that may be merged.
struct Axis {
  u32 venues;
  bool is_current;
  Nanos time;
};

// What instruments are ranked for: each scope's lists, and then the panes of each axis.
inline constexpr u32 kFirstAxis = kScopes * kListKinds;
inline constexpr u32 kContestsMax = kFirstAxis + kMergedVenuesMax;

struct Score {
  double points;  // None is placed without some.
  u32 instrument;

  // Of equals, the first stays ahead.
  [[nodiscard]] DW_HD bool beats(const Score& other) const {
    return points > other.points || (points == other.points && instrument < other.instrument);
  }
};

// What the map is laid out from. It has no venues if it is left off.
struct Figures {
  double turnover;
  Price last;
  Nanos age;
  int change;
  u16 venues;
  State state;
  bool has_traded;
};

struct Survey {
  Sources sources;
  std::array<Axis, kMergedVenuesMax> axes;
  u32 axis_count;
  Ranking ranking;
  bool has_asked_for;  // Only those that were asked for may then lead, test issues too.
  u32 count;
  u64 movers_floor;  // Dollars traded.
  const Instrument* instruments;
  double* points;  // These two have room for every instrument in every contest.
  Score* finalists;
  Figures* figures;  // In pinned memory, one for each instrument.
  u32 holder_count;
  std::array<Instrument, kSymbolsShownMax> holders;  // Those that have a pane.
};

struct SurveyReply {
  struct Claims {
    u32 leader_count;
    std::array<Score, kSymbolsShownMax> leaders;  // Best first.
    std::array<double, kSymbolsShownMax> holders;
  };
  std::array<Claims, kMergedVenuesMax> axes;
  std::array<u32, kFirstAxis> list_lengths;
  std::array<std::array<u32, kListRowsMax>, kFirstAxis> listed;
  bool has_test_books;
};

inline constexpr u32 kHeats = 256;

struct SurveyScratch {
  struct alignas(8) Tallies {
    std::array<u32, kContestsMax> finalists;
    u32 has_test_books;
    std::array<Score, kContestsMax> bars;  // What a finalist must equal.
  };
  Tallies tallies;
  std::array<std::array<Score, kHeats>, kContestsMax> winners;
};

// A symbol on several time axes is listed from the one where it has traded most. Calls on_axis(axis, summary) for each.
template <class OnAxis>
DW_HD Summary summarise_busiest(const Survey& survey, const Instrument& instrument, const OnAxis& on_axis) {
  Summary busiest;
  for (u32 number = 0; number < survey.axis_count; ++number) {
    const Axis& axis = survey.axes[number];
    const Summary summary = summarise(survey.sources, instrument, axis.venues, axis.time);
    on_axis(number, summary);
    if (axis.is_current && summary.venues != 0 && (busiest.venues == 0 || summary.turnover > busiest.turnover))
      busiest = summary;
  }
  return busiest.is_test ? Summary() : busiest;
}

DW_HD Figures figures_of(const Summary& summary) {
  const auto change = static_cast<int>(lesser<i64>(greater<i64>(summary.change(), -INT32_MAX), INT32_MAX));
  return {summary.turnover, summary.last,       summary.age, change, static_cast<u16>(summary.venues),
          summary.state,    summary.volume != 0};
}

DW_HD i64 imbalance_shares(const Imbalance& notice) { return static_cast<i64>(lesser<u64>(notice.shares, INT64_MAX)); }

DW_HD double imbalance_dollars(const Imbalance& notice) {
  return static_cast<double>(imbalance_shares(notice)) * to_dollars(greater(magnitude_of(notice.price), kDollar / 100));
}

DW_HD void score_instrument(const Survey& survey, SurveyScratch& scratch, u32 number) {
  const Instrument& instrument = survey.instruments[number];
  const auto points = [&](u32 contest) -> double& { return survey.points[u64{contest} * survey.count + number]; };
  const Summary busiest = summarise_busiest(survey, instrument, [&](u32 axis, const Summary& summary) {
    const double interest = summary.interest(survey.ranking, survey.movers_floor);
    points(kFirstAxis + axis) = (survey.has_asked_for ? instrument.is_asked_for : !summary.is_test) ? interest : 0;
    if (summary.is_test && interest > 0) phase::store(scratch.tallies.has_test_books, 1U);
  });
  const Imbalance* notice = busiest.imbalance;
  points(kMostActive) = busiest.turnover;
  points(kMoved) = busiest.move(survey.movers_floor);
  points(kImbalanced) = notice == nullptr ? 0 : imbalance_dollars(*notice);
  for (u32 kind = 0; kind < kListKinds; ++kind) points(kListKinds + kind) = instrument.is_asked_for ? points(kind) : 0;
  survey.figures[number] = figures_of(busiest);
}

DW_HD void list_instrument(const Survey& survey, List& list, u32 contest, u32 rank, u32 number) {
  const Instrument& instrument = survey.instruments[number];
  const Summary summary = summarise_busiest(survey, instrument, [](u32 /*axis*/, const Summary& /*summary*/) {});
  const auto traded = static_cast<u64>(lesser(summary.turnover, 1e18));
  ListRow row{instrument.name, summary.last,   summary.age,   summary.change(),
              traded,          summary.venues, summary.state, summary.reference_time != kNever};
  if (const Imbalance* notice = summary.imbalance; contest % kListKinds == kImbalanced && notice != nullptr) {
    row.price = notice->price;
    row.age = 0;
    row.change = notice->side == kBid ? imbalance_shares(*notice) : -imbalance_shares(*notice);
    row.amount = notice->paired;
    phase::set_bits(list.auctions, u64{1} << static_cast<u32>(notice->auction));
  }
  list.rows[rank] = row;
  phase::raise(list.count, rank + 1);
  phase::raise(list.name_letters, Label().add_name(row.name).length);
  phase::raise(list.price_letters, listed_price(row.price).length);
  phase::raise(list.age_letters, with_age({}, row.age).length);
  if (row.is_from_first_trade) phase::add(list.from_first_trade, 1);
}

DW_HD u32 places_in(u32 contest) { return contest < kFirstAxis ? kListRowsMax : kSymbolsShownMax; }

// How many of some scores beat one, as far as `most`.
DW_HD u32 rank_among(const Score* scores, u32 count, const Score& own, u32 most) {
  u32 rank = 0;
  for (u32 other = 0; other < count && (other % 16 != 0 || rank < most); ++other)
    rank += scores[other].beats(own) ? 1 : 0;
  return rank;
}

// Each heat has a winner. The last of those that would be placed sets the bar for the final, which leaves few in it.
template <class Executor>
DW_HD void find_finalists(Executor& executor, const Survey& survey, SurveyScratch& scratch) {
  const u32 contests = kFirstAxis + survey.axis_count;
  const u32 heats = lesser(survey.count, kHeats);
  const auto score_of = [&](u32 contest, u32 number) {
    return Score{survey.points[u64{contest} * survey.count + number], number};
  };
  executor.each(contests * heats, [&](u32 item) {
    Score best{};
    for (u32 number = item % heats; number < survey.count; number += heats) {
      if (const Score score = score_of(item / heats, number); score.points > best.points) best = score;
    }
    scratch.winners[item / heats][item % heats] = best;
  });
  executor.sync();
  executor.each(contests * heats, [&](u32 item) {
    const u32 contest = item / heats;
    const Score own = scratch.winners[contest][item % heats];
    const u32 places = places_in(contest);
    if (own.points > 0 && rank_among(scratch.winners[contest].data(), heats, own, places) == places - 1)
      scratch.tallies.bars[contest] = own;
  });
  executor.sync();
  executor.each(contests * survey.count, [&](u32 item) {
    const u32 contest = item / survey.count;
    const Score own = score_of(contest, item % survey.count);
    if (own.points > 0 && !scratch.tallies.bars[contest].beats(own))
      survey.finalists[u64{contest} * survey.count + phase::add(scratch.tallies.finalists[contest], 1)] = own;
  });
  executor.sync();
}

// A test issue keeps its pane only by leading.
DW_HD void answer_axis(const Survey& survey, const SurveyScratch& scratch, u32 axis, SurveyReply::Claims& claims) {
  claims.leader_count = lesser(scratch.tallies.finalists[kFirstAxis + axis], kSymbolsShownMax);
  for (u32 holder = 0; holder < survey.holder_count; ++holder) {
    const Summary summary = summarise(survey.sources, survey.holders[holder], survey.axes[axis].venues, 0);
    claims.holders[holder] = summary.is_test ? 0 : summary.interest(survey.ranking, survey.movers_floor);
  }
}

template <class Executor>
DW_HD void survey_market(Executor& executor, const Survey& survey, SurveyScratch& scratch, MarketState& market,
                         SurveyReply& reply) {
  SurveyScratch::Tallies& tallies = scratch.tallies;
  zero_words(executor, &tallies);
  executor.each(kFirstAxis, [&](u32 contest) {
    List& list = market.lists[contest];
    list.auctions = list.count = list.name_letters = list.price_letters = list.age_letters = list.from_first_trade = 0;
  });
  executor.sync();
  executor.each(survey.count, [&](u32 number) { score_instrument(survey, scratch, number); });
  executor.sync();
  find_finalists(executor, survey, scratch);

  executor.each_in_group(kFirstAxis + survey.axis_count, [&](auto& group, u32 contest) {
    const Score* finalists = survey.finalists + u64{contest} * survey.count;
    group.each(tallies.finalists[contest], [&](u32 finalist) {
      const Score own = finalists[finalist];
      const u32 rank = rank_among(finalists, tallies.finalists[contest], own, places_in(contest));
      if (rank >= places_in(contest)) return;
      if (contest >= kFirstAxis) {
        reply.axes[contest - kFirstAxis].leaders[rank] = own;
      } else {
        reply.listed[contest][rank] = own.instrument;
        list_instrument(survey, market.lists[contest], contest, rank, own.instrument);
      }
    });
  });
  executor.each_alone(survey.axis_count, [&](u32 axis) { answer_axis(survey, scratch, axis, reply.axes[axis]); });
  executor.sync();

  executor.each(kFirstAxis, [&](u32 contest) { reply.list_lengths[contest] = market.lists[contest].count; });
  once(executor, [&] {
    market.movers_floor = survey.movers_floor;
    reply.has_test_books = tallies.has_test_books != 0;
  });
  executor.sync();
}

}  // namespace depthwall::stage

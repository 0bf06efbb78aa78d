// Cuts parts of frames from a table: one pass counts the rows that each job takes, and another writes them in their
// final form and sums their checksum. Both walk the tree of stamps, or a list of symbols, so their cost follows what
// has changed.
#pragma once

#include "kernels/book/team.hpp"

namespace depthwall::publish {

using book::bits_set;
using book::lowest_bit;

// The table must be still.
struct CutSource {
  const TableView* table;
  u32 version;
  u64 logged;
};

// A team's share of one job's column.
struct Stripe {
  u32 number;
  u32 count;  // A power of two.

  // Which of a stamp's kFanOut children are this stripe's, if up to `ways` stripes share them. The next call goes on
  // with what is left of its number.
  DW_HD u32 take_pattern(u32 ways) {
    ways = lesser(ways, count);
    const u32 pattern = (ways == kFanOut ? 1 : UINT32_MAX / ((1U << ways) - 1)) << number % ways;
    number /= ways;
    count /= ways;
    return pattern;
  }
};

inline constexpr u32 kStripesMax = 1024;

DW_HD u32 versions_since(u32 since, u32 version) { return since == 0 ? UINT32_MAX : version - since; }
DW_HD bool is_later(u32 stamp, u32 since, u32 version) {
  return stamp != 0 && stamp - since - 1 < versions_since(since, version);
}

// A bit for each of kFanOut neighbouring stamps that is later than `since`, among those in `pattern`.
template <class Team>
DW_HD u32 changed_among(Team& team, const u32* stamps, u32 since, u32 version, u32 pattern = UINT32_MAX) {
  u32 changed = 0;
  if constexpr (Team::kLanes == 1) {
    const u32 span = versions_since(since, version);
    // Bits from a table, in place of shifts, let the compiler use vectors.
    constexpr auto kBits = [] {
      std::array<u32, kFanOut> bits{};
      for (u32 at = 0; at < kFanOut; ++at) bits[at] = 1U << at;
      return bits;
    }();
    for (u32 at = 0; at < kFanOut; ++at) changed |= kBits[at] & (0 - (u32{stamps[at] - since - 1 < span} & stamps[at]));
  } else {
    for (u32 base = 0; base < kFanOut; base += Team::kLanes) {
      changed |= team.votes(is_later(stamps[base + team.lane()], since, version)) << base;
    }
  }
  return changed & pattern;
}

// Keeps the bits of `among` for which `holds(bit)`.
template <class Team, class Holds>
DW_HD u32 filter(Team& team, u32 among, const Holds& holds) {
  u32 kept = 0;
  for (u32 base = 0; base < kFanOut && among >> base != 0; base += Team::kLanes) {
    const u32 bit = base + team.lane();
    kept |= team.votes((among >> bit & 1) != 0 && holds(bit)) << base;
  }
  return kept;
}

// Calls take(first, rows) with the index of the first of kFanOut rows, and a bit for each that the job takes.
template <class Team, class Take>
DW_HD void walk_rows(Team& team, const CutSource& source, const CutJob& job, u32 which, Stripe stripe,
                     const Take& take) {
  const ColumnView& column = source.table->columns[which];
  const u32 since = job.since[which];
  const auto changed_below = [&](u32 tier, u32 parent, u32 pattern) {
    return changed_among(team, column.stamps[tier] + parent * kFanOut, since, source.version, pattern);
  };
  if (job.slice != 0) stripe = {stripe.number * kSummarySlices + job.slice - 1, stripe.count * kSummarySlices};
  // A short column has few blocks to share. In a long one, a team that shared blocks would have to look into them all.
  const u32 group_pattern = stripe.take_pattern(column.stamps_in(kStampTiers - 1) < kFanOut ? kFanOut : 1);
  const u32 block_pattern = stripe.take_pattern(kFanOut);
  const u32 section_pattern = stripe.take_pattern(kFanOut);
  for (u32 root = 0; root * kFanOut < column.stamps_in(3); ++root) {
    for (u32 sections = changed_below(3, root, section_pattern); sections != 0; sections &= sections - 1) {
      const u32 section = root * kFanOut + lowest_bit(sections);
      for (u32 blocks = changed_below(2, section, block_pattern); blocks != 0; blocks &= blocks - 1) {
        const u32 block = section * kFanOut + lowest_bit(blocks);
        for (u32 groups = changed_below(1, block, group_pattern); groups != 0; groups &= groups - 1) {
          const u32 group = block * kFanOut + lowest_bit(groups);
          take(group * kFanOut, changed_below(0, group, UINT32_MAX));
        }
      }
    }
  }
}

// The same for a few symbols' depth, which needs no search.
template <class Team, class Take>
DW_HD void walk_wanted(Team& team, const CutSource& source, const CutJob& job, u32 which, Stripe stripe,
                       const Take& take) {
  const ColumnView& column = source.table->columns[which];
  const u32 since = job.since[which];
  const u32 group_bits = column.slot_bits - kFanOutBits;
  const u32 items = job.wanted->count << group_bits;
  for (u32 item = stripe.number; item < items; item += stripe.count) {
    u32 symbol = job.wanted->list[item >> group_bits];
    if (which == kWideLevels) symbol = source.table->columns[kListings].of<Listing>(symbol)->wide_row - 1U;
    if (symbol == UINT32_MAX) continue;
    const u32 group = symbol << group_bits | (item & ((1U << group_bits) - 1));
    // One lane is spared the rows' stamps by their parent's. A warp would only wait for it.
    if (Team::kLanes == 1 && !is_later(column.stamps[1][group], since, source.version)) continue;
    take(group * kFanOut, changed_among(team, column.stamps[0] + group * kFanOut, since, source.version));
  }
}

// The same for the log, with positions' low bits. Trades that it no longer holds are passed over.
template <class Team, class Take>
DW_HD void walk_log(Team& team, const CutSource& source, const CutJob& job, Stripe stripe, const Take& take) {
  const TableView& table = *source.table;
  const auto count = static_cast<u32>(lesser<u64>(source.logged - job.log_from, table.log_mask + 1));
  for (u32 done = stripe.number * kFanOut; done < count; done += stripe.count * kFanOut) {
    const u32 first = static_cast<u32>(source.logged) - count + done;
    const u32 all = UINT32_MAX >> (kFanOut - lesser(count - done, kFanOut));
    const auto is_wanted = [&](u32 at) { return job.wanted->has(table.log[(first + at) & table.log_mask].symbol); };
    take(first, job.wanted == nullptr ? all : filter(team, all, is_wanted));
  }
}

template <class Team, class Take>
DW_HD void walk(Team& team, const CutSource& source, const CutJob& job, u32 column, Stripe stripe, const Take& take) {
  if (column == kTrades) return walk_log(team, source, job, stripe, take);
  if (job.wanted != nullptr && column >= kLevels) return walk_wanted(team, source, job, column, stripe, take);
  walk_rows(team, source, job, column, stripe, take);
}

// Neighbouring lanes write neighbouring words. Returns the lane's share of the checksum.
template <class Team>
DW_HD u64 write_rows(Team& team, const TableView& table, u32 which, u32 first, u32 rows, Word* out, u64 place) {
  std::array<u32, kFanOut>& picked = team.scratch().picked_rows;
  if constexpr (Team::kLanes == 1) {
    for (u32 rest = rows, count = 0; rest != 0; rest &= rest - 1) picked[count++] = first + lowest_bit(rest);
  } else {
    for (u32 bit = team.lane(); bit < kFanOut; bit += Team::kLanes) {
      if ((rows >> bit & 1) != 0) picked[bits_set(rows & ((1U << bit) - 1))] = first + bit;
    }
  }
  team.sync();
  const bool is_log = which == kTrades;
  const ColumnView column = table.columns[is_log ? 0 : which];
  const Trade* log = table.log;
  const u32 log_mask = table.log_mask;
  const auto word_of = [&](u32 index, u32 word) {
    if (is_log) return reinterpret_cast<const Word*>(log + (index & log_mask))[word].bits;
    const RowAddress address = column.address_of(index);
    if (word == 0) return u64{address.slot} << 32 | address.symbol;
    return reinterpret_cast<const Word*>(column.of<u8>(address.symbol) + address.slot * column.row_bytes)[word - 1]
        .bits;
  };
  // A warp reads several words before it writes any, so that it waits for them together.
  constexpr u32 kTogether = Team::kLanes == 1 ? 1 : 4;
  const u32 row_words = words_on_link(which);
  const u32 words = bits_set(rows) * row_words;
  u64 checksum = 0;
  for (u32 at = team.lane(), row = 0, word = at; at < words;) {
    std::array<u64, kTogether> bits{};
    for (u32 next = 0; next < kTogether; ++next, word += Team::kLanes) {
      for (; word >= row_words; word -= row_words) ++row;
      if (at + next * Team::kLanes < words) bits[next] = word_of(picked[row], word);
    }
    for (u32 next = 0; next < kTogether; ++next, at += Team::kLanes) {
      if (at >= words) continue;
      out[place + at].bits = bits[next];
      checksum += word_checksum(bits[next], place + at);
    }
  }
  team.sync();
  return checksum;
}

// Calls work(team, job, column, stripe) for every stripe of every column that a job has.
template <class Executor, class Work>
DW_HD void for_each_stripe(Executor& executor, const CutJob* jobs, u32 count, const Work& work) {
  constexpr u32 kJobColumnsMax = 3;  // A job is for one part.
  u32 stripes = 1;
  while (stripes < kStripesMax && 2 * stripes * count * kJobColumnsMax <= executor.teams()) stripes *= 2;
  executor.for_each_team(count * kJobColumnsMax * stripes, [&](Executor::Team& team, u32 item) {
    const u32 job = item / stripes / kJobColumnsMax;
    u32 columns = jobs[job].columns;
    for (u32 passed = item / stripes % kJobColumnsMax; passed > 0; --passed) columns &= columns - 1;
    if (columns != 0) work(team, job, lowest_bit(columns), Stripe{item % stripes, stripes});
  });
}

// `counted` starts at zero.
template <class Executor>
DW_HD void count_rows(Executor& executor, const CutSource& source, const CutJob* jobs, u32 count, CutResult* counted) {
  for_each_stripe(executor, jobs, count, [&](Executor::Team& team, u32 job, u32 column, Stripe stripe) {
    u32 total = 0;
    walk(team, source, jobs[job], column, stripe, [&](u32 /*first*/, u32 rows) { total += bits_set(rows); });
    if (team.lane() == 0 && total != 0) phase::add(counted[job].rows[column], total);
  });
}

// `written` starts at zero, and ends with the checksums. A job that has too little room is left.
template <class Executor>
DW_HD void write_rows(Executor& executor, const CutSource& source, const CutJob* jobs, u32 count,
                      const CutResult* counted, CutResult* written) {
  for_each_stripe(executor, jobs, count, [&](Executor::Team& team, u32 job, u32 column, Stripe stripe) {
    if (counted[job].rows[column] == 0 || counted[job].bytes() > jobs[job].room_bytes) return;
    const u64 start = counted[job].words_before(column);
    u64 checksum = 0;
    walk(team, source, jobs[job], column, stripe, [&](u32 first, u32 rows) {
      if (rows == 0) return;
      const u32 before =
          team.from_lane(team.lane() == 0 ? phase::add(written[job].rows[column], bits_set(rows)) : 0U, 0);
      checksum += write_rows(team, *source.table, column, first, rows, reinterpret_cast<Word*>(jobs[job].out),
                             start + u64{before} * words_on_link(column));
    });
    checksum = book::team_sum(team, checksum);
    if (team.lane() == 0 && checksum != 0) phase::add(written[job].checksum, checksum);
  });
}

}  // namespace depthwall::publish

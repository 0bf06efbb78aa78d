#include "kernels/book/cpu/cutter.hpp"

#include <span>

namespace depthwall::book {

void Cutter::cut(const EngineView& engine, phase::Threads& threads, u32 stripes) {
  if (shares_.size() < stripes) shares_.resize(stripes);
  const std::span shares = std::span(shares_).first(stripes);
  threads.for_each_part(stripes, [&](u32 part, u32 /*thread*/) { shares[part].list(engine, {part, stripes}); });
  for (Share& share : shares) {
    for (Run& run : share.runs) {
      u32& counted = engine.cut->counted[run.job].rows[run.column];
      run.rows_before = counted;
      counted += run.rows;
    }
  }
  threads.for_each_part(stripes, [&](u32 part, u32 /*thread*/) { shares[part].write(engine); });
  for (const Share& share : shares) {
    for (const Run& run : share.runs) engine.cut->written[run.job].checksum += run.checksum;
  }
}

void Cutter::Share::list(const EngineView& engine, publish::Stripe stripe) {
  const CutOrder& order = engine.cut->order;
  const publish::CutSource source{&engine.table, new_version(engine), engine.ledger->totals.logged};
  groups.clear();
  runs.clear();
  for (u32 job = 0; job < order.jobs; ++job) {
    for (u32 columns = order.job[job].columns; columns != 0; columns &= columns - 1) {
      Run run{.job = job, .column = lowest_bit(columns)};
      publish::walk(lane, source, order.job[job], run.column, stripe, [&](u32 first, u32 rows) {
        if (rows == 0) return;
        groups.push_back({first, rows});
        ++run.groups;
        run.rows += bits_set(rows);
      });
      if (run.rows != 0) runs.push_back(run);
    }
  }
}

// A job that has too little room is left.
void Cutter::Share::write(const EngineView& engine) {
  constexpr std::size_t kFetchAhead = 8;
  std::span<const RowGroup> rest = groups;
  for (Run& run : runs) {
    const std::span<const RowGroup> own = rest.first(run.groups);
    rest = rest.subspan(run.groups);
    const CutJob& job = engine.cut->order.job[run.job];
    const CutResult& counted = engine.cut->counted[run.job];
    if (counted.bytes() > job.room_bytes) continue;
    u64 place = counted.words_before(run.column) + u64{run.rows_before} * words_on_link(run.column);
    for (std::size_t at = 0; at < own.size(); ++at) {
      if (run.column != kTrades && at + kFetchAhead < own.size()) {
        const ColumnView& column = engine.table.columns[run.column];
        const RowAddress ahead =
            column.address_of(own[at + kFetchAhead].first + lowest_bit(own[at + kFetchAhead].rows));
        prefetch(column.of<u8>(ahead.symbol) + ahead.slot * column.row_bytes);
      }
      run.checksum += publish::write_rows(lane, engine.table, run.column, own[at].first, own[at].rows,
                                          reinterpret_cast<Word*>(job.out), place);
      place += u64{bits_set(own[at].rows)} * words_on_link(run.column);
    }
  }
}

}  // namespace depthwall::book

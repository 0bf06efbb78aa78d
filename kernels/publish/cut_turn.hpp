// The engine's turn at a cut. It comes between batches, when the table is the venue's at one sequence.
#pragma once

#include "kernels/publish/cut.hpp"
#include "kernels/publish/ladders.hpp"

namespace depthwall::book {

DW_HD bool is_cut_due(const EngineView& engine, u64 call) {
  return static_cast<u32>(call) != engine.progress->cuts && call >> 32 != engine.progress->version();
}

// One thread. Brings the host's order across the bus.
DW_HD void begin_cut(const EngineView& engine) {
  const CutOrder& given = engine.cursors->cut_order;
  CutWork& work = *engine.cut;
  // All are read before any is stored, so that the usual order takes one round trip.
  const std::array first_jobs{given.job[0], given.job[1], given.job[2]};
  const std::array counts{given.jobs, given.blocks, given.assigns_wide_rows};
  work.order.jobs = counts[0];
  work.order.blocks = counts[1];
  work.order.assigns_wide_rows = counts[2];
  work.order.job[0] = first_jobs[0];
  work.order.job[1] = first_jobs[1];
  work.order.job[2] = first_jobs[2];
  for (u32 job = 0; job < counts[0]; ++job) {
    if (job >= first_jobs.size()) work.order.job[job] = given.job[job];
    work.counted[job] = work.written[job] = {};
  }
}

// The host moves no symbol from one row to another.
template <class Team>
DW_HD void assign_wide_row(Team& team, const EngineView& engine, u32 row) {
  const u32 before = engine.wide_symbols[row];
  const u32 wanted = engine.cursors->cut_order.wide_symbols[row];
  team.sync();
  if (wanted == before) return;
  if (team.lane() == 0) {
    engine.wide_symbols[row] = wanted;
    if (wanted != 0) engine.symbols[wanted - 1].wide_row = static_cast<u16>(row + 1);
    if (before != 0) {
      engine.symbols[before - 1].wide_row = engine.table.columns[kListings].of<Listing>(before - 1)->wide_row = 0;
      engine.table.columns[kListings].stamp({before - 1}, new_version(engine));
    }
  }
  team.sync();
  if (wanted != 0 && !engine.symbols[wanted - 1].mid_event) publish_wide_ladders(team, engine, wanted - 1, 0);
}

template <Phase Which, class Executor>
DW_HD void run_cut_phase(Executor& executor, const EngineView& engine) {
  CutWork& work = *engine.cut;
  const CutOrder& order = work.order;
  const publish::CutSource source{&engine.table, new_version(engine), engine.ledger->totals.logged};
  if constexpr (Which == kAssignWideRows) {
    executor.for_each_team(order.assigns_wide_rows == 0 ? 0 : kWideRows,
                           [&](Executor::Team& team, u32 row) { assign_wide_row(team, engine, row); });
  } else if constexpr (Which == kCountRows) {
    publish::count_rows(executor, source, order.job.data(), order.jobs, work.counted.data());
  } else {
    publish::write_rows(executor, source, order.job.data(), order.jobs, work.counted.data(), work.written.data());
  }
}

// The caller ends the last phase.
template <class Executor>
DW_HD void run_cut(Executor& executor, const EngineView& engine) {
  if (engine.cut->order.assigns_wide_rows != 0) {
    run_cut_phase<kAssignWideRows>(executor, engine);
    executor.end_phase(engine, kRefreshBooks);
  }
  run_cut_phase<kCountRows>(executor, engine);
  executor.end_phase(engine, kRefreshBooks);
  run_cut_phase<kWriteRows>(executor, engine);
}

// One thread.
DW_HD void finish_cut(const EngineView& engine) {
  const CutWork& work = *engine.cut;
  Progress& progress = *engine.progress;
  CutReport& report = engine.cursors->cut_report;
  for (u32 job = 0; job < work.order.jobs; ++job)
    report.results[job] = {work.counted[job].rows, work.written[job].checksum};
  progress.versions += work.order.assigns_wide_rows;
  report.batches = progress.batches;
  report.version = progress.version();
  handoff::release(engine.cursors->cuts_done, ++progress.cuts);
}

}  // namespace depthwall::book

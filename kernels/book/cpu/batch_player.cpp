#include "kernels/book/cpu/batch_player.hpp"

#include "kernels/book/batch.hpp"

namespace depthwall::book {
namespace {

constexpr u32 kPartsToAThread = 2;  // So that the others can make up for a thread that starts late.
constexpr u32 kFetchAhead = 16;

template <class Dispatcher>
Nanos read_run(const EngineView& engine, const Batch& batch, u32 first, u32 end, Dispatcher& dispatcher) {
  const auto descriptor = [&](u32 number) { return engine.packets[(batch.first_packet + number) & engine.ring_mask]; };
  Nanos time = 0;
  for (u32 number = first; number < end; ++number) {
    const PacketDescriptor packet = descriptor(number);
    prefetch(descriptor(lesser(number + kFetchAhead, end - 1)).address);
    time = greater(time, read_packet<SingleLane::kLanes>(engine, batch, packet, packet.address, 0, 1, dispatcher));
  }
  return time;
}

[[gnu::flatten]] void draft_run(const EngineView& engine, const Batch& batch, u32 first, u32 end) {
  Drafter drafter;
  read_run(engine, batch, first, end, drafter);
}

// A copy of the view cannot be changed by the stores in the loop, so the compiler keeps its fields in registers.
[[gnu::flatten]] Nanos list_packets(EngineView engine, const Batch& batch, u32 first, u32 end, StepLister& lister) {
  engine.feed = known_to_lack_context(engine.feed);
  return read_run(engine, batch, first, end, lister);
}

[[gnu::flatten]] Nanos list_drafts(const EngineView& engine, const Batch& batch, u32 first, u32 end,
                                   StepLister& lister) {
  Nanos time = 0;
  for (u32 index = first; index < end; ++index) {
    prefetch(&engine.timelines[engine.drafts[lesser(index + kFetchAhead, end - 1)].symbol]);
    time = greater(time, place_message<SingleLane::kLanes>(engine, batch, index, lister));
  }
  return time;
}

template <LevelUpdate Update>
[[gnu::flatten]] void play_run(OrderPlayer& player, EngineView engine, const Batch& batch, std::span<const Step> steps,
                               u32 round) {
  if (has_context(engine.feed)) return player.play<Update>(engine, batch, steps, round);
  engine.feed = known_to_lack_context(engine.feed);
  player.play<Update>(engine, batch, steps, round);
}

}  // namespace

BatchPlayer::BatchPlayer(const CpuSettings& settings)
    : settings_(settings),
      executor_(settings.threads),
      listers_(kPartsToAThread * settings.threads),
      players_(listers_.size() + 1),
      again_(players_.size()),
      levels_(settings.threads) {}

void BatchPlayer::attach(const EngineView& engine, LevelUpdate update) {
  engine_ = engine;
  update_ = update;
  for (SerialLevels& levels : levels_) levels.attach(engine);
}

void BatchPlayer::play_orders(const Batch& batch) {
  parts_ = settings_.threads == 1 ? 1 : std::clamp<u32>(batch.messages / settings_.part_messages, 1, listers_.size());
  if (parts_ > settings_.threads) parts_ -= parts_ % settings_.threads;  // So that a symbol stays with its thread.
  executor_.split_from(parts_ == 1 ? UINT32_MAX : settings_.part_messages);
  read(batch);
  play_steps(batch);
  // What is left for this phase: names, and the symbols of a channel that was cleared.
  const BatchCounters& counters = engine_.session->batch;
  if (counters.touched != 0 || !counters.cleared_channels.empty()) run_phase<kResolveOrders>(executor_, engine_, batch);
}

void BatchPlayer::finish(const Batch& batch) {
  if (engine_.log.events != nullptr) run_phase<kLogEvents>(executor_, engine_, batch);
  if (update_ != LevelUpdate::kPhase) change_levels();
  run_phase<kRefreshBooks>(executor_, engine_, batch);
  run_phase<kAddTrades>(executor_, engine_, batch);
  run_phase<kMatchBreaks>(executor_, engine_, batch);
  finish_batch(engine_, batch);
}

void BatchPlayer::read(const Batch& batch) {
  const auto start_of = [&](u32 part, u32 items) { return phase::Threads::start_of(part, parts_, items); };
  const PacketDescriptor& last = engine_.packets[(batch.first_packet + batch.packets - 1) & engine_.ring_mask];
  engine_.session->batch.next_sequence = last.sequence + last.count;
  const bool drafts = has_context(engine_.feed);
  if (drafts) {
    for_each_part([&](u32 part, u32 /*thread*/) {
      draft_run(engine_, batch, start_of(part, batch.packets), start_of(part + 1, batch.packets));
    });
    run_phase<kOrderContexts>(executor_, engine_, batch);
  }
  for_each_part([&](u32 part, u32 /*thread*/) {
    StepLister& lister = listers_[part];
    lister.begin(engine_, parts_);
    const u32 first = start_of(part, drafts ? batch.messages : batch.packets);
    const u32 end = start_of(part + 1, drafts ? batch.messages : batch.packets);
    const Nanos time =
        drafts ? list_drafts(engine_, batch, first, end, lister) : list_packets(engine_, batch, first, end, lister);
    lister.finish(engine_);
    phase::raise(engine_.session->totals.event_time, static_cast<u64>(time));
  });
}

// Empties the list.
void BatchPlayer::play(OrderPlayer& player, const Batch& batch, std::vector<Step>& steps, u32 round) const {
  if (steps.empty()) return;
  switch (update_) {
    case LevelUpdate::kNone: play_run<LevelUpdate::kNone>(player, engine_, batch, steps, round); break;
    case LevelUpdate::kListed: play_run<LevelUpdate::kListed>(player, engine_, batch, steps, round); break;
    case LevelUpdate::kPhase: play_run<LevelUpdate::kPhase>(player, engine_, batch, steps, round); break;
  }
  steps.clear();
}

void BatchPlayer::play_steps(const Batch& batch) {
  for (OrderPlayer& player : std::span(players_).first(parts_ + 1)) player.begin(parts_);
  const std::span<StepLister> listers = std::span(listers_).first(parts_);
  u32 round = 1;
  for_each_part([&](u32 part, u32 /*thread*/) {
    for (StepLister& lister : listers) play(players_[part], batch, lister.steps(part), round);
  });

  // A round takes each chain of replaces a link on, unless it waits for a step that is left to the end. So rounds
  // stop once they gain little. Long chains are quicker on one thread anyway.
  for (std::size_t before = SIZE_MAX;;) {
    std::size_t left = 0;
    for (u32 part = 0; part < parts_; ++part) {
      again_[part].swap(players_[part].put_off());
      left += again_[part].size();
    }
    ++round;
    if (left < settings_.part_messages || left >= before - before / 4) break;
    before = left;
    for_each_part([&](u32 part, u32 /*thread*/) { play(players_[part], batch, again_[part], round); });
  }

  std::vector<Step>& rest = again_.back();
  for (u32 part = 0; part < parts_; ++part) {
    for (std::vector<Step>* steps : {&again_[part], &listers[part].steps(parts_)}) {
      rest.insert(rest.end(), steps->begin(), steps->end());
      steps->clear();
    }
  }
  std::ranges::sort(rest, {}, &Step::link);
  play(players_[parts_], batch, rest, round);
}

void BatchPlayer::change_levels() {
  BatchCounters& counters = engine_.session->batch;
  for (const u32 number : std::span(engine_.touched, has_context(engine_.feed) ? counters.touched : 0)) {
    if (std::exchange(engine_.symbols[number].emptied, 0) == 0) continue;
    levels_[0].empty(number);
    if (update_ == LevelUpdate::kNone) counters.has_orphans = 1;  // It has no levels to tell by.
  }
  if (update_ == LevelUpdate::kNone) return;
  for_each_part([&](u32 part, u32 thread) {
    for (OrderPlayer& player : std::span(players_).first(parts_ + 1)) {
      levels_[thread].apply(player.adjustments(part));
      player.adjustments(part).clear();
    }
  });
}

}  // namespace depthwall::book

// From a batch's journal to its ticks, on any machine. It runs after orders are resolved and before books are
// refreshed.
#pragma once

#include <algorithm>
#include <stdexcept>

#include "kernels/research/ticks/order_steps.hpp"
#include "kernels/research/ticks/play_steps.hpp"

namespace depthwall::ticks {

template <class Machine>
class TickPasses {
 public:
  TickPasses(const Backend& backend, const book::EngineView& engine, const TickConfig& config, u32 usual_segment_steps)
      : backend_(backend),
        machine_(backend),
        counts_orders_(config.counts_orders && counts_orders(engine.feed)),
        view_{.engine = engine,
              .depth = config.depth,
              .segment_steps = config.segment_steps == 0 ? usual_segment_steps : config.segment_steps} {
    view_.channel_clear_count = channel_clear_count_.as<u32>();
    want(config.symbols);
    forget_books();
    machine_.template for_each<recall_book>(view_, kSymbolsMax);  // The engine may begin from a checkpoint.
  }

  void forget_books() {
    last_rungs_ = Buffer::of<Rung>(backend_, Placement::kDevice, std::size_t{kSymbolsMax} * view_.width());
    last_halted_ = Buffer::of<bool>(backend_, Placement::kDevice, kSymbolsMax);
    view_.last_rungs = last_rungs_->as<Rung>();
    view_.last_halted = last_halted_->as<bool>();
  }

  TickRows build(u32 messages) {
    view_.flags = flags_.fit(backend_, std::max(2 * messages, kSymbolsMax));
    view_.channel_clears = channel_clears_.fit(backend_, messages);
    machine_.template for_each<flag_step>(view_, 2 * messages);
    const std::vector<u64> clears = take_channel_clears();
    const std::size_t steps_max = std::size_t{2} * messages + clears.size() * kSymbolsMax;
    view_.unsorted = {unsorted_keys_.fit(backend_, steps_max), unsorted_values_.fit(backend_, steps_max)};
    view_.step_count = machine_.select(view_.flags, 2 * messages, view_.unsorted.values);
    machine_.template for_each<key_by_symbol>(view_, view_.step_count);
    for (const u64 clear : clears) list_cleared_symbols(clear);
    if (view_.step_count == 0) return {};
    order_steps(view_.step_count, clears.empty());
    play_steps(view_.step_count);
    return {view_.tick_count, view_.heads, view_.rungs, view_.orders};
  }

 private:
  void want(const std::vector<std::string>& symbols) {
    std::vector<u64> names;
    for (std::string padded : symbols) {
      padded.resize(kLongNameLetters, ' ');
      const auto* text = reinterpret_cast<const u8*>(padded.data());
      names.push_back(has_long_names(view_.engine.feed) ? packed_long_name(text) : packed_name(text));
    }
    std::ranges::sort(names);
    u64* wanted = wanted_.fit(backend_, names.size());
    bulk::copy(backend_, wanted, names.data(), names.size());
    view_.wanted = wanted;
    view_.wanted_count = static_cast<u32>(names.size());
  }

  std::vector<u64> take_channel_clears() {
    constexpr u32 kClearsMax = 1024;  // A venue sends one for each channel a day.
    u32 count = 0;
    if (has_context(view_.engine.feed)) channel_clear_count_.read(&count, sizeof count);
    if (count == 0) return {};
    if (count > kClearsMax)
      throw std::length_error("the input clears whole channels over 1,024 times in quick succession");
    std::vector<u64> clears(count);
    bulk::copy(backend_, clears.data(), view_.channel_clears, count);
    channel_clear_count_.zero();
    return clears;
  }

  void list_cleared_symbols(u64 clear) {
    view_.channel_clear = clear;
    view_.first_listed = view_.step_count;
    machine_.template for_each<flag_cleared_symbol>(view_, kSymbolsMax);
    const u32 symbols = machine_.select(view_.flags, kSymbolsMax, view_.unsorted.values + view_.first_listed);
    machine_.template for_each<key_cleared_symbol>(view_, symbols);
    view_.step_count += symbols;
  }

  void order_steps(u32 steps, bool are_in_feed_order) {
    view_.by_level = {sorted_keys_.fit(backend_, steps), positions_.fit(backend_, steps)};
    view_.slots = slots_.fit(backend_, steps);
    view_.steps = steps_.fit(backend_, steps);
    view_.statuses = statuses_.fit(backend_, steps);
    view_.sums = sums_.fit(backend_, steps);
    view_.totals = totals_.fit(backend_, steps);

    machine_.sort(view_.unsorted, {view_.by_level.keys, view_.slots}, steps, are_in_feed_order ? kSymbolBit : 0);
    machine_.template for_each<take_from_journal>(view_, steps);
    machine_.scan(view_.statuses, steps);
    machine_.sort(view_.unsorted, view_.by_level, steps, 0);
    machine_.template for_each<start_sum>(view_, steps);
    machine_.scan(view_.sums, steps);
    machine_.template for_each<total_level>(view_, steps);
  }

  void play_steps(u32 steps) {
    view_.flags = flags_.fit(backend_, steps);
    view_.drafts = drafts_.fit(backend_, std::size_t{steps} * view_.width());
    view_.candidates = candidates_.fit(backend_, steps);
    view_.kept = kept_.fit(backend_, steps);

    machine_.template for_each_cell<play_segment>(view_, 1, (steps - 1) / view_.segment_steps + 1);
    const u32 candidates = machine_.select(view_.flags, steps, view_.candidates);
    machine_.template for_each<compare_draft>(view_, candidates);
    view_.tick_count = machine_.select(view_.flags, candidates, view_.kept);
    view_.heads = heads_.fit(backend_, view_.tick_count);
    view_.rungs = rungs_.fit(backend_, std::size_t{view_.tick_count} * view_.width());
    machine_.template for_each<write_rung>(view_, view_.tick_count * view_.width());
    if (!counts_orders_) return;
    view_.orders = orders_.fit(backend_, std::size_t{view_.tick_count} * view_.width());
    machine_.template for_each<count_orders>(view_, view_.tick_count * view_.width());
  }

  Backend backend_;
  Machine machine_;
  bool counts_orders_;
  Buffer channel_clear_count_ = Buffer::of<u32>(backend_, Placement::kDevice, 1);
  TickView view_;
  std::optional<Buffer> last_rungs_;
  std::optional<Buffer> last_halted_;
  bulk::Column<u8> flags_;
  bulk::Column<u32> unsorted_values_, positions_, slots_, candidates_, kept_, orders_;
  bulk::Column<u64> wanted_, channel_clears_, unsorted_keys_, sorted_keys_, totals_;
  bulk::Column<book::JournalEntry> steps_;
  bulk::Column<Status> statuses_;
  bulk::Column<LevelSum> sums_;
  bulk::Column<TickHead> heads_;
  bulk::Column<Rung> drafts_, rungs_;
};

}  // namespace depthwall::ticks

// An engine's live log, and what a reader needs to begin it in mid-session.
#include "common/gpu/resident_kernel.hpp"
#include "kernels/book/engine.hpp"
#include "kernels/log/resting_orders.hpp"

namespace depthwall {

using event_log::LiveLog;
using event_log::RestingOrder;

std::vector<SymbolState> states_of(Feed feed, std::span<const book::Symbol> symbols) {
  std::vector<SymbolState> states;
  for (u32 number = 0; number < symbols.size(); ++number) {
    const book::Symbol& symbol = symbols[number];
    if (!symbol.announced) continue;
    states.push_back({static_cast<u16>(number), name_in(feed, symbol.name), symbol.not_trading,
                      symbol.halted_operationally, symbol.suspect != 0, symbol.mid_event});
  }
  return states;
}

void Engine::hold_still() {
  park();
  const BatchReport& last = view_.reports[(handoff::acquire(view_.cursors->results_ready) - 1) % book::kResultSlots];
  finished_until_ = last.first_packet + last.packets;
}

void Engine::change_log(const LiveLog& log) {
  const bool is_on = log.events != nullptr;
  view_.log = log;
  view_.journal = is_on ? log_memory_[2].as<book::JournalEntry>() : nullptr;
  view_.messages = is_on ? log_memory_[3].as<Message>() : nullptr;
  view_.suspicions = is_on ? log_memory_[4].as<book::Suspicion>() : nullptr;
  view_.batch_messages = is_on ? LiveLog::kBatchMessages : batch_without_log_;
  // What was read ahead may be too large a batch now, and the next kernel numbers its launches anew.
  book::Progress progress{};
  bulk::copy(backend_, &progress, view_.progress, 1);
  progress.ahead = {};
  progress.call = 0;
  bulk::copy(backend_, view_.progress, &progress, 1);
  driver_->attach(view_);
}

std::vector<SymbolState> Engine::start_log(const event_log::LogConfig& config) {
  hold_still();
  const GpuPause pause;
  std::vector<book::Symbol> copy(backend_.is_gpu() ? kSymbolsMax : 0);
  bulk::copy(backend_, copy.data(), view_.symbols, copy.size());
  if (log_memory_.empty()) {
    constexpr std::size_t kMessages = LiveLog::kBatchMessages;
    allocate<event_log::Event>(log_memory_, Placement::kPinned,
                               std::size_t{book::kResultSlots} * LiveLog::kBatchEvents);
    allocate<u32>(log_memory_, Placement::kPinned, book::kResultSlots * kMessages);
    allocate<book::JournalEntry>(log_memory_, Placement::kDevice, 2 * kMessages);
    allocate<Message>(log_memory_, Placement::kDevice, kMessages);
    allocate<book::Suspicion>(log_memory_, Placement::kDevice, kMessages);
  }
  if (view_.log.events == nullptr || view_.log.config != config)
    change_log({config, log_memory_[0].as<event_log::Event>(), log_memory_[1].as<u32>()});
  return states_of(view_.feed, {copy.empty() ? view_.symbols : copy.data(), kSymbolsMax});
}

void Engine::stop_log() {
  hold_still();
  const GpuPause pause;
  change_log({});
}

u32 Engine::list_orders(u32 from, std::vector<RestingOrder>& orders) {
  hold_still();
  if (!counts_orders(view_.feed)) {
    for (const FullBook& book : books()) {
      for (const Side side : {kBid, kAsk}) {
        for (const Level& level : book.sides[side]) {
          const Millionths price = to_millionths(level.price);
          orders.push_back({event_log::id_of_level(side, price), price, 0, static_cast<u32>(level.shares), book.symbol,
                            side, book.channel});
        }
      }
    }
    return 0;
  }
  const GpuPause pause;
  TableUse use{};
  bulk::copy(backend_, &use, &view_.session->use, 1);
  if (use.pool_levels == 0 && !sums_orders_) return 0;  // No order has come yet.

  const u32 stretch = backend_.is_gpu() ? 1U << 19 : 1U << 15;  // Each takes about a quarter of a millisecond.
  const u32 left = view_.order_slots + 1 - from;
  const event_log::OrderListing listing{view_, from, std::min(stretch, left), listed_count_.fit(backend_, 1),
                                        listed_.fit(backend_, stretch, Placement::kPinned)};
  u32 count = 0;
  bulk::copy(backend_, listing.count, &count, 1);
  if (backend_.is_gpu()) {
    list_on_gpu(backend_.gpu, listing);
  } else {
    for (u32 number = 0; number < listing.slots; ++number) list_slot(listing, number);
  }
  bulk::copy(backend_, &count, listing.count, 1);
  orders.insert(orders.end(), listing.orders, listing.orders + count);
  return listing.slots == left ? 0 : from + stretch;
}

void Engine::read_log(event_log::BatchLog& log) const {
  const u32 slot = taken_ % book::kResultSlots;
  const BatchReport& report = *polled_;
  const book::Batch batch{.first_packet = report.first_packet,
                          .packets = report.packets,
                          .first_ordinal = ring_.packet(report.first_packet).ordinal,
                          .messages = report.messages,
                          .result_slot = slot};
  log.gather(ring_, batch, view_.log, polled_ == &view_.reports[slot] ? 0 : streamer_->first_message());
  if (view_.log.config.status) log.keep_status_messages(ring_, batch);
}

}  // namespace depthwall

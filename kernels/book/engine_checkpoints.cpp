// Takes an engine's image, and loads one. Loading is serial work, so a GPU's engine has one on the CPU do it.
#include <algorithm>
#include <functional>
#include <ranges>

#include "common/base/parallel.hpp"
#include "kernels/book/cpu/single_lane.hpp"
#include "kernels/book/cpu/sum_orders.hpp"
#include "kernels/book/engine.hpp"
#include "kernels/book/engine_image.hpp"
#include "kernels/book/place_messages.hpp"
#include "kernels/publish/breaks.hpp"
#include "kernels/publish/ladders.hpp"

namespace depthwall {
namespace {

using namespace book;
using event_log::RestingOrder;

constexpr std::size_t kFetchAhead = 16;

u64 level_of(const RestingOrder& order) { return level_key(book_side(order.symbol, order.side), order.price); }

void mark_unfitted(const EngineView& engine, u32 symbol, Anomaly anomaly) {
  count(engine, anomaly);
  engine.symbols[symbol].suspect = 1;
  engine.symbols[symbol].announced_suspect = true;
}

void load_orders(const EngineView& engine, std::span<const RestingOrder> orders) {
  const auto id_of = [&](const RestingOrder& order) {
    return order.id +
           (has_context(engine.feed) ? scope_of_ids(engine, {.channel = order.channel, .symbol = order.symbol}) : 0);
  };
  const u64 first_place = engine.session->totals.messages - orders.size() + 1;
  for (std::size_t at = 0; at < orders.size(); ++at) {
    prefetch(&engine.orders[home_slot(engine, id_of(orders[std::min(at + kFetchAhead, orders.size() - 1)]) + 1)]);
    const RestingOrder& order = orders[at];
    const u32 slot = find_or_claim_slot(engine, id_of(order));
    if (slot == kNoSlot) {
      mark_unfitted(engine, order.symbol, Anomaly::kOrderTableFull);
      continue;
    }
    const u32 generation =
        has_context(engine.feed) ? generation_at(engine, order.symbol, kEndOfBatch) : (first_place + at) & INT32_MAX;
    settle_slot(engine, slot, {level_of(order), order.shares, generation});
    if (engine.places != nullptr) engine.places[slot] = first_place + at;
  }
}

void load_levels(const EngineView& engine, std::span<const RestingOrder> orders, u32 threads) {
  std::vector<std::vector<LevelShares>> listed(1);
  for (const RestingOrder& order : orders) listed[0].push_back({level_of(order), order.shares});
  const std::vector<std::vector<Level>> sides = sum_by_side(listed, threads);
  SingleLane lane;
  for (u32 side = 0; side < sides.size(); ++side) {
    if (sides[side].empty()) continue;
    SideIndex& index = engine.symbols[side / 2].sides[side % 2];
    if (!make_room(lane, engine, index, sides[side].size())) {
      mark_unfitted(engine, side / 2, Anomaly::kLevelPoolFull);
      continue;
    }
    for (const Level& level : sides[side] | std::views::reverse) {
      const u32 resting = counts_orders(engine.feed) ? level.orders : 0;
      engine.session->use.orders += resting;
      engine.pool[index.offset + index.count++] = {signed_for(static_cast<Side>(side % 2), to_millionths(level.price)),
                                                   level.shares, resting};
    }
    if (engine.depth == 0) continue;
    publish_ladder(lane, engine, ladder_of(engine, side), index);
    for (u32 slot = 0; slot < index.published; ++slot)
      engine.used_slots[side * (kDepthMax / 32) + slot / 32] |= 1U << slot % 32;
  }
}

void load_trades(const EngineView& engine, std::span<const Trade> trades) {
  LogTotals& log = engine.ledger->totals;
  for (std::size_t at = 0; at < trades.size(); ++at) {
    const Trade& ahead = trades[std::min(at + kFetchAhead, trades.size() - 1)];
    prefetch(&bucket_of(engine, ahead));
    prefetch(&series_of(engine, ahead.symbol).count);
    Trade trade = trades[at];
    const u8 is_suspect = std::exchange(trade.reserved, 0);
    if (trade.kind == TradeKind::kBreak) {
      match_break(engine, trade);
      continue;
    }
    settle_trade(engine, trade);
    enter_in_log(engine, trade, log.logged++);
    Bar bar = bar_of(trade);
    bar.is_approximate = is_suspect;
    log.has_suspect_trades |= is_suspect;
    add_bar(engine, trade.symbol, bar, turnover_of(trade));
  }
}

void load_rows(const EngineView& engine, const EngineImage& image) {
  for (u32 number = 0; number < kSymbolsMax; ++number) {
    Listing listing = image.listings[number];
    if (listing.name[0] == 0 && !engine.symbols[number].announced) continue;
    listing.incomplete |= engine.symbols[number].suspect != 0 ? 1 : 0;
    *engine.table.columns[kListings].of<Listing>(number) = listing;
    engine.table.columns[kListings].stamp({number}, new_version(engine));
    const Notices& notices = image.notices[number];
    if (notices.prior_close != 0 || notices.imbalance != Imbalance{}) change_notices(engine, number) = notices;
  }
}

}  // namespace

EngineImage Engine::image() {
  EngineImage image{{view_.seed, 0, rules_.session_start}};
  for (u32 from = 0; (from = list_orders(from, image.orders)) != 0;) {
  }
  std::ranges::sort(image.orders, {}, &RestingOrder::place);
  for (RestingOrder& order : image.orders) order.place = 0;
  image.head.messages = view_.progress->messages;
  image.head.totals = view_.session->totals;
  image.head.named_symbols = view_.session->use.symbols;
  image.symbols.assign(view_.symbols, view_.symbols + kSymbolsMax);
  for (Symbol& symbol : image.symbols) symbol.sides = {};
  image.symbol_names.assign(view_.symbol_names, view_.symbol_names + kSymbolsMax);
  for (u32 number = 0; number < kSymbolsMax; ++number) {
    image.listings.push_back(*view_.table.columns[kListings].of<Listing>(number));
    image.notices.push_back(*view_.table.columns[kNotices].of<Notices>(number));
  }
  for (u32 at = 0; at < kTimelines && has_context(view_.feed); ++at)
    image.contexts.push_back(view_.timelines[at].latest);
  return image;
}

void Engine::append_trades(std::vector<Trade>& trades) const {
  const std::ptrdiff_t first = std::ssize(trades);
  for (Trade trade : std::span(view_.trades, view_.progress->last_trades)) {
    if (is_old_news(view_, trade) || (trade.shares == 0 && trade.kind != TradeKind::kBreak)) continue;
    trade.reserved = is_suspect(view_, trade) ? 1 : 0;
    trades.push_back(trade);
  }
  std::ranges::sort(trades.begin() + first, trades.end(), {}, &Trade::ordinal);
}

void Engine::load_on_cpu(const EngineImage& image, std::span<const std::vector<Trade>> trades) {
  view_.seed = image.head.seed;
  view_.session->totals = image.head.totals;
  view_.session->use.symbols = image.head.named_symbols;
  view_.ledger->rules.session_start = image.head.session_start;
  std::ranges::copy(image.symbol_names, view_.symbol_names);
  for (u32 number = 0; number < kSymbolsMax; ++number) (view_.symbols[number] = image.symbols[number]).sides = {};
  for (u32 at = 0; at < image.contexts.size() && has_context(view_.feed); ++at)
    view_.timelines[at].latest = image.contexts[at];
  // Books and trades share no rows.
  const std::array<std::function<void()>, 2> jobs{[&] {
                                                    if (counts_orders(view_.feed)) load_orders(view_, image.orders);
                                                    if (!sums_orders_)
                                                      load_levels(view_, image.orders, backend_.threads);
                                                  },
                                                  [&] {
                                                    for (std::size_t part = 0; part < trades.size() && view_.depth != 0;
                                                         ++part)
                                                      load_trades(view_, trades[part]);
                                                  }};
  for_each_in_parallel(jobs.size(), backend_.threads, [&](std::size_t job) { jobs.at(job)(); });
  if (view_.depth != 0) load_rows(view_, image);
}

void Engine::copy_to_gpu(const Engine& loaded) {
  const auto copy = [&]<class T>(T* EngineView::* array, std::size_t count) {
    if (view_.*array != nullptr) bulk::copy(backend_, view_.*array, loaded.view_.*array, count);
  };
  view_.seed = loaded.view_.seed;
  copy(&EngineView::session, 1);
  copy(&EngineView::orders, std::size_t{view_.order_slots} + 1);
  copy(&EngineView::places, std::size_t{view_.order_slots} + 1);
  copy(&EngineView::pool, std::min<u64>(loaded.view_.session->use.pool_levels, view_.pool_levels));
  copy(&EngineView::symbols, kSymbolsMax);
  copy(&EngineView::symbol_names, kSymbolsMax);
  copy(&EngineView::timelines, kTimelines);
  copy(&EngineView::ledger, 1);
  if (!table_ || !loaded.table_) return;
  copy(&EngineView::ladder_floors, std::size_t{2} * kSymbolsMax);
  copy(&EngineView::ledger_entries, log_trades());
  copy(&EngineView::trade_id_buckets, kTradeIdBuckets);
  copy(&EngineView::activity, kSymbolsMax);
  table_->copy_from(*loaded.table_);
}

void Engine::load(const EngineImage& image, std::span<const std::vector<Trade>> trades) {
  park();
  if (backend_.is_gpu()) {
    Engine loader({.threads = backend_.threads}, {.feed = view_.feed,
                                                  .depth = view_.depth,
                                                  .levels_max = view_.pool_levels / EngineConfig::kPoolLevelsEach,
                                                  .order_slots = view_.order_slots,
                                                  .log_trades = log_trades(),
                                                  .ring_slots = 1,
                                                  .ring_bytes = 0});
    loader.load_on_cpu(image, trades);
    copy_to_gpu(loader);
  } else {
    load_on_cpu(image, trades);
  }
  const Progress progress{.versions = 1, .messages = image.head.messages};
  bulk::copy(backend_, view_.progress, &progress, 1);
  Ledger ledger{};
  bulk::copy(backend_, &ledger, view_.ledger, 1);
  rules_ = ledger.rules;
  log_ = ledger.totals;
  table_version_ = progress.version();
  if (streamer_) streamer_->rows().forget(log_.logged);
  note_edition();
  driver_->attach(view_);
}

SessionTotals Engine::loaded_totals() const {
  SessionTotals totals{};
  bulk::copy(backend_, &totals, &view_.session->totals, 1);
  return totals;
}

}  // namespace depthwall

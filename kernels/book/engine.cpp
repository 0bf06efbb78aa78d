#include "kernels/book/engine.hpp"

#include <algorithm>
#include <bit>
#include <random>
#include <utility>

#include "common/base/error.hpp"
#include "common/gpu/resident_kernel.hpp"
#include "common/market/market_text.hpp"
#include "kernels/book/batch.hpp"
#include "kernels/book/cpu/sum_orders.hpp"

namespace depthwall {
namespace {

using namespace book;

constexpr std::size_t kSides = std::size_t{2} * kSymbolsMax;

// A larger batch is quicker for each message, but no pause or cut can come inside it. This many take about a
// millisecond.
u32 batch_for(const Backend& backend, const EngineConfig& config) {
  constexpr u32 kLeast = 65536;  // One packet can hold 65,535.
  static_assert(kStreamMessages <= kLeast && kStreamMessages <= event_log::LiveLog::kBatchMessages);
  if (!backend.is_gpu()) return kLeast;
  u32 multiprocessors = config.gpu.multiprocessors != 0 ? config.gpu.multiprocessors : backend.multiprocessors;
  multiprocessors = config.gpu.share_of(multiprocessors);
  return std::max(config.batch_messages != 0 ? config.batch_messages : std::bit_floor(8192 * multiprocessors), kLeast);
}

// At most half full, with room for the ids that only pass through one batch.
u32 order_slots_for(const EngineConfig& config, u32 batch) {
  if (config.order_slots != 0) return config.order_slots;
  return counts_orders(config.feed) ? 2 * config.orders_max + 2 * std::min(batch, config.orders_max) : 1;
}

template <class T>
void write_table(std::vector<Buffer>& buffers, T* table, const T& value) {
  std::ranges::find(buffers, table, &Buffer::as<T>)->write(&value, sizeof value);
}

template <class T>
std::vector<T> read_table(const std::vector<Buffer>& buffers, const T* table, std::size_t count) {
  std::vector<T> copy(count);
  std::ranges::find(buffers, table, &Buffer::as<T>)->read(copy.data(), count * sizeof(T));
  return copy;
}

std::vector<Level> resting_levels(const Level* pool, const SideIndex& index, Side side) {
  std::vector<Level> levels;
  for (u32 at = index.count; at-- > 0;) {
    Level level = pool[index.offset + at];
    level.price = published_price(side, level);
    level.slot_hints = 0;
    if (level.shares != 0) levels.push_back(level);
  }
  return levels;
}

}  // namespace

Engine::Engine(const Backend& backend, const EngineConfig& config, std::unique_ptr<Driver> driver)
    : backend_(backend),
      ring_(backend, config.ring_slots, config.ring_bytes),
      depth_(config.depth),
      sums_orders_(!config.keeps_levels && !backend.is_gpu() && counts_orders(config.feed)),
      driver_(std::move(driver)) {
  const GpuPause pause;
  if (!driver_)
    driver_ = backend.is_gpu() ? make_gpu_driver(backend, config.gpu)
                               : make_cpu_driver({backend.threads, config.keeps_levels});
  const u32 batch = batch_without_log_ = batch_for(backend, config);
  std::random_device entropy;
  view_ = {
      .feed = config.feed,
      .depth = config.depth,
      .market = static_cast<u8>(config.market),
      .seed = u64{entropy()} << 32 | entropy(),
      .batch_messages = batch,
      .ring_mask = config.ring_slots - 1,
      .order_slots = order_slots_for(config, batch),
      .pool_levels = config.pool_levels(),
      // Enough for one small message a packet. What does not fit is read from the ring.
      .copy_bytes = backend.is_gpu() ? u64{72} * batch : 0,
      .packets = ring_.descriptors(),
  };
  constexpr Placement kPinned = Placement::kPinned;
  view_.cursors = allocate<Cursors>(lasting_, kPinned, 1);
  view_.reports = allocate<BatchReport>(lasting_, kPinned, kResultSlots);
  view_.out_symbols = allocate<Listing>(lasting_, kPinned, config.depth == 0 ? kResultSlots * kSymbolsMax : 0);

  constexpr Placement kDevice = Placement::kDevice;
  view_.session = allocate<Session>(books_, kDevice, 1);
  try {
    view_.orders = allocate<OrderSlot>(books_, kDevice, std::size_t{view_.order_slots} + 1);
    if (config.depth != 0 && has_context(config.feed))
      view_.places = allocate<u64>(books_, kDevice, std::size_t{view_.order_slots} + 1);
    view_.pool = allocate<Level>(lasting_, kDevice, view_.pool_levels);
  } catch (const Failure& failure) {
    throw Failure("{}; lower --max-orders ({}) or --max-levels ({})", failure.what(), config.orders_max,
                  config.levels_max);
  }
  view_.symbols = allocate<Symbol>(books_, kDevice, kSymbolsMax);
  view_.symbol_names = allocate<u64>(per_session_, kDevice, kSymbolsMax);

  if (config.until) {
    view_.until = allocate<Nanos>(lasting_, kDevice, 1);
    lasting_.back().write(&*config.until, sizeof(Nanos));
  }
  view_.progress = allocate<Progress>(lasting_, kDevice, 1);
  view_.copied_descriptors = allocate<PacketDescriptor>(lasting_, kDevice, backend.is_gpu() ? 2 * batch : 0);
  view_.copied_packets = allocate<u8>(lasting_, kDevice, 2 * view_.copy_bytes);
  view_.operations = allocate<Operation>(lasting_, kDevice, batch);
  view_.sequences = allocate<u64>(lasting_, kDevice, batch);
  view_.names = allocate<u64>(lasting_, kDevice, batch);
  view_.ancestry = allocate<u32>(lasting_, kDevice, batch);
  view_.trades = allocate<Trade>(lasting_, kDevice, batch);
  view_.waiting = allocate<WaitingIds>(lasting_, kDevice, WaitingIds::lists_for(batch));
  view_.touched = allocate<u32>(lasting_, kDevice, kSymbolsMax);
  view_.changes = allocate<LevelChange>(lasting_, kDevice, change_slots_for(batch));
  view_.change_lists = allocate<u32>(lasting_, kDevice, kSides * driver_->lanes());
  if (has_context(config.feed)) {
    view_.timelines = allocate<Timeline>(books_, kDevice, kTimelines);
    view_.turned = allocate<u32>(lasting_, kDevice, kTimelines);
    view_.drafts = allocate<Message>(lasting_, kDevice, batch);
    view_.context_change_lists = allocate<u32>(lasting_, kDevice, batch);
    view_.context_changes = allocate<ContextChange>(lasting_, kDevice, batch);
  }
  view_.ledger = allocate<Ledger>(per_session_, kDevice, 1);
  if (config.depth != 0) allocate_table(config);
  if (config.depth != 0 && config.stream_backlog != 0 && driver_->streams() && has_lines(config.feed) && !config.until)
    allocate_stream(config);
  driver_->attach(view_);
  if (config.commits_tables && !backend.is_gpu()) start_new_session();
}

void Engine::allocate_table(const EngineConfig& config) {
  constexpr Placement kDevice = Placement::kDevice;
  constexpr Placement kSparse = Placement::kSparse;
  const u32 batch = view_.batch_messages;
  const u32 log_trades = backend_.is_gpu() ? std::max(config.log_trades, std::bit_ceil(batch)) : config.log_trades;
  view_.table = table_.emplace(backend_, config.depth, log_trades).view();
  view_.ladder_floors = allocate<Millionths>(lasting_, kSparse, kSides);
  view_.used_slots = allocate<u32>(books_, kSparse, backend_.is_gpu() ? 0 : kSides * kDepthMax / 32);
  view_.wide_symbols = allocate<u32>(books_, kDevice, kWideRows);
  view_.cut = allocate<CutWork>(lasting_, kDevice, 1);
  view_.ledger_entries = allocate<LedgerEntry>(lasting_, kSparse, log_trades);
  view_.trade_id_buckets = allocate<u64>(per_session_, kSparse, kTradeIdBuckets);
  view_.activity = allocate<SymbolActivity>(per_session_, kSparse, kSymbolsMax);
  view_.active = allocate<u32>(lasting_, kDevice, kSymbolsMax);
  view_.trade_lists = allocate<u32>(lasting_, kDevice, std::size_t{kSymbolsMax} * driver_->lanes());
  view_.trade_links = allocate<u32>(lasting_, kDevice, batch);
  view_.breaks = allocate<u32>(lasting_, kDevice, batch);
  view_.notices = allocate<Imbalance>(lasting_, kSparse, batch);
}

void Engine::allocate_stream(const EngineConfig& config) {
  constexpr Placement kPinned = Placement::kPinned;
  view_.stream = {{allocate<Slot>(lasting_, kPinned, kStreamRing)},
                  {allocate<Mailbox<Ack>>(lasting_, kPinned, kStreamRing)},
                  {allocate<Mailbox<Delta>>(lasting_, kPinned, kStreamRing)},
                  {allocate<Mailbox<Delta>>(lasting_, kPinned, kStreamRing)},
                  allocate<Mailbox<BookTask>>(lasting_, Placement::kSparse, kStreamRing * kBookOwnersMax),
                  allocate<Mailbox<TradeTask>>(lasting_, Placement::kSparse, kStreamRing * kTradeOwnersMax)};
  streamer_ = std::make_unique<Streamer>(view_, ring_, config.stream_backlog);
}

void Engine::note_edition() { edition_ = {table_version_, streamer_ ? streamer_->rows().changes() : 0}; }

void Engine::offer(RingPosition head) {
  if (std::bit_cast<u64>(head) == std::bit_cast<u64>(offered_)) return;
  offered_ = head;
  handoff::release(view_.cursors->head, std::bit_cast<u64>(head));
}

// Opens a stream, offers a batch, or waits for the kernel to finish what it has so that a stream can follow.
void Engine::hand_over_packets() {
  if (streamer_ && !needs_batch_ && view_.depth != 0 && streamer_->is_backlog_short()) {
    const bool has_kernels_cut = cut_ && cut_->is_kernels;
    if (has_batch_in_flight() || (has_kernels_cut && is_cut_due())) return;
    if (!has_kernels_cut && (!cut_ || can_cut_on_host())) {
      offer({ring_.tail(), ring_.packet(ring_.tail()).ordinal});  // Or the head would fall ever further behind.
      if (streamer_->open()) return;
    }
  }
  needs_batch_ = false;
  give_cut_to_kernel();
  offer(ring_.head());
}

void Engine::release_report() {
  handoff::release(view_.cursors->results_taken, ++taken_);
  driver_->note_progress();
}

BatchResult Engine::result_of(const BatchReport& report, std::span<const Listing> symbols) {
  polled_ = &report;
  log_ = report.log;
  note_edition();
  return {report, symbols, ring_.received_at(report.first_packet), is_streaming()};
}

std::optional<BatchResult> Engine::poll_stream() {
  streamer_->feed();
  const bool has_ended = has_report();  // Asked first, since all that the stream sent came before its report.
  if (const BatchReport* report = streamer_->take()) return result_of(*report);
  if (!has_ended) return {};
  const BatchReport& whole = view_.reports[taken_ % kResultSlots];
  table_version_ = whole.version;
  const BatchReport* rest = streamer_->close(whole);
  if (rest == nullptr) {
    after_stream_ = {whole.version, edition_.changes};
    release_report();
    return {};
  }
  streamer_->follow(*rest);
  return result_of(*rest);
}

std::optional<BatchResult> Engine::poll() {
  if (is_streaming()) {
    if (std::optional<BatchResult> result = poll_stream()) return result;
  }
  if (ring_.is_drained()) return {};
  if (!is_streaming()) hand_over_packets();
  if (!has_report()) driver_->advance();
  if (is_streaming() || !has_report() || has_finished_cut()) return {};
  const std::size_t slot = taken_ % kResultSlots;
  const BatchReport& report = view_.reports[slot];
  table_version_ = report.version;
  if (streamer_) streamer_->follow(report);
  return result_of(report, {view_.out_symbols + (report.symbols == 0 ? 0 : slot * kSymbolsMax), report.symbols});
}

void Engine::release() {
  ring_.reclaim(polled_->first_packet + polled_->packets);
  is_streaming() ? driver_->note_progress() : release_report();
}

// A stream's results can be taken later, but the next batch is an ordinary one, whose report has what was changed here.
void Engine::park() {
  driver_->park();
  needs_batch_ = true;
  if (!is_streaming()) return;
  if (!has_report()) return streamer_->cancel();
  streamer_->end();
  if (ring_.is_drained()) poll_stream();
}

void Engine::follow(const TradeRules& rules) {
  if (view_.depth == 0 || rules == rules_) return;
  park();
  Ledger ledger = read_table(per_session_, view_.ledger, 1)[0];
  if (rules_.session_start == 0 && rules.session_start != 0) {
    ledger.undated = ledger.totals.logged;
    if (ledger.forgotten_until != 0) ledger.forgotten_until = rules.session_start + 1;
  }
  ledger.rules = rules_ = rules;
  write_table(per_session_, view_.ledger, ledger);
}

std::vector<FullBook> Engine::books() {
  park();
  const u64 pool_used = read_table(books_, view_.session, 1)[0].use.pool_levels;
  std::vector<Level> pool_copy;
  std::vector<Symbol> symbols_copy;
  if (backend_.is_gpu()) {
    pool_copy = read_table(lasting_, view_.pool, std::min<u64>(pool_used, view_.pool_levels));
    symbols_copy = read_table(books_, view_.symbols, kSymbolsMax);
  }
  const Level* pool = backend_.is_gpu() ? pool_copy.data() : view_.pool;
  const Symbol* symbols = backend_.is_gpu() ? symbols_copy.data() : view_.symbols;
  const std::vector<u64> keys = read_table(per_session_, view_.symbol_names, kSymbolsMax);
  std::vector<std::vector<Level>> sums;
  if (sums_orders_) sums = sum_orders(view_, backend_.threads);
  const auto levels_of = [&](u32 number, Side side) {
    return sums_orders_ ? std::move(sums[book_side(number, side)])
                        : resting_levels(pool, symbols[number].sides[side], side);
  };
  std::vector<FullBook> books;
  for (u32 number = 0; number < kSymbolsMax; ++number) {
    const Symbol& symbol = symbols[number];
    if (!symbol.announced) continue;
    books.push_back({static_cast<u16>(number),
                     text_of(name_in(view_.feed, symbol.name)),
                     symbol.not_trading || symbol.halted_operationally,
                     symbol.suspect != 0,
                     symbol.mid_event,
                     {levels_of(number, kBid), levels_of(number, kAsk)},
                     static_cast<u8>(std::max(symbol.channel(), 1U) - 1),
                     !symbol.has_status,
                     keys[number] == 0 ? number : static_cast<u32>(keys[number])});
  }
  return books;
}

// A cut that has been ordered is dropped.
void Engine::clear_books() {
  park();
  for (Buffer& buffer : books_) buffer.zero();
  if (!table_ || view_.depth == 0) return;
  TableMemory& table = *table_;
  drop_cut();
  table.clear(column_bit(kQuotes) | column_bit(kLevels) | column_bit(kWideLevels));
  std::vector<Listing> listings(kSymbolsMax);
  table.buffer_of(kListings).read(listings.data(), kSymbolsMax * sizeof(Listing));
  const auto end = std::ranges::find_if(listings.rbegin(), listings.rend(), [](const Listing& listing) {
    return listing.name[0] != 0 || listing.own_state() != State::kLive || listing.wide_row != 0;
  });
  listings.erase(end.base(), listings.end());
  for (Listing& listing : listings) listing.halted = listing.incomplete = listing.lacks_status = listing.wide_row = 0;
  table.buffer_of(kListings).write(listings.data(), listings.size() * sizeof(Listing));
}

void Engine::start_new_session() {
  park();
  if (table_ && view_.depth != 0) table_->clear(kAllColumns);
  clear_books();
  for (Buffer& buffer : per_session_) {
    if (view_.depth == depth_ || buffer.as<Ledger>() != view_.ledger) buffer.zero();
  }
  rules_ = {};
  log_ = {};
  if (streamer_) streamer_->rows().forget(0);
  note_edition();
}

void Engine::freeze_table(bool is_frozen) {
  if (view_.depth == (is_frozen ? 0 : depth_)) return;
  park();
  view_.depth = is_frozen ? 0 : depth_;
  if (is_frozen) view_.out_symbols = allocate<Listing>(lasting_, Placement::kPinned, kResultSlots * kSymbolsMax);
  driver_->attach(view_);
}

void Engine::pass_over_after(Nanos until) {
  park();
  std::ranges::find(lasting_, view_.until, &Buffer::as<Nanos>)->write(&until, sizeof until);
}

void Engine::continue_after(u64 sequence) {
  park();
  Session session = read_table(books_, view_.session, 1)[0];
  session.totals.sequence = sequence;
  write_table(books_, view_.session, session);
}

}  // namespace depthwall

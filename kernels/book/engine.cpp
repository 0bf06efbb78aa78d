#include "kernels/book/engine.hpp"

#include <algorithm>
#include <bit>
#include <random>

#include "common/base/error.hpp"
#include "common/gpu/resident_kernel.hpp"
#include "common/market/market_text.hpp"
#include "kernels/book/batch.hpp"

namespace depthwall {
namespace {

using namespace book;

constexpr std::size_t kSides = std::size_t{2} * kSymbolsMax;
constexpr std::size_t kLinkBytes = std::size_t{128} << 20;  // For deltas that are on their way to subscribers.

// Enough for one batch to empty the books of any real venue.
u32 deltas_for_clears(const EngineConfig& config) {
  constexpr u32 kBooksAtOnce = 16384;
  return has_context(config.feed) ? std::min(2 * config.depth * kBooksAtOnce, config.levels_max) : 0;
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
    level.price = signed_for(side, level.price);
    if (level.shares != 0) levels.push_back(level);
  }
  return levels;
}

}  // namespace

template <class T>
T* Engine::allocate(std::vector<Buffer>& owner, Placement placement, std::size_t count) {
  return owner.emplace_back(Buffer::of<T>(backend_, placement, count)).template as<T>();
}

Engine::Engine(const Backend& backend, const EngineConfig& config, std::unique_ptr<Driver> driver)
    : backend_(backend), ring_(backend, config.ring_slots, config.ring_bytes), driver_(std::move(driver)) {
  const GpuPause pause;
  if (!driver_) driver_ = backend.is_gpu() ? make_gpu_driver(backend, config.gpu) : make_cpu_driver();
  const u32 batch = backend.is_gpu() ? std::max(config.batch_messages, 65536U) : 65536;
  std::random_device entropy;
  view_ = {
      .feed = config.feed,
      .depth = config.depth,
      .market = static_cast<u8>(config.market),
      .seed = u64{entropy()} << 32 | entropy(),
      .batch_messages = batch,
      .ring_mask = config.ring_slots - 1,
      // At most half full, with room for the ids that only pass through one batch.
      .order_slots = counts_orders(config.feed) ? 2 * config.orders_max + 2 * std::min(batch, config.orders_max) : 1,
      .pool_levels = config.pool_levels(),
      // A message changes two levels, and each can push another off the ladder. The rest is for held-back events.
      .deltas_max = config.depth == 0 ? 0 : 4 * batch + 65536 + deltas_for_clears(config),
      // Enough for one small message a packet. What does not fit is read from the ring.
      .copy_bytes = backend.is_gpu() ? u64{72} * batch : 0,
      .packets = ring_.descriptors(),
  };
  constexpr Placement kPinned = Placement::kPinned;
  view_.cursors = allocate<Cursors>(lasting_, kPinned, 1);
  view_.reports = allocate<BatchReport>(lasting_, kPinned, kResultSlots);
  view_.out_deltas = allocate<LevelDelta>(lasting_, kPinned, std::size_t{kResultSlots} * view_.deltas_max);
  const std::size_t results = config.depth == 0 ? 0 : std::size_t{kResultSlots} * batch;
  view_.out_trades = allocate<Trade>(lasting_, kPinned, results);
  view_.out_notices = allocate<Notice>(lasting_, kPinned, results);
  view_.out_symbols = allocate<SymbolUpdate>(lasting_, kPinned, std::size_t{kResultSlots} * kSymbolsMax);

  constexpr Placement kDevice = Placement::kDevice;
  view_.session = allocate<Session>(per_session_, kDevice, 1);
  try {
    view_.orders = allocate<OrderSlot>(per_session_, kDevice, std::size_t{view_.order_slots} + 1);
    view_.pool = allocate<Level>(lasting_, kDevice, view_.pool_levels);
  } catch (const Failure& failure) {
    throw Failure("{}; lower --max-orders ({}) or --max-levels ({})", failure.what(), config.orders_max,
                  config.levels_max);
  }
  view_.symbols = allocate<Symbol>(per_session_, kDevice, kSymbolsMax);
  view_.symbol_names = allocate<u64>(per_session_, kDevice, kSymbolsMax);

  if (config.until) {
    view_.until = allocate<Nanos>(lasting_, kDevice, 1);
    lasting_.back().write(&*config.until, sizeof(Nanos));
  }
  view_.progress = allocate<Progress>(lasting_, kDevice, 1);
  view_.ladders = allocate<Level>(lasting_, kDevice, kSides * config.depth);
  view_.copied_descriptors = allocate<PacketDescriptor>(lasting_, kDevice, backend.is_gpu() ? 2 * batch : 0);
  view_.copied_packets = allocate<u8>(lasting_, kDevice, 2 * view_.copy_bytes);
  view_.operations = allocate<Operation>(lasting_, kDevice, batch);
  view_.sequences = allocate<u64>(lasting_, kDevice, batch);
  view_.names = allocate<u64>(lasting_, kDevice, batch);
  view_.ancestry = allocate<u32>(lasting_, kDevice, batch);
  view_.trades = allocate<Trade>(lasting_, kDevice, batch);
  view_.notices = allocate<Notice>(lasting_, kDevice, batch);
  view_.waiting = allocate<WaitingIds>(lasting_, kDevice, WaitingIds::lists_for(batch));
  view_.touched = allocate<u32>(lasting_, kDevice, kSymbolsMax);
  view_.changes = allocate<LevelChange>(lasting_, kDevice, change_slots_for(batch));
  view_.change_lists = allocate<u32>(lasting_, kDevice, kSides * driver_->lanes());
  if (has_context(config.feed)) {
    view_.timelines = allocate<Timeline>(per_session_, kDevice, kTimelines);
    view_.turned = allocate<u32>(lasting_, kDevice, kTimelines);
    view_.drafts = allocate<Message>(lasting_, kDevice, batch);
    view_.context_change_lists = allocate<u32>(lasting_, kDevice, batch);
    view_.context_changes = allocate<ContextChange>(lasting_, kDevice, batch);
  }
  if (config.deltas_on_gpu && backend.is_gpu() && is_resident(config.gpu.loop)) {
    view_.has_link_blocks = true;
    link_pool_ =
        std::make_shared<BlockPool>(backend, sizeof(LevelDelta) * kResultSlots * view_.deltas_max + kLinkBytes);
    for (std::size_t slot = 0; slot < kResultSlots; ++slot) renew_link_block(slot);
  }
  driver_->attach(view_);
  if (config.commits_tables && !backend.is_gpu()) start_new_session();
}

void Engine::renew_link_block(std::size_t slot) {
  link_blocks_[slot] = {};
  link_blocks_[slot] = link_pool_->take(view_.deltas_max * sizeof(LevelDelta));
  view_.cursors->link_blocks[slot] = reinterpret_cast<u64>(link_blocks_[slot].data.get());
}

std::optional<BatchResult> Engine::poll() {
  if (ring_.is_drained()) return {};
  Cursors& cursors = *view_.cursors;
  if (const auto head = std::bit_cast<u64>(ring_.head()); head != offered_) {
    offered_ = head;
    handoff::release(cursors.head, head);
  }
  if (handoff::acquire(cursors.results_ready) == taken_) {
    driver_->advance();
    if (handoff::acquire(cursors.results_ready) == taken_) return {};
  }
  const std::size_t slot = taken_ % kResultSlots;
  const BatchReport& report = view_.reports[slot];
  const bool hands_over = link_blocks_[slot] && report.deltas >= kGpuDeltasLeast;
  if (hands_over) link_pool_->shorten(link_blocks_[slot], report.deltas * sizeof(LevelDelta));
  return BatchResult{report,
                     {view_.out_symbols + slot * kSymbolsMax, report.symbols},
                     {view_.out_deltas + slot * view_.deltas_max, report.deltas},
                     {view_.out_trades + slot * view_.batch_messages, report.trades},
                     ring_.received_at(report.first_packet),
                     {view_.out_notices + slot * view_.batch_messages, report.notices},
                     hands_over ? link_blocks_[slot] : Block{}};
}

void Engine::release() {
  const std::size_t slot = taken_ % kResultSlots;
  const BatchReport& report = view_.reports[slot];
  if (link_pool_ && (!link_blocks_[slot] || report.deltas >= kGpuDeltasLeast)) renew_link_block(slot);
  ring_.reclaim(report.first_packet + report.packets);
  handoff::release(view_.cursors->results_taken, ++taken_);
  driver_->note_progress();
}

std::vector<FullBook> Engine::books() {
  driver_->park();
  const u64 pool_used = read_table(per_session_, view_.session, 1)[0].use.pool_levels;
  std::vector<Level> pool_copy;
  std::vector<Symbol> symbols_copy;
  if (backend_.is_gpu()) {
    pool_copy = read_table(lasting_, view_.pool, std::min<u64>(pool_used, view_.pool_levels));
    symbols_copy = read_table(per_session_, view_.symbols, kSymbolsMax);
  }
  const Level* pool = backend_.is_gpu() ? pool_copy.data() : view_.pool;
  const Symbol* symbols = backend_.is_gpu() ? symbols_copy.data() : view_.symbols;
  const std::vector<u64> keys = read_table(per_session_, view_.symbol_names, kSymbolsMax);
  std::vector<FullBook> books;
  for (u32 number = 0; number < kSymbolsMax; ++number) {
    const Symbol& symbol = symbols[number];
    if (!symbol.announced) continue;
    books.push_back({static_cast<u16>(number),
                     text_of(name_in(view_.feed, symbol.name)),
                     symbol.not_trading || symbol.halted_operationally,
                     symbol.suspect != 0,
                     symbol.mid_event,
                     {resting_levels(pool, symbol.sides[kBid], kBid), resting_levels(pool, symbol.sides[kAsk], kAsk)},
                     static_cast<u8>(std::max(symbol.channel(), 1U) - 1),
                     !symbol.has_status,
                     keys[number] == 0 ? number : static_cast<u32>(keys[number])});
  }
  return books;
}

void Engine::start_new_session() {
  driver_->park();
  for (Buffer& buffer : per_session_) buffer.zero();
}

void Engine::pass_over_after(Nanos until) {
  driver_->park();
  std::ranges::find(lasting_, view_.until, &Buffer::as<Nanos>)->write(&until, sizeof until);
}

void Engine::continue_after(u64 sequence) {
  driver_->park();
  Session session = read_table(per_session_, view_.session, 1)[0];
  session.totals.sequence = sequence;
  std::ranges::find(per_session_, view_.session, &Buffer::as<Session>)->write(&session, sizeof session);
}

}  // namespace depthwall

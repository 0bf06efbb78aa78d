// One venue's book engine: packets go into its ring, and batches of deltas, trades, notices and status come out.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "common/gpu/block_pool.hpp"
#include "kernels/book/driver.hpp"

namespace depthwall {

struct EngineConfig {
  static constexpr u32 kOrdersLimit = 1'000'000'000;
  static constexpr u32 kLevelsLimit = 500'000'000;

  Feed feed = kDefaultFeed;
  u32 depth = kDepthDefault;   // Zero keeps books without publishing ladders, trades or notices.
  std::optional<Nanos> until;  // Messages stamped later are passed over. If set, pass_over_after() can move it.
  char market = 'Q';           // Whose operational halts count, of the three that an ITCH feed tells of.
  u32 orders_max = 8'000'000;  // Half again Nasdaq's 2025 peak. Beyond these two, books may be marked incomplete.
  u32 levels_max = 2'000'000;
  u32 batch_messages = 65536;  // No less, because one packet can hold 65,535.
  u32 ring_slots = 1U << 17;
  std::size_t ring_bytes = std::size_t{64} << 20;
  book::GpuSettings gpu;
  bool commits_tables = false;  // On the CPU, takes their pages now, where the first orders would wait for each.
  bool deltas_on_gpu = false;   // A resident kernel also writes them to GPU memory, for the link.

  // Doubling at three quarters full, with the outgrown blocks left behind, takes under six times the levels.
  [[nodiscard]] u32 pool_levels() const { return 6 * levels_max; }
};

// Valid until release(). Trades and notices are in no order, and trades include void ones with zero shares.
struct BatchResult {
  const BatchReport& report;
  std::span<const SymbolUpdate> symbols;
  std::span<const LevelDelta> deltas;
  std::span<const Trade> trades;
  Nanos received_unix;  // Of the batch's oldest packet.
  std::span<const Notice> notices;
  Block deltas_on_gpu;  // May be kept. Empty for few deltas, or while the link holds all the room.
};

struct FullBook {
  u16 symbol;
  std::string name;
  bool halted;
  bool incomplete;
  bool mid_event;
  std::array<std::vector<Level>, 2> sides;  // Best first.
  u8 channel;
  bool lacks_status;
  u32 feed_number;  // Its locate or index, by which the feed knows it.
};

// One thread uses it.
class Engine {
 public:
  // Without a driver, the backend's own is used.
  Engine(const Backend& backend, const EngineConfig& config, std::unique_ptr<book::Driver> driver = nullptr);

  RxRing& ring() { return ring_; }

  // Offers the ring's packets to the backend, and returns the oldest finished batch if there is one.
  std::optional<BatchResult> poll();
  void release();

  // Waits for the backend to stop. It starts again when packets are next polled for.
  void park() { driver_->park(); }

  // Every level of every symbol seen. The ring must be drained for these three.
  std::vector<FullBook> books();
  void start_new_session();

  // For packets that it has not been offered yet, which must be those that could tell the difference.
  void pass_over_after(Nanos until);

  // What it was given so far, a snapshot, stands for every message up to this one.
  void continue_after(u64 sequence);

 private:
  template <class T>
  T* allocate(std::vector<Buffer>& owner, Placement placement, std::size_t count);
  void renew_link_block(std::size_t slot);

  Backend backend_;
  RxRing ring_;
  std::vector<Buffer> lasting_;
  std::vector<Buffer> per_session_;
  book::EngineView view_{};
  std::shared_ptr<BlockPool> link_pool_;
  std::array<Block, book::kResultSlots> link_blocks_;
  u64 offered_ = 0;
  u32 taken_ = 0;
  std::unique_ptr<book::Driver> driver_;  // Last, so that the kernel stops before its memory goes.
};

}  // namespace depthwall

// One venue's book engine: packets go into its ring, and frames are cut from the table that it keeps.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "common/market/table_memory.hpp"
#include "common/market/table_source.hpp"
#include "kernels/book/driver.hpp"
#include "kernels/book/stream/streamer.hpp"
#include "kernels/log/batch_log.hpp"

namespace depthwall {

struct EngineImage;

struct EngineConfig {
  // Doubling at three quarters full, with the outgrown blocks left behind, takes under this many times the levels.
  static constexpr u32 kPoolLevelsEach = 6;
  static constexpr u32 kOrdersLimit = 1'000'000'000;
  static constexpr u32 kLevelsLimit = 500'000'000;

  Feed feed = kDefaultFeed;
  u32 depth = kDepthDefault;   // Zero keeps books but no table.
  std::optional<Nanos> until;  // Messages stamped later are passed over. If set, pass_over_after() can move it.
  char market = 'Q';           // Whose operational halts count, of the three that an ITCH feed tells of.
  u32 orders_max = 8'000'000;  // Half again Nasdaq's 2025 peak. Beyond these two, books may be marked incomplete.
  u32 levels_max = 2'000'000;
  u32 order_slots = 0;        // Zero suits the most orders and the batch.
  u32 batch_messages = 0;     // The most that a backlog makes on a GPU. Zero suits its multiprocessors.
  u32 stream_backlog = 1024;  // A GPU streams while no more messages wait than this. Zero always batches.
  u32 log_trades = 1U << 20;  // A power of two. A break can find any of them.
  u32 ring_slots = 1U << 17;
  std::size_t ring_bytes = std::size_t{64} << 20;
  book::GpuSettings gpu;
  bool commits_tables = false;  // On the CPU, takes their pages now, where the first orders would wait for each.
  bool keeps_levels =
      true;  // Else the CPU sums them from the orders when books() is called. A table then has no ladders.

  // Lines cannot wait. Cores may fall far behind a burst, so the ring holds a whole one of 25 ms at 20 M packets/s.
  void prepare_for_lines() {
    commits_tables = true;
    ring_slots = 1U << 19;
  }

  [[nodiscard]] u32 pool_levels() const { return kPoolLevelsEach * levels_max; }
};

// Valid until release().
struct BatchResult {
  const BatchReport& report;
  std::span<const Listing> symbols;  // Only from an engine without a table.
  Nanos received_unix;               // Of the batch's oldest packet.
  bool is_streamed;                  // It came back ahead of the rest of its stream.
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

// What the log's events have said of a symbol, for a reader who begins in mid-session.
struct SymbolState {
  u16 symbol;
  Name name;
  bool not_trading;
  bool halted_operationally;
  bool incomplete;
  bool mid_event;
};

// Of those that have been announced.
std::vector<SymbolState> states_of(Feed feed, std::span<const book::Symbol> symbols);

// One thread uses it.
class Engine {
 public:
  // Without a driver, the backend's own is used.
  Engine(const Backend& backend, const EngineConfig& config, std::unique_ptr<book::Driver> driver = nullptr);

  RxRing& ring() { return ring_; }

  // Offers the ring's packets to the backend, and returns the oldest finished batch if there is one. While it streams,
  // that is whichever packets have come back.
  std::optional<BatchResult> poll();
  void release();

  // These four are as a TableSource's. No batch that came after a cut is returned until the cut has been taken.
  void start_cut(const CutRequest& request);
  void hurry_cut();
  std::optional<std::span<const CutResult>> take_cut();
  [[nodiscard]] bool is_cut_due() const { return cut_ && (!cut_->waits_for_change || cut_->ordered_at != edition_); }

  // As of the last batch or cut that was taken.
  [[nodiscard]] Edition edition() const { return edition_; }
  [[nodiscard]] const LogTotals& log() const { return log_; }
  [[nodiscard]] u32 log_trades() const { return view_.table.log_mask + 1; }

  // For packets that it has not been offered yet.
  void follow(const book::TradeRules& rules);

  // Waits for the backend to stop. It starts again when packets are next polled for.
  void park();

  // Every level of every symbol seen. The ring must be drained for these four.
  std::vector<FullBook> books();
  void start_new_session();
  // For a snapshot: the table keeps its symbols' names, totals, bars and notices, and the log goes on.
  void clear_books();

  // While it is frozen, cuts find the table and its log as they were, whatever is played or cleared.
  void freeze_table(bool is_frozen);

  // For packets that it has not been offered yet, which must be those that could tell the difference.
  void pass_over_after(Nanos until);

  // What it was given so far, a snapshot, stands for every message up to this one.
  void continue_after(u64 sequence);

  // These two make checkpoints, on the CPU and with a table. The second is for the batch that poll() gave.
  EngineImage image();
  void append_trades(std::vector<Trade>& trades) const;

  // For a new engine. Its table's volume and bars are those of `trades`, which come in stretches.
  void load(const EngineImage& image, std::span<const std::vector<Trade>> trades);
  [[nodiscard]] SessionTotals loaded_totals() const;

  // The rest are for the live log, and need a table. Each stops the backend, and is in effect or true from when it has
  // finished the packets before finished_until(), some of which may not have been taken yet.
  std::vector<SymbolState> start_log(const event_log::LogConfig& config);
  void stop_log();
  // Appends the orders in one stretch of the order table, so that the feed never waits long. Returns where the next
  // begins, or zero after the last.
  u32 list_orders(u32 from, std::vector<event_log::RestingOrder>& orders);

  [[nodiscard]] u32 finished_until() const { return finished_until_; }

  // Of the batch that poll() gave.
  void read_log(event_log::BatchLog& log) const;

 private:
  struct Cut {
    Edition ordered_at;
    bool waits_for_change;
    bool is_kernels = false;
  };

  template <class T>
  T* allocate(std::vector<Buffer>& owner, Placement placement, std::size_t count) {
    return owner.emplace_back(Buffer::of<T>(backend_, placement, count)).template as<T>();
  }
  void allocate_table(const EngineConfig& config);
  void allocate_stream(const EngineConfig& config);
  [[nodiscard]] bool is_streaming() const { return streamer_ && streamer_->is_open(); }
  [[nodiscard]] bool has_report() const { return handoff::acquire(view_.cursors->results_ready) != taken_; }
  [[nodiscard]] bool has_batch_in_flight() const {
    return static_cast<std::int32_t>(offered_.packets - ring_.tail()) > 0;
  }
  void offer(RingPosition head);
  void hand_over_packets();
  std::optional<BatchResult> poll_stream();
  BatchResult result_of(const BatchReport& report, std::span<const Listing> symbols = {});
  void release_report();
  void note_edition();

  // In engine_cuts.cpp.
  [[nodiscard]] bool can_cut_on_host() const;
  [[nodiscard]] bool has_finished_cut() const;
  void give_cut_to_kernel();
  void allow_for_streams();
  void call_cut();
  void count_kernels_cut();
  void drop_cut();

  // In engine_checkpoints.cpp.
  void load_on_cpu(const EngineImage& image, std::span<const std::vector<Trade>> trades);
  void copy_to_gpu(const Engine& loaded);

  // In engine_log.cpp.
  void hold_still();
  void change_log(const event_log::LiveLog& log);

  Backend backend_;
  RxRing ring_;
  std::vector<Buffer> lasting_;
  std::vector<Buffer> per_session_;
  std::vector<Buffer> books_;  // A snapshot empties these too.
  std::optional<TableMemory> table_;
  u32 depth_;
  bool sums_orders_;
  book::EngineView view_{};
  std::unique_ptr<book::Streamer> streamer_;  // Null where it never streams.
  bool needs_batch_ = true;
  RingPosition offered_{};  // For batches.
  u32 taken_ = 0;
  const BatchReport* polled_ = nullptr;
  u32 table_version_ = kFirstVersion;  // Ahead of the edition's after a stream that was taken as it went.
  Edition edition_{kFirstVersion};
  Edition after_stream_{};  // The last that was taken as it went, with the version that it left.
  u32 changes_at_kernels_cut_ = 0;
  std::optional<Cut> cut_;
  book::CutOrder order_{};
  std::vector<HostJob> host_jobs_;
  std::array<CutResult, kCutJobsMax> host_results_{};
  u32 cuts_taken_ = 0;  // Of the kernel's.
  LogTotals log_{};
  book::TradeRules rules_{};
  u32 batch_without_log_ = 0;
  u32 finished_until_ = 0;
  std::vector<Buffer> log_memory_;
  bulk::Column<event_log::RestingOrder> listed_;
  bulk::Column<u32> listed_count_;
  std::unique_ptr<book::Driver> driver_;  // Last, so that the kernel stops before its memory goes.
};

}  // namespace depthwall

// A venue's published state on the host: what snapshots are cut from, and what frames are applied to.
#pragma once

#include <map>
#include <memory>
#include <optional>

#include "common/market/frame.hpp"
#include "common/market/ladder_queue.hpp"

namespace depthwall {

// An auction's cross leaves no imbalance.
inline void end_auction(std::optional<Notice>& imbalance, const Trade& cross) {
  if (imbalance && imbalance->sequence < cross.sequence) imbalance->imbalance = 0;
}

struct SymbolImage {
  SymbolImage(u16 symbol, LadderQueue& ladders) : number(symbol), ladders_(&ladders) {}

  u16 number;
  std::string name;
  bool halted = false;
  bool is_test = false;
  bool incomplete = false;  // These three are as in a SymbolUpdate.
  u8 channel = 0;
  State channel_state = State::kLive;
  u64 volume = 0;
  Turnover turnover = 0;
  std::unique_ptr<BarSeries> bars;  // Null until the first trade.
  Price prior_close = 0;            // Zero when the feed has not said.
  std::optional<Notice> imbalance;

  [[nodiscard]] SymbolUpdate marks() const {
    return {{},      number,        static_cast<u8>(halted), static_cast<u8>(incomplete),
            channel, channel_state, static_cast<u8>(is_test)};
  }

  // Live, unless something marks this book apart from its venue's others.
  [[nodiscard]] State own_state() const { return marks().own_state(); }

  // Best first. Valid until the venue next applies records.
  [[nodiscard]] std::span<const Level> ladder(Side side) const { return ladders_->settled().pair(number).ladder(side); }

 private:
  friend class VenueImage;

  LadderQueue* ladders_;
};

class VenueImage {
 public:
  explicit VenueImage(const VenueInfo& first) : info(first) {}

  // False when a ladder overflows, which no valid stream causes.
  bool apply(const FrameRecords& records);
  void clear();

  // Keeps the symbols' names, bars and notices.
  void clear_books();

  // For trades that came before the feed told the time.
  void move_bars_to(Nanos time);

  // The same as apply(), but many deltas are left to ladders(). Reading a ladder, the checksum or a snapshot waits for
  // them.
  void apply_soon(const FrameRecords& records);
  [[nodiscard]] LadderQueue& ladders() const { return *ladders_; }

  [[nodiscard]] Bytes snapshot(FrameHeader header) const;
  [[nodiscard]] std::vector<LevelDelta> levels() const;
  [[nodiscard]] u64 checksum() const { return ladders_->settled().checksum(); }
  [[nodiscard]] std::string name() const;

  // Null before the symbol's first trade.
  [[nodiscard]] const BarSeries* find_bars(u16 number) const;

  // Named symbols in byte order. A damaged directory can give two symbols one name.
  [[nodiscard]] const std::multimap<std::string, const SymbolImage*>& by_name() const { return by_name_; }
  [[nodiscard]] u32 incomplete_symbols() const {
    return info.state == State::kIncomplete ? static_cast<u32>(by_name_.size()) : incomplete_symbols_;
  }

  // The worse of the symbol's own state and the venue's.
  [[nodiscard]] State state_of(const SymbolImage& symbol) const;

  VenueInfo info;
  u64 session = 0;  // This and the next two are as in the header of a frame sent from here.
  u16 restarts = 0;
  u16 hops = 0;
  std::string source;       // The address that it comes from, if it is not of this process.
  bool is_gpu_fed = false;  // Its link delivers into GPU memory.
  Block snapshot_on_gpu;    // The levels of the snapshot that a listener is being told of, if they lie there.

 private:
  SymbolImage& symbol(u16 number);
  void update(const SymbolUpdate& update);
  void apply_group(std::span<const Trade> trades);
  void apply_group(std::span<const Notice> notices);
  void restate(const SymbolBar& entry);
  BarSeries& bars_of(u16 number);

  std::unique_ptr<LadderQueue> ladders_ = std::make_unique<LadderQueue>();
  std::vector<std::unique_ptr<SymbolImage>> symbols_;
  std::multimap<std::string, const SymbolImage*> by_name_;
  u32 incomplete_symbols_ = 0;
};

}  // namespace depthwall

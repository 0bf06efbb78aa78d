// A venue's published state on the host: what snapshots are cut from, and what frames are applied to.
#pragma once

#include <map>
#include <memory>
#include <optional>

#include "common/link/frame.hpp"

namespace depthwall {

struct SymbolImage {
  u16 number = 0;
  std::string name;
  bool halted = false;
  bool incomplete = false;
  u64 volume = 0;
  Price prior_close = 0;  // Zero when the feed has not said.
  std::optional<Notice> imbalance;
  std::array<u32, 2> counts{};
  std::array<std::vector<Level>, 2> storage;
  std::unique_ptr<BarSeries> bars;  // Null until the first trade.

  [[nodiscard]] std::span<const Level> ladder(Side side) const { return {storage[side].data(), counts[side]}; }
};

class VenueImage {
 public:
  explicit VenueImage(const VenueInfo& first) : info(first) {}

  // False when a ladder overflows, which no valid stream causes.
  bool apply(const FrameRecords& records);
  void clear();

  [[nodiscard]] Bytes snapshot(FrameHeader header, u16 version = kLinkVersion) const;
  [[nodiscard]] u64 checksum() const { return checksum_; }
  [[nodiscard]] std::string name() const;

  // Named symbols in byte order. A damaged directory can give two symbols one name.
  [[nodiscard]] const std::multimap<std::string, const SymbolImage*>& by_name() const { return by_name_; }
  [[nodiscard]] u32 incomplete_symbols() const { return incomplete_symbols_; }

  // The worse of the symbol's own state and the venue's.
  [[nodiscard]] State state_of(const SymbolImage& symbol) const;

  VenueInfo info;

 private:
  SymbolImage& symbol(u16 number);
  void update(const SymbolUpdate& update);
  bool update(const LevelDelta& delta);
  BarSeries& bars_of(u16 number);

  std::vector<std::unique_ptr<SymbolImage>> symbols_;
  std::multimap<std::string, const SymbolImage*> by_name_;
  u64 checksum_ = 0;
  u32 incomplete_symbols_ = 0;
};

}  // namespace depthwall

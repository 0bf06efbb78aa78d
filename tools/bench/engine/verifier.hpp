// Checks a benchmark's output against the reference book. The simulator's orders never leave their symbol, so each
// symbol has a reference of its own, and they run side by side.
#pragma once

#include "common/market/venue_image.hpp"
#include "kernels/book/engine.hpp"
#include "tools/reference/reference_book.hpp"

namespace depthwall::bench {

class Verifier {
 public:
  // With `lists_symbols`, the feed names each symbol before its first order or status, so each must have a book.
  Verifier(u32 symbols, u32 depth, bool lists_symbols = true);

  // Takes the ITCH packets since the last call and what the engine made of their order flow. Compares every level of
  // every book, a subscriber's ladders and quotes, and the volume in its totals and in the log.
  bool agrees(std::span<const PacketDescriptor> packets, const VenueImage& image, std::span<const u64> logged_volumes,
              const std::vector<FullBook>& books);

 private:
  struct Symbol {
    ReferenceBook reference;
    std::vector<const u8*> messages;
    u64 volume = 0;
    u64 logged_volume = 0;
    const SymbolImage* image = nullptr;
    const FullBook* book = nullptr;
  };

  bool check(Symbol& symbol) const;

  u32 depth_;
  bool lists_symbols_;
  std::vector<Symbol> symbols_;  // By locate.
  std::unordered_map<std::string, u16> locates_;
};

}  // namespace depthwall::bench

// Checks a benchmark's output against the reference book. The simulator's orders never leave their symbol, so each
// symbol has a reference of its own, and they run side by side.
#pragma once

#include "kernels/book/engine.hpp"
#include "tools/reference/reference_book.hpp"

namespace depthwall::bench {

class Verifier {
 public:
  // With `lists_symbols`, the feed names each symbol before its first order or status, so each must have a book.
  Verifier(u32 symbols, u32 depth, bool lists_symbols = true);

  // Takes the ITCH packets since the last call and what the engine made of their order flow. Compares every level of
  // every book, the ladders that a receiver would rebuild from the deltas, and traded volume.
  bool agrees(std::span<const PacketDescriptor> packets, std::span<const LevelDelta> deltas,
              std::span<const Trade> trades, const std::vector<FullBook>& books);

 private:
  struct Symbol {
    ReferenceBook reference;
    std::array<std::vector<Level>, 2> ladders;
    std::vector<const u8*> messages;
    std::vector<const LevelDelta*> deltas;
    u64 volume = 0;
    const FullBook* book = nullptr;
  };

  bool check(Symbol& symbol) const;

  u32 depth_;
  bool lists_symbols_;
  std::vector<Symbol> symbols_;  // By locate.
  std::unordered_map<std::string, u16> locates_;
};

}  // namespace depthwall::bench

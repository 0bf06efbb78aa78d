// Checks a benchmark's output against the reference book. The simulator's orders never leave their symbol, so each
// symbol has a reference of its own, and they run side by side.
#pragma once

#include "kernels/book/engine.hpp"
#include "tools/reference/reference_book.hpp"

namespace depthwall::bench {

class Verifier {
 public:
  Verifier(u32 symbols, u32 depth);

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
  std::vector<Symbol> symbols_;  // By locate.
  std::unordered_map<std::string, u16> locates_;
};

}  // namespace depthwall::bench

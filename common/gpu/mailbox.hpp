// A record that crosses the bus, or passes between multiprocessors, with no fence. Every 16 bytes of it carry a tag, so
// the read that polls for it also fetches it.
#pragma once

#include <array>
#include <cstring>

#include "common/base/portable.hpp"

namespace depthwall {

struct alignas(16) Piece {
  static constexpr u32 kWords = 3;

  std::array<u32, kWords> words;
  u32 tag;
};

DW_HD constexpr u32 pieces_for(std::size_t bytes) { return (bytes - 1) / sizeof(Piece::words) + 1; }

// These two are single accesses, which no reader sees in part. A store may read one word past the piece's.
#ifdef __CUDA_ARCH__

DW_HD Piece load_piece(const Piece& place) {
  std::array<u64, 2> halves;
  asm volatile("{ .reg .b128 whole; ld.relaxed.sys.global.b128 whole, [%2]; mov.b128 {%0, %1}, whole; }"
               : "=l"(halves[0]), "=l"(halves[1])
               : "l"(&place));
  Piece piece;
  memcpy(&piece, halves.data(), sizeof piece);
  return piece;
}

DW_HD void store_piece(Piece& place, const u32* words, u32 tag) {
  const std::array halves{u64{words[1]} << 32 | words[0], u64{tag} << 32 | words[2]};
  asm volatile("{ .reg .b128 whole; mov.b128 whole, {%1, %2}; st.relaxed.sys.global.b128 [%0], whole; }"
               :
               : "l"(&place), "l"(halves[0]), "l"(halves[1]));
}

#else

using PieceVector = u32 __attribute__((vector_size(16), may_alias));

DW_HD Piece load_piece(const Piece& place) {
  const PieceVector whole = *reinterpret_cast<const volatile PieceVector*>(&place);
  return {{whole[0], whole[1], whole[2]}, whole[3]};
}

DW_HD void store_piece(Piece& place, const u32* words, u32 tag) {
  PieceVector whole;
  std::memcpy(&whole, words, sizeof whole);
  whole[3] = tag;
  *reinterpret_cast<volatile PieceVector*>(&place) = whole;
}

#endif

// The tag must differ from the one that the mailbox was last given, and from zero.
template <class Record>
struct Mailbox {
  static constexpr u32 kPieces = pieces_for(sizeof(Record));

  std::array<Piece, kPieces> pieces;

  DW_HD void post(const Record& record, u32 tag) {
    std::array<u32, std::size_t{Piece::kWords} * kPieces + 1> words{};
    memcpy(words.data(), &record, sizeof record);
    for (u32 at = 0; at < kPieces; ++at) store_piece(pieces[at], &words[Piece::kWords * at], tag);
  }

  // False until all of it has come.
  DW_HD bool receive(u32 tag, Record& record) const {
    Mailbox copy;
    for (u32 at = 0; at < kPieces; ++at) copy.pieces[at] = load_piece(pieces[at]);
    return copy.open(tag, record);
  }

  // The same, of a copy that no one is writing.
  DW_HD bool open(u32 tag, Record& record) const {
    std::array<u32, std::size_t{Piece::kWords} * kPieces> words;
    u32 differences = 0;
    for (u32 at = 0; at < kPieces; ++at) {
      const Piece piece = pieces[at];
      differences |= piece.tag ^ tag;
      for (u32 word = 0; word < Piece::kWords; ++word) words[Piece::kWords * at + word] = piece.words[word];
    }
    memcpy(static_cast<void*>(&record), words.data(), sizeof record);
    return differences == 0;
  }
};

}  // namespace depthwall

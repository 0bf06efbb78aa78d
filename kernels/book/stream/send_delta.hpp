// An owner gathers a message's rows in its scratch, and sends them to the host with one store.
#pragma once

#include "kernels/book/team.hpp"

namespace depthwall::book {

// Only lane 0 adds to it.
template <class Team>
DW_HD Delta& begin_delta(Team& team, u32 symbol) {
  Delta& delta = team.scratch().publishing.delta;
  if (team.lane() == 0) delta.head = {.symbol = static_cast<u16>(symbol)};
  return delta;
}

template <class Team>
DW_HD void send_delta(Team& team, const Stream& stream, const MailboxRing<Delta>& deltas, u32 place) {
  team.sync();
  const Delta& delta = team.scratch().publishing.delta;
  // Whole cache lines, so that the host's memory need not read any to merge them.
  const u32 pieces = (Delta::pieces_with(delta.head.words) + 3) / 4 * 4;
  for (u32 at = team.lane(); at < pieces; at += Team::kLanes) {
    std::array<u32, Piece::kWords + 1> words{};
    memcpy(words.data(), reinterpret_cast<const u32*>(&delta) + at * Piece::kWords, sizeof(Piece::words));
    store_piece(deltas[place].pieces[at], words.data(), tag_at(stream.tag, place));
  }
  team.sync();
}

}  // namespace depthwall::book

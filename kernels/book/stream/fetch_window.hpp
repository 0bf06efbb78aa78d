// A dealer takes the messages that have arrived in the host's slots as a window, a lane for each.
#pragma once

#include "kernels/book/team.hpp"

namespace depthwall::book {

// What the dealers pass on with their turns to fetch. All start at zero.
struct Fetching {
  u32 messages;
  bool is_mid_packet;
  bool is_busy;  // The last window filled a quick read.
  bool is_over;
};

struct Window {
  u32 first;
  u32 messages;
  bool is_last;
};

// In turn, with one read across the bus. False if that found nothing, and the stream goes on. `must_end` is asked
// after the read has been issued, so that it may cross the bus too.
template <class Team, class MustEnd>
DW_HD bool fetch_window(Team& team, const EngineView& engine, const Stream& stream, Fetching& fetching, Window& window,
                        const MustEnd& must_end) {
  constexpr u32 kLanes = Team::kLanes;
  constexpr u32 kQuickRounds = Slot::kPieces / 4;  // Each line that is polled slows the host's store to it.
  const Fetching before = fetching;
  const auto place_in = [&](u32 round) { return before.messages + (round * kLanes + team.lane()) / Slot::kPieces; };
  std::array<Piece, Slot::kPieces> loaded;
  for (u32 round = 0; round < Slot::kPieces; ++round) {
    const Slot& slot = engine.stream.slots[place_in(round)];
    if (round < kQuickRounds || before.is_busy)
      loaded[round] = load_piece(slot.pieces[(round * kLanes + team.lane()) % Slot::kPieces]);
  }
  const bool is_asked_to_end = team.votes(must_end()) != 0;

  u32 arrived = 0;  // Pieces.
  for (u32 round = 0; round < Slot::kPieces; ++round) {
    if (arrived != round * kLanes || (round == kQuickRounds && !before.is_busy)) break;
    const u32 missing = team.votes(loaded[round].tag != tag_at(stream.tag, place_in(round)));
    const u32 piece = arrived + team.lane();
    staged_slot(team, piece / Slot::kPieces).pieces[piece % Slot::kPieces] = loaded[round];
    arrived += missing == 0 ? kLanes : lowest_bit(missing);
  }
  team.sync();
  window = {before.messages, arrived / Slot::kPieces, false};
  Boundary last = before.is_mid_packet ? Boundary::kNone : Boundary::kPacket;
  if (window.messages != 0) last = boundary_in(staged_slot(team, window.messages - 1));
  if (last == Boundary::kStream) --window.messages;
  const u32 end = window.first + window.messages;
  window.is_last = last == Boundary::kStream || (is_asked_to_end && last == Boundary::kPacket && end != 0);
  team.sync();
  if (team.lane() == 0) fetching = {end, last == Boundary::kNone, window.messages >= kLanes / 4, window.is_last};
  team.sync();
  return window.messages != 0 || window.is_last;
}

}  // namespace depthwall::book

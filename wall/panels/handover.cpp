#include "wall/panels/handover.hpp"

#include "common/base/error.hpp"
#include "proto/control.pb.h"

namespace depthwall {

std::string handover_key(const Board& board, const Selection& selection) {
  const Selection::Overrides& overrides = selection.overrides();
  std::string key = overrides.layout ? overrides.layout->text : "";
  for (const std::string& symbol : overrides.symbols) key += '\n' + symbol;
  for (const PaneChoice& choice : board.chosen()) key += '\t' + choice.symbol;
  return key;
}

std::string write_handover(Board& board, const Selection& selection) {
  control::Handover handover;
  for (const auto& track : board.market().tracks()) {
    if (std::ranges::find(board.chosen(), track->choice()) == board.chosen().end()) continue;
    const SymbolTrack::Past past = track->past();
    control::Handover::Track& entry = *handover.add_tracks();
    entry.set_symbol(track->choice().symbol);
    entry.set_past(&past, sizeof past);
  }
  const Selection::Overrides& overrides = selection.overrides();
  for (const std::string& symbol : overrides.symbols) handover.add_named(symbol);
  if (overrides.layout) {
    handover.set_layout(overrides.layout->name);
    handover.set_layout_toml(overrides.layout->text);
  }
  return handover.SerializeAsString();
}

void take_handover(ByteView bytes, Board& board, Selection& selection) {
  control::Handover handover;
  try {
    if (!handover.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) throw Failure("it is malformed");
    Selection::Overrides overrides{{handover.named().begin(), handover.named().end()}};
    if (!handover.layout_toml().empty()) overrides.layout = parse_layout(handover.layout_toml(), handover.layout());
    selection.adopt(std::move(overrides));
  } catch (const Failure& failure) {
    log_warning("the lead's history is not taken: {}", failure.what());
    return;
  }
  std::vector<std::string> symbols;
  for (const control::Handover::Track& track : handover.tracks()) {
    SymbolTrack::Past past{};
    if (track.past().size() != sizeof past || std::ranges::find(symbols, track.symbol()) != symbols.end()) continue;
    std::memcpy(&past, track.past().data(), sizeof past);
    board.market().adopt(track.symbol(), past);
    symbols.push_back(track.symbol());
  }
  board.copy_choice(std::move(symbols));
}

}  // namespace depthwall

// Builds a snapshot from the engine's orders, which come a stretch at a time while the log goes on changing them.
#pragma once

#include "node/rows/venue_state.hpp"

namespace depthwall::records {

// It only takes notes until the end, since other subscriptions' rows wait while it works.
class OrderMirror {
 public:
  // It says which symbols are wanted, until finish().
  explicit OrderMirror(exports::VenueState& state) : state_(&state) {}

  void take(std::span<const event_log::RestingOrder> listed);
  void follow(std::span<const event_log::Event> events, u64 messages_before);

  // As SchemaRows::restore() takes them.
  std::vector<event_log::RestingOrder> finish(const exports::VenueState& names) &&;

  // An order of each symbol that has had any, though it may be gone.
  [[nodiscard]] std::vector<event_log::RestingOrder> samples() const;

 private:
  struct Note {
    event_log::RestingOrder order;
    u32 turn;
    event_log::EventKind kind;  // A listed order counts as added.
  };

  void note(const event_log::RestingOrder& order, event_log::EventKind kind);
  static void play(std::vector<Note> notes, std::vector<event_log::RestingOrder>& orders);

  exports::VenueState* state_;
  std::vector<std::vector<Note>> symbols_ = std::vector<std::vector<Note>>(kSymbolsMax);
  u32 notes_ = 0;
};

}  // namespace depthwall::records

// From a batch's messages to its events, on any machine: one pass counts each message's, and another writes them.
#pragma once

#include "kernels/log/message_events.hpp"
#include "kernels/research/bulk/column.hpp"

namespace depthwall::event_log {

struct EventCount {
  u32 count;
};

DW_HD EventCount joined(const EventCount& before, const EventCount& own) { return {before.count + own.count}; }

struct LogView {
  book::EngineView engine;
  LogConfig config;
  bool clears_journal;
  EventCount* ends;  // Of each message's events.
  Event* events;
};

DW_HD void count_events(const LogView& view, u32 message) {
  u32 count = 0;
  const auto emit = [&](const Event& /*event*/) { ++count; };
  MessageEvents(view.engine, message, emit).tell(view.config);
  view.ends[message] = {count};
}

DW_HD void write_events(const LogView& view, u32 message) {
  u32 place = message == 0 ? 0 : view.ends[message - 1].count;
  const auto emit = [&](const Event& event) { view.events[place++] = event; };
  if (place != view.ends[message].count) MessageEvents(view.engine, message, emit).tell(view.config);
  view.engine.suspicions[message] = {};
  if (view.clears_journal) view.engine.journal[2 * message] = view.engine.journal[2 * message + 1] = {};
}

template <class Machine>
class LogPasses {
 public:
  // The engine must keep a journal, its messages and their suspicions.
  LogPasses(const Backend& backend, const book::EngineView& engine, const LogConfig& config, bool clears_journal)
      : backend_(backend), machine_(backend), view_{engine, config, clears_journal} {}

  EventRows build(u32 messages) {
    if (messages == 0) return {};
    view_.ends = ends_.fit(backend_, messages);
    machine_.template for_each<count_events>(view_, messages);
    machine_.scan(view_.ends, messages);
    EventCount total{};
    bulk::copy(backend_, &total, view_.ends + messages - 1, 1);
    view_.events = events_.fit(backend_, total.count);
    machine_.template for_each<write_events>(view_, messages);
    return {total.count, view_.events};
  }

 private:
  Backend backend_;
  Machine machine_;
  LogView view_;
  bulk::Column<EventCount> ends_;
  bulk::Column<Event> events_;
};

}  // namespace depthwall::event_log

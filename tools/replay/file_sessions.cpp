#include "tools/replay/file_sessions.hpp"

#include "common/base/error.hpp"
#include "common/service/quiet_log.hpp"
#include "common/service/run_loop.hpp"
#include "node/index/shortcut.hpp"

namespace depthwall::replay {

Sessions sessions_of(const archive::IndexedCapture& capture, const std::stop_token& stop) {
  const QuietLog quiet;
  const auto found = archive::IndexStore(capture).read();
  if (found && found->is_current && found->index.is_flawless() && found->index.last_ns() != 0)
    return {archive::span_of(found->index)};

  EngineConfig engine = capture.engine;
  engine.depth = 0;
  engine.keeps_levels = false;
  engine.ring_bytes = std::size_t{1} << 20;
  Ingest ingest(capture.open(), Backend{.threads = 1}, engine);
  if (const auto shortcut = archive::Shortcut::to_books(capture, {})) shortcut->begin(ingest);
  Sessions sessions;
  const Ingest::Handlers handlers{.on_session_end = [&](const SessionVerdict& verdict) {
    if (ingest.clock().has_begun()) sessions.emplace_back(ingest.span()).has_end = verdict.has_ended;
  }};
  for (Idler idler; !ingest.finished();) {
    if (stop.stop_requested() || stop_requested()) return {};
    const Nanos now = steady_now();
    idler.after(ingest.step(now, handlers), now);
  }
  if (ingest.clock().has_begun()) sessions.push_back(ingest.span());
  return sessions;
}

Start start_in(const Sessions& sessions, const TypedTime& time) {
  AskedTime asked(time);
  try {
    for (std::size_t at = 0; at < sessions.size(); ++at) {
      asked.begin_session(sessions[at]);
      if (at + 1 < sessions.size()) asked.end_session(sessions[at], false, sessions[at + 1]);
    }
    asked.end_file(sessions.back(), false);
  } catch (const UsageError& error) {
    throw UsageError("--start{}", std::string_view(error.what()).substr(std::string_view("--at").size()));
  }
  return {asked.time_of_books(), asked.suspicion()};
}

}  // namespace depthwall::replay

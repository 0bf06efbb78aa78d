#include "tools/replay/gated_venue.hpp"

#include "common/service/run_loop.hpp"
#include "node/capture/gate/gated_source.hpp"

namespace depthwall::replay {
namespace {

std::unique_ptr<PacketSource> gated(std::unique_ptr<PacketSource> source, TimeGate& gate) {
  dynamic_cast<GatedSource&>(*source).play_by(gate);
  return source;
}

// A source reads a quarter of the ring in a step, and on the CPU the same step applies it.
EngineConfig with_short_steps(EngineConfig engine, const Backend& backend) {
  if (!backend.is_gpu()) engine.ring_bytes = std::min(engine.ring_bytes, std::size_t{4} << 20);
  return engine;
}

}  // namespace

GatedVenue::GatedVenue(const ReplayFile& file, std::unique_ptr<PacketSource> source, const Backend& backend)
    : is_pipe_(file.is_pipe),
      gate_(source->given_date()),
      venue_(file.venue, gated(std::move(source), gate_), backend, with_short_steps(file.capture.engine, backend),
             publisher_, metrics_) {}

std::unique_ptr<GatedVenue> GatedVenue::before(Nanos instant, std::unique_ptr<GatedVenue> present,
                                               const ReplayFile& file, const Backend& backend,
                                               archive::Shortcut::Past past) {
  using archive::Shortcut;
  if (file.is_pipe) return present;
  if (present && present->aim() > instant) present.reset();
  Nanos resumes_at = 0;
  const auto shortcut = Shortcut::find(file.capture, [&](const archive::Index& index) {
    for (const archive::Index::Checkpoint& one : index.checkpoints()) {
      if (one.earliest_ns() <= instant) resumes_at = one.earliest_ns();
    }
    const bool gains = resumes_at > (present ? present->aim() : 0);
    return gains ? std::optional(Shortcut::Wanted{.from = instant, .past = past}) : std::nullopt;
  });
  if (present && !shortcut) return present;
  present.reset();  // There may be room for only one engine.
  archive::IndexedCapture capture = file.capture;
  capture.choice.on_venue = [](const CaptureVenue& /*venue*/) {};  // They were logged at the first opening.
  auto fresh = std::make_unique<GatedVenue>(file, capture.open(), backend);
  if (!shortcut) return fresh;
  fresh->venue_.take_shortcut(*shortcut);
  fresh->gate_.resume(fresh->ingest().clock());
  fresh->aim_at(resumes_at);
  return fresh;
}

void GatedVenue::aim_at(Nanos instant, bool skips_opening) {
  aim_ = std::max(aim_, instant);
  skips_opening_ = skips_opening;
  has_arrived_ = false;
}

int GatedVenue::step(Nanos now) {
  gate_.open_until(aim_, skips_opening_);
  const int work = venue_.step(now);
  gate_.follow(ingest().clock());
  // A pipe may not have the packets that show that nothing more is due.
  const bool is_held = gate_.is_holding() || (is_pipe_ && gate_.next() != kNever);
  if (work != 0 || (!is_held && !finished())) return work;
  has_arrived_ = true;
  is_in_hole_ = gate_.is_in_hole();
  if (is_held) reached_ = aim_;
  return 0;
}

bool GatedVenue::play_to(Nanos instant, const std::stop_token& stop) {
  aim_at(instant);
  for (Idler idler; !has_arrived_;) {
    if (stop.stop_requested() || stop_requested()) return false;
    const Nanos now = steady_now();
    idler.after(step(now), now);
  }
  return true;
}

Date GatedVenue::day() const {
  if (gate_.clock().has_begun()) return gate_.clock().day();
  return is_instant(next()) ? day_from_night(next()) : kNoDate;
}

}  // namespace depthwall::replay

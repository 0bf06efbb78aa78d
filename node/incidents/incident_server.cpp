#include "node/incidents/incident_server.hpp"

namespace depthwall {

void IncidentServer::add_venue(const std::string& name, std::shared_ptr<const Ledger> ledger) {
  venues_.push_back({name, std::move(ledger)});
}

void IncidentServer::note_symbols(const VenueImage& image, Venue& venue) {
  SymbolNotes& notes = venue.symbols[venue.session];
  if (venue.symbols.size() > venue.ledger->limits().sessions) venue.symbols.erase(venue.symbols.begin());
  const Nanos now = venue.ledger->latest().time;
  for (const auto& [name, symbol] : image.by_name()) {
    SymbolNote& note = notes[name];
    note.channel = symbol->channel;
    note.incomplete_since = symbol->incomplete != 0 ? std::optional(note.incomplete_since.value_or(now)) : std::nullopt;
  }
}

void IncidentServer::step(std::span<const VenueImage* const> images, Nanos now) {
  if (now < look_at_) return;
  look_at_ = now + kSecond / 4;
  for (std::size_t place = 0; place < venues_.size(); ++place) {
    Venue& venue = venues_[place];
    // The ledger and the mirror move to a new session a moment apart, so a look that finds either moved is passed over.
    const u64 session = venue.ledger->latest().session;
    const u64 epoch = images[place]->info.epoch;
    const bool is_steady = session == venue.session && epoch == venue.epoch;
    venue.session = session;
    venue.epoch = epoch;
    if (!is_steady) venue.noted = 0;
    // Noting a whole market holds up this thread's clients, so a sound venue is seldom noted again.
    const std::size_t sound = images[place]->incomplete_symbols() == 0 ? images[place]->by_name().size() : 0;
    const Nanos pause = sound != 0 && sound == venue.noted ? kMinute : kSecond;
    if (!is_steady || session == 0 || now - venue.noted_at < pause) continue;
    note_symbols(*images[place], venue);
    venue.noted = sound;
    venue.noted_at = now;
  }
}

control::Reply IncidentServer::answer(std::span<const VenueImage* const> images) {
  control::Reply reply;
  control::Inspection& inspection = *reply.mutable_inspection();
  for (std::size_t place = 0; place < venues_.size(); ++place) {
    Venue& venue = venues_[place];
    const std::deque<Ledger::Session> sessions = venue.ledger->sessions();
    if (sessions.empty()) continue;
    venue.session = sessions.back().summary.number;
    note_symbols(*images[place], venue);
    for (const Ledger::Session& session : sessions) {
      const auto symbols = venue.symbols.find(session.summary.number);
      *inspection.add_sessions() = inspection_of(venue.name, venue.ledger->feed(), session,
                                                 symbols == venue.symbols.end() ? SymbolNotes{} : symbols->second);
    }
  }
  return reply;
}

}  // namespace depthwall

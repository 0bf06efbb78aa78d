// Answers `inspect` for a node, off the ingest thread: from each venue's ledger, and the symbols of its mirror.
#pragma once

#include <span>

#include "common/market/venue_image.hpp"
#include "node/incidents/inspection.hpp"

namespace depthwall {

// Images come in the order in which their venues were added.
class IncidentServer {
 public:
  void add_venue(const std::string& name, std::shared_ptr<const Ledger> ledger);

  // A mirror forgets a session's symbols when the next begins, so they are noted as they change.
  void step(std::span<const VenueImage* const> images, Nanos now);

  control::Reply answer(std::span<const VenueImage* const> images);

 private:
  struct Venue {
    std::string name;
    std::shared_ptr<const Ledger> ledger;
    std::map<u64, SymbolNotes> symbols;  // By session number.
    u64 session = 0;                     // At the last look,
    u64 epoch = 0;                       // and the image's then.
    std::size_t noted = 0;               // How many it had, when none was marked.
    Nanos noted_at = 0;
  };

  static void note_symbols(const VenueImage& image, Venue& venue);

  std::vector<Venue> venues_;
  Nanos look_at_ = 0;
};

}  // namespace depthwall

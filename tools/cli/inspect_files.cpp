#include "tools/cli/inspect_files.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "common/base/error.hpp"
#include "common/market/market_text.hpp"
#include "common/service/log.hpp"
#include "node/incidents/incident_journal.hpp"
#include "node/incidents/inspection.hpp"
#include "node/ingest.hpp"
#include "node/rows/symbol_name.hpp"
#include "tools/cli/capture_list.hpp"
#include "tools/cli/capture_venue.hpp"
#include "tools/cli/progress_bar.hpp"

namespace depthwall::cli {
namespace {

// What only the books can say of a session.
struct Aftermath {
  SymbolNotes symbols;
  std::vector<std::string> problems;
  bool has_ended = false;
};

// One venue of one file.
class Reading {
 public:
  Reading(std::unique_ptr<PacketSource> source, const Backend& backend, const EngineConfig& config)
      : ingest_(std::move(source), backend, config) {}

  // Throws if there is nothing in it that can be read.
  void read(const std::string& path) {
    const Ingest::Handlers handlers{.on_batch = [&](const BatchResult& batch) { note_marks(batch); },
                                    .on_new_session = [&] { journal_.on_new_session(); },
                                    .on_snapshot = [&] { marked_at_.clear(); },
                                    .on_session_end = [&](const SessionVerdict& verdict) { end_session(verdict); },
                                    .before_batches = [&] { journal_.before_batches(); }};
    read_to_end(ingest_, [&](Nanos now) {
      const int work = ingest_.step(now, handlers);
      journal_.step(now);
      return work;
    });
    journal_.step(steady_now());
    const SessionVerdict verdict = ingest_.verdict();
    if (journal_.session_number() == 1) {
      if (ingest_.is_other_dialect()) throw Failure("{}: {}", printable(path), verdict.suspicions.front());
      // A node records on holidays too.
      if (ingest_.totals().messages == 0 && verdict.suspicions.empty() && ingest_.source().venue().empty())
        throw Failure("{} holds no messages", printable(path));
    }
    end_session(verdict);
    for (const std::string& notice : ingest_.notices()) log_warning("{}: {}", printable(path), notice);
  }

  // `whole` has what its sessions share.
  void report(const std::string& venue, const inspect::SessionReport& whole, Findings& findings) {
    for (const Ledger::Session& session : journal_.ledger()->sessions()) {
      const Aftermath& aftermath = aftermaths_[session.summary.number];
      inspect::SessionReport& report = findings.sessions.emplace_back(whole);
      report.facts = inspection_of(venue, ingest_.source().feed(), session, aftermath.symbols);
      report.facts.set_ended(report.facts.ended() || aftermath.has_ended);
      report.problems = aftermath.problems;
    }
    for (const auto& [number, aftermath] : aftermaths_) {
      const std::string which = aftermaths_.size() > 1 ? fmt::format(", session {} in it", number) : "";
      for (const std::string& problem : aftermath.problems)
        findings.suspicions.push_back(fmt::format("{}, {}{}: {}", printable(whole.source), venue, which, problem));
    }
    if (journal_.session_number() > IncidentJournal::kOfFile.limits.sessions)
      log_warning("{}: only its last {} sessions are listed", printable(whole.source),
                  IncidentJournal::kOfFile.limits.sessions);
  }

  [[nodiscard]] const PacketSource& source() const { return ingest_.source(); }

 private:
  void note_marks(const BatchResult& batch) {
    for (const Listing& listing : batch.symbols) {
      if (listing.incomplete != 0) {
        marked_at_.try_emplace(listing.symbol, journal_.now());
      } else {
        marked_at_.erase(listing.symbol);
      }
    }
  }

  // A replay of the session ends it too, and what follows takes its place.
  void end_session(const SessionVerdict& verdict) {
    Aftermath& aftermath = aftermaths_[journal_.session_number()] = {{}, verdict.suspicions, verdict.has_ended};
    for (const FullBook& book : ingest_.engine().books()) {
      if (book.name.empty() && !book.incomplete && book.sides[kBid].empty() && book.sides[kAsk].empty()) continue;
      SymbolNote& note = aftermath.symbols[name_or_locate(book.name, book.feed_number)];
      note.channel = book.channel;
      if (book.incomplete) note.incomplete_since = marked_at_.try_emplace(book.symbol, journal_.now()).first->second;
    }
    marked_at_.clear();
  }

  Ingest ingest_;
  IncidentJournal journal_{ingest_, IncidentJournal::kOfFile};
  std::map<u64, Aftermath> aftermaths_;  // By session number.
  std::map<u32, Nanos> marked_at_;       // By symbol.
};

class Inspector {
 public:
  explicit Inspector(const InspectFileSettings& settings)
      : engine_(settings.engine),
        feed_(parse_optional_feed(settings.feed)),
        choice_(settings.capture.choice()),
        backend_(settings.backend.choose()) {
    choice_.backend = backend_;
    choice_.keeps_receive_times = true;
    // A book's own fault is timed by its batch, which a small ring keeps short.
    if (!backend_.is_gpu()) engine_.ring_bytes = std::size_t{1} << 20;
  }

  void read_file(const ListedCapture& capture) {
    taken_.clear();
    const std::vector<CaptureVenue> venues = read_venue(capture, feed_, choice_.address);
    std::error_code absent;
    const bool is_pipe = capture.path == "-" || std::filesystem::is_fifo(capture.path, absent);
    for (const CaptureVenue& venue : venues) {
      if (venue.is_chosen || choice_.address || feed_.value_or(venue.feed) != venue.feed) continue;
      try {
        if (is_pipe) throw Failure("a pipe can be read only once; choose it with --address");
        read_venue(capture, venue.feed, venue.address);
      } catch (const Failure& failure) {
        log_warning("{}: skipping {}: {}", printable(capture.path), venue.description, failure.what());
      }
    }
  }

  Findings findings;

 private:
  // Returns all the venues that came to light.
  std::vector<CaptureVenue> read_venue(const ListedCapture& capture, std::optional<Feed> feed,
                                       std::optional<Address> address) {
    std::map<u32, CaptureVenue> seen;
    CaptureChoice choice = choice_;
    choice.address = address;
    choice.on_venue = [&](const CaptureVenue& venue) { seen.insert_or_assign(venue.number, venue); };
    Reading reading(capture.open(feed, choice), backend_, engine_);
    reading.read(capture.path);

    inspect::SessionReport whole{.source = capture.path};
    std::vector<CaptureVenue> venues;
    for (const auto& [number, venue] : seen) {
      const auto is_twin = [&](const CaptureVenue& one) {
        return one.feed == venue.feed && one.address == venue.address;
      };
      if (std::ranges::none_of(venues, is_twin)) venues.push_back(venue);
      if (venue.is_chosen) whole.addresses = venue.description.substr(venue.description.rfind(" at ") + 4);
    }
    const std::string usual = capture.venue.empty() ? venue_of_capture(capture.path, reading.source()) : capture.venue;
    const int count = ++taken_[usual];
    reading.report(count == 1 ? usual : fmt::format("{}-{}", usual, count), whole, findings);
    return venues;
  }

  EngineConfig engine_;
  std::optional<Feed> feed_;
  CaptureChoice choice_;
  Backend backend_;
  std::map<std::string, int> taken_;  // Venues' names, in this file.
};

}  // namespace

Findings inspect_files(const InspectFileSettings& settings) {
  const std::vector<ListedCapture> captures = list_captures(settings.files, settings.venues);
  Inspector inspector(settings);
  std::size_t failures = 0;
  for (const ListedCapture& capture : captures) {
    try {
      inspector.read_file(capture);
    } catch (const UsageError&) {
      throw;
    } catch (const Failure& failure) {
      // One bad file in a folder must not hide the rest.
      if (std::ranges::count(settings.files, capture.path) != 0 || ++failures == captures.size()) throw;
      inspector.findings.suspicions.emplace_back(failure.what());
    }
  }
  std::ranges::sort(inspector.findings.sessions, {}, [](const inspect::SessionReport& session) {
    return std::tuple(std::string_view(session.facts.venue()), session.facts.first_heard_ns(),
                      std::string_view(session.source), session.facts.number());
  });
  return std::move(inspector.findings);
}

}  // namespace depthwall::cli

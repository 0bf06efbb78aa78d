#include "tools/cli/book_files.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <utility>

#include "common/base/error.hpp"
#include "common/market/market_text.hpp"
#include "common/market/spelling.hpp"
#include "node/archive/stored_parts.hpp"
#include "node/index/shortcut.hpp"
#include "node/ingest.hpp"
#include "node/rows/symbol_name.hpp"
#include "tools/cli/capture_list.hpp"
#include "tools/cli/capture_report.hpp"
#include "tools/cli/progress_bar.hpp"

namespace depthwall::cli {
namespace {

// Of the files read so far.
struct Sum {
  FoundBooks found{.when = "\n"};
  State venues_state = State::kClosed;                  // The worst.
  std::pair<Nanos, std::string> first_cut{kNever, ""};  // The earliest end in mid-session, and its file.
  Nanos latest = 0;
};

void keep_only(const std::vector<std::string>& symbols, PrintedBooks& books) {
  PrintedBooks kept;
  for (const std::string& symbol : symbols) {
    if (!books.contains(symbol)) refuse_unknown_symbol(symbol, books.size());
    kept[symbol] = books[symbol];
  }
  if (!symbols.empty()) books = std::move(kept);
}

State state_of(const FullBook& book, const SessionVerdict& verdict, bool is_covered) {
  if (book.incomplete || verdict.suspect_channels.contains(book.channel)) return State::kIncomplete;
  if (!is_covered) return State::kStale;
  const bool missed_spin = book.lacks_status && verdict.spun_channels.contains(book.channel);
  return book.halted || missed_spin ? State::kHalted : State::kClosed;
}

std::string line_on_time(const std::string& lead, Nanos time, Date date) {
  if (date == kNoDate)
    return fmt::format("{} of {} in New York; the input has no date.\n", lead, format_time_exactly(time));
  return fmt::format("{} of {} in New York, trading date {}.\n", lead, format_instant(time), format_date(date));
}

// With a venue, they are one part of a sum.
void add_books(const std::vector<FullBook>& books, const SessionVerdict& verdict, bool is_covered,
               const std::string& venue, PrintedBooks& all) {
  for (const FullBook& book : books) {
    const bool is_empty = book.sides[kBid].empty() && book.sides[kAsk].empty();
    if (book.name.empty() && is_empty) continue;
    std::string name = name_or_locate(book.name, book.feed_number);
    if (!venue.empty()) name = book.name.empty() ? fmt::format("{} {}", venue, name) : common_spelling(name);
    PrintedBook& printed = all[name];
    printed.take_state(state_of(book, verdict, is_covered));
    for (const Side side : {kBid, kAsk}) printed.merge(side, book.sides[side]);
  }
}

struct Reading {
  std::unique_ptr<Ingest> ingest;
  std::vector<FullBook> books;
  Date date = kNoDate;
};

// Empty if the shortcut has turned out not to fit.
std::optional<Reading> read(std::unique_ptr<PacketSource> source, const Backend& backend, EngineConfig engine,
                            const std::optional<TypedTime>& at, const archive::Shortcut* shortcut) {
  if (at) engine.until = kNever;
  // One thread reads a small ring again while it is still in cache, and a shortcut stops sooner with one.
  if (!backend.is_gpu() && (backend.threads == 1 || shortcut != nullptr)) engine.ring_bytes = std::size_t{1} << 20;
  Reading reading{std::make_unique<Ingest>(std::move(source), backend, engine)};
  Ingest& ingest = *reading.ingest;
  if (at) ingest.stop_at(*at);
  if (shortcut != nullptr) shortcut->begin(ingest);

  bool has_books = false;
  const auto take_books = [&] {
    if (std::exchange(has_books, true)) return;
    reading.books = ingest.engine().books();
    reading.date = ingest.clock().date();
  };
  const Ingest::Handlers handlers{.on_session_end = [&](const SessionVerdict& /*verdict*/) {
    if (ingest.has_passed_asked_time()) take_books();
  }};
  read_to_end(ingest, [&](Nanos now) { return ingest.step(now, handlers); });
  if (shortcut != nullptr && !shortcut->has_held(ingest)) return {};
  take_books();
  if (shortcut != nullptr) shortcut->add_later_symbols(reading.books);
  return reading;
}

// A checkpoint is read by the CPU, sooner than a GPU would have started.
Reading read(const BookFileSettings& settings, std::optional<Backend>& backend, const ListedCapture& listed) {
  const std::optional<TypedTime> at =
      settings.at.empty() ? std::nullopt : std::optional(parse_time(settings.at, "--at"));
  archive::IndexedCapture capture = settings.indexed(listed);
  const bool may_use_cpu =
      settings.backend.backend == "cpu" || (settings.backend.backend == "auto" && settings.backend.gpu.empty());
  if (auto shortcut = may_use_cpu ? archive::Shortcut::to_books(capture, at) : std::nullopt) {
    std::optional<Reading> reading =
        read(capture.open(), {.threads = settings.backend.threads}, capture.engine, at, &*shortcut);
    if (reading) return std::move(*reading);
  }
  if (!backend) backend = settings.backend.choose();
  capture.choice.backend = backend;
  return read(capture.open(), *backend, capture.engine, at, nullptr).value_or(Reading());
}

// Adds its books to the sum, and returns their trading date.
Date read_file(const BookFileSettings& settings, std::optional<Backend>& backend, const ListedCapture& capture,
               bool is_alone, Sum& sum) {
  auto [owned, books, date] = read(settings, backend, capture);
  const Ingest& ingest = *owned;
  const std::optional<AskedTime>& asked = ingest.asked_time();
  if (asked && asked->precedes_books()) {
    for (FullBook& book : books) book = {.symbol = book.symbol, .name = book.name, .channel = book.channel};
  }
  for (const std::string& suspicion : review_capture(ingest, books, capture.path))
    sum.found.suspicions.push_back(is_alone ? suspicion : fmt::format("{}: {}", printable(capture.path), suspicion));
  sum.found.when +=
      line_on_time(is_alone ? "As" : capture.venue + " as", asked ? asked->time_of_books() : ingest.span().last, date);
  const SessionVerdict verdict = ingest.verdict();
  const bool is_covered = !asked || asked->suspicion().empty();
  add_books(books, verdict, is_covered, is_alone ? "" : capture.venue, sum.found.books);
  if (!is_covered) sum.venues_state = worse_of(sum.venues_state, State::kStale);
  if (!verdict.suspect_channels.empty()) sum.venues_state = State::kIncomplete;
  const SessionSpan span = ingest.span();
  if (!asked && !span.has_end) sum.first_cut = std::min(sum.first_cut, {span.last, capture.path});
  sum.latest = std::max(sum.latest, span.last);
  return date;
}

}  // namespace

archive::IndexedCapture BookFileSettings::indexed(const ListedCapture& listed) const {
  archive::IndexedCapture indexed{listed.path, parse_optional_feed(feed), capture.choice(), engine};
  indexed.choice.later_parts = listed.later_parts;
  indexed.engine.keeps_levels = false;
  // A pipe can be read only once.
  std::error_code absent;
  const bool may_say_venue = listed.venue.empty() && std::filesystem::is_regular_file(listed.path, absent);
  const archive::Header header =
      (may_say_venue ? archive::read_part_header(listed.path) : std::nullopt).value_or(archive::Header());
  market.apply(indexed.engine, listed.venue + header.venue(), listed.path);
  return indexed;
}

FoundBooks read_book_files(BookFileSettings& settings) {
  if (!settings.at.empty()) parse_time(settings.at, "--at");
  std::vector<ListedCapture> captures = list_captures(settings.files, settings.venues);
  const bool is_alone = captures.size() == 1;
  if (!is_alone) {
    const auto venues =
        sort_into_venues(std::exchange(captures, {}), parse_optional_feed(settings.feed), settings.capture.choice());
    for (const std::vector<ListedCapture>& days : venues) captures.push_back(day_asked_for(days, settings.at, "--at"));
    for (std::string& symbol : settings.symbols) symbol = common_spelling(symbol);
  }
  std::optional<Backend> backend;
  Sum sum;
  Date first_date = kNoDate;
  for (const ListedCapture& capture : captures) {
    const Date date = read_file(settings, backend, capture, is_alone, sum);
    if (&capture == captures.data()) first_date = date;
    if (date == first_date) continue;
    const auto text_of_date = [](Date one) { return one == kNoDate ? "no known date" : format_date(one); };
    throw UsageError("{} is of {} and {} of {}; only venues of one trading date are summed",
                     printable(captures[0].path), text_of_date(first_date), printable(capture.path),
                     text_of_date(date));
  }
  if (const auto& [time, file] = sum.first_cut; time < sum.latest - ChannelKeeper::kSilenceMax) {
    sum.venues_state = worse_of(sum.venues_state, State::kStale);
    sum.found.suspicions.push_back(fmt::format("{} ends in mid-session at {}, before the others; give --at",
                                               printable(file), format_instant(time)));
  }
  // What a venue has lost may be all that it had of a symbol.
  for (auto& [name, book] : sum.found.books) {
    if (!is_alone) book.take_state(sum.venues_state);
  }
  keep_only(settings.symbols, sum.found.books);
  return std::move(sum.found);
}

}  // namespace depthwall::cli

#include <fmt/format.h>

#include <charconv>
#include <set>
#include <utility>

#include "common/base/error.hpp"
#include "common/control/control_socket.hpp"
#include "common/market/market_text.hpp"
#include "common/market/spelling.hpp"
#include "common/service/log.hpp"
#include "node/capture/open_capture.hpp"
#include "node/ingest.hpp"
#include "node/rows/symbol_name.hpp"
#include "tools/cli/book_format.hpp"
#include "tools/cli/capture_list.hpp"
#include "tools/cli/capture_report.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/flags/link_flags.hpp"
#include "tools/cli/flags/shared_flags.hpp"
#include "tools/cli/progress_bar.hpp"

namespace depthwall::cli {
namespace {

struct BookSettings {
  std::vector<std::string> files;
  std::vector<std::string> venues;
  std::string from;
  std::vector<std::string> symbols;
  std::string depth = "10";
  std::string at;
  std::string format = "table";
  std::string feed;
  CaptureFlags capture;
  MarketFlag market;
  bool by_venue = false;
  KeyFlags keys;
  BackendFlags backend;
  EngineConfig engine{.depth = 0, .batch_messages = 1U << 20};
};

struct Findings {
  PrintedBooks books;
  std::vector<std::string> suspicions;
  std::string when;  // The table's last lines.
  // For a sum of files: the worst of their venues' states, and how far those that were cut short and the rest reach.
  State venues_state = State::kClosed;
  std::pair<Nanos, std::string> first_cut{kNever, ""};
  Nanos latest = 0;
};

u32 parse_depth(const std::string& text) {
  if (text == "all") return UINT32_MAX;
  u32 depth = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, depth).ptr == end && depth > 0) return depth;
  throw UsageError("--depth '{}' is not valid; give a whole number from 1, or all", printable(text));
}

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

// Of a venue's captures: the last, or the last to begin by the time asked for.
const ListedCapture& day_asked_for(const std::vector<ListedCapture>& days, const std::string& at) {
  if (at.empty() || days.size() == 1) return days.back();
  const TypedTime time = parse_time(at, "--at");
  if (!time.day)
    throw UsageError("--at needs a date, since {} has several captures; write YYYY-MM-DD {}", days[0].venue,
                     printable(at));
  const ListedCapture* chosen = days.data();
  for (const ListedCapture& day : days) {
    const SessionSpan span = day.first_session.value_or(SessionSpan{kNever});
    const bool is_first_of_date = span.day == *time.day && chosen->first_session.value_or(span).day != span.day;
    if (span.first <= time.first_from(0) || is_first_of_date) chosen = &day;
  }
  return *chosen;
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

// Adds its books to those found, and returns their trading date.
Date read_file(BookSettings& settings, const Backend& backend, const ListedCapture& capture, bool is_alone,
               Findings& found) {
  const std::optional<TypedTime> at =
      settings.at.empty() ? std::nullopt : std::optional(parse_time(settings.at, "--at"));
  if (at) settings.engine.until = kNever;
  settings.market.apply(settings.engine, capture.venue, capture.path);
  const std::optional<Feed> feed = parse_optional_feed(settings.feed);
  CaptureChoice choice = settings.capture.choice();
  choice.backend = backend;
  if (!backend.is_gpu()) settings.engine.ring_bytes = std::size_t{1} << 20;  // Read again while still in cache.
  Ingest ingest(open_capture(capture.path, feed, kFlatOut, choice), backend, settings.engine);
  if (at) ingest.stop_at(*at);

  std::vector<FullBook> books;
  bool has_books = false;
  Date date = kNoDate;
  const auto take_books = [&] {
    if (std::exchange(has_books, true)) return;
    books = ingest.engine().books();
    date = ingest.clock().date();
  };
  const Ingest::Handlers handlers{.on_session_end = [&](const SessionVerdict& /*verdict*/) {
    if (ingest.has_passed_asked_time()) take_books();
  }};
  read_to_end(ingest, [&](Nanos now) { return ingest.step(now, handlers); });
  take_books();

  const std::optional<AskedTime>& asked = ingest.asked_time();
  if (asked && asked->precedes_books()) {
    for (FullBook& book : books) book = {.symbol = book.symbol, .name = book.name, .channel = book.channel};
  }
  for (const std::string& suspicion : review_capture(ingest, books, capture.path))
    found.suspicions.push_back(is_alone ? suspicion : fmt::format("{}: {}", printable(capture.path), suspicion));
  found.when +=
      line_on_time(is_alone ? "As" : capture.venue + " as", asked ? asked->time_of_books() : ingest.span().last, date);
  const SessionVerdict verdict = ingest.verdict();
  const bool is_covered = !asked || asked->suspicion().empty();
  add_books(books, verdict, is_covered, is_alone ? "" : capture.venue, found.books);
  if (!is_covered) found.venues_state = worse_of(found.venues_state, State::kStale);
  if (!verdict.suspect_channels.empty()) found.venues_state = State::kIncomplete;
  const SessionSpan span = ingest.span();
  if (!asked && !span.has_end) found.first_cut = std::min(found.first_cut, {span.last, capture.path});
  found.latest = std::max(found.latest, span.last);
  return date;
}

Findings read_files(BookSettings& settings) {
  if (!settings.at.empty()) parse_time(settings.at, "--at");
  std::vector<ListedCapture> captures = list_captures(settings.files, settings.venues);
  const bool is_alone = captures.size() == 1;
  if (!is_alone) {
    const auto venues =
        sort_into_venues(std::exchange(captures, {}), parse_optional_feed(settings.feed), settings.capture.choice());
    for (const std::vector<ListedCapture>& days : venues) captures.push_back(day_asked_for(days, settings.at));
    for (std::string& symbol : settings.symbols) symbol = common_spelling(symbol);
  }
  const Backend backend = settings.backend.choose();
  Findings found{.when = "\n"};
  Date first_date = kNoDate;
  for (const ListedCapture& capture : captures) {
    const Date date = read_file(settings, backend, capture, is_alone, found);
    if (&capture == captures.data()) first_date = date;
    if (date == first_date) continue;
    const auto text_of_date = [](Date one) { return one == kNoDate ? "no known date" : format_date(one); };
    throw UsageError("{} is of {} and {} of {}; only venues of one trading date are summed",
                     printable(captures[0].path), text_of_date(first_date), printable(capture.path),
                     text_of_date(date));
  }
  if (const auto& [time, file] = found.first_cut; time < found.latest - ChannelKeeper::kSilenceMax) {
    found.venues_state = worse_of(found.venues_state, State::kStale);
    found.suspicions.push_back(fmt::format("{} ends in mid-session at {}, before the others; give --at",
                                           printable(file), format_instant(time)));
  }
  // What a venue has lost may be all that it had of a symbol.
  for (auto& [name, book] : found.books) {
    if (!is_alone) book.take_state(found.venues_state);
  }
  keep_only(settings.symbols, found.books);
  return found;
}

std::vector<Level> levels_of(const control::Ladder& ladder) {
  std::vector<Level> levels(std::min({ladder.prices_size(), ladder.shares_size(), ladder.orders_size()}));
  int i = 0;
  for (Level& level : levels) {
    level = {clamped_from_millionths(ladder.prices(i)), ladder.shares(i), ladder.orders(i), 0};
    ++i;
  }
  return levels;
}

std::string lines_on_times(const control::Status& status) {
  std::string lines = "\n";
  for (const control::Venue& venue : status.venues()) {
    const Nanos time =
        std::clamp<Nanos>(venue.date().empty() ? venue.time_of_day_ns() : venue.time_unix_ns(), 0, kLastInstant);
    lines += fmt::format("{} as of {} in New York, sequence {}{}.\n", printable(venue.venue()), format_instant(time),
                         venue.sequence(), venue.date().empty() ? "" : ", trading date " + printable(venue.date()));
  }
  return lines;
}

std::string shares_by_venue(const control::Book& book) {
  std::string text;
  const int venues = book.venues_size();
  for (const auto& [side, ladder] : {std::pair{"bid", &book.bids()}, {"ask", &book.asks()}}) {
    for (int level = 0; level < ladder->prices_size() && (level + 1) * venues <= ladder->venue_shares_size(); ++level) {
      text += fmt::format("{} {}:", side, format_millionths(ladder->prices(level)));
      for (int venue = 0; venue < venues; ++venue) {
        const u64 shares = ladder->venue_shares(level * venues + venue);
        if (shares != 0) text += fmt::format(" {} {}", printable(book.venues(venue)), shares);
      }
      text += '\n';
    }
  }
  text += fmt::format("volume {}{}", book.volume(), book.volume_partial() ? " (partial)" : "");
  return text + (book.volume() == 0 ? "\n" : fmt::format(", VWAP {}\n", format_millionths(book.vwap())));
}

// Past the published depth, a sum of several venues could miss one's size.
void cut_to_published_depth(const control::Status& status, u32 depth, PrintedBooks& books) {
  u32 published = depth;
  for (const control::Venue& venue : status.venues()) published = std::min(published, venue.depth());
  bool may_go_deeper = false;
  for (auto& [symbol, book] : books) {
    for (std::vector<Level>& side : book.sides) {
      may_go_deeper |= side.size() >= published;
      side.resize(std::min<std::size_t>(side.size(), published));
    }
  }
  if (published < depth && (may_go_deeper || depth == UINT32_MAX))
    log_warning("books are cut to the published depth of {} levels a side; a node's --depth sets it", published);
}

Findings ask_server(const BookSettings& settings, u32 depth) {
  if (!settings.at.empty()) throw UsageError("--at needs a file; a running service has only the present book");
  settings.capture.require_unused();
  control::Request request;
  request.mutable_books()->set_depth(depth);
  request.mutable_books()->set_by_venue(settings.by_venue);
  for (const std::string& symbol : settings.symbols) request.mutable_books()->add_symbols(symbol);
  const control::Reply reply = ask(settings.keys.endpoint(settings.from, "--from"), request);

  Findings found{.suspicions = suspicions_in(reply.books().status()), .when = lines_on_times(reply.books().status())};
  warn_of_unused_sources(reply.books().status());
  std::vector<std::string> incomplete;
  std::set<std::string> summed;
  for (const control::Book& book : reply.books().books()) {
    if (book.state() == name_of(State::kIncomplete)) incomplete.push_back(printable(book.symbol()));
    PrintedBook& printed = found.books[book.symbol()];
    // A node gives a book for each of its venues, whatever their dates.
    if (book.venues_size() == 1 && book.left_out_size() == 1 && book.left_out(0) == book.venues(0)) {
      printed.without += (printed.without.empty() ? "" : " ") + printable(book.venues(0));
      continue;
    }
    if (book.venues_size() != 0) summed.insert(book.symbol());
    printed.take_state(parse_state(book.state()));
    if (!book.left_out().empty()) printed.without = printable(fmt::format("{}", fmt::join(book.left_out(), " ")));
    printed.merge(kBid, levels_of(book.bids()));
    printed.merge(kAsk, levels_of(book.asks()));
    if (settings.by_venue) printed.footer += shares_by_venue(book);
  }
  report_incomplete_books(incomplete, found.suspicions);
  for (auto& [symbol, book] : found.books) {
    if (summed.contains(symbol)) continue;
    book.take_state(State::kStale);
    if (!settings.symbols.empty() && found.suspicions.empty())
      found.suspicions.push_back(fmt::format("every venue that lists {} is left out", printable(symbol)));
  }
  cut_to_published_depth(reply.books().status(), depth, found.books);
  return found;
}

}  // namespace

int run_book(const Arguments& arguments) {
  BookSettings settings;
  Flags flags("book", "Prints books from captures, or from a running node or aggregator to its published depth.");
  flags.add("file", settings.files, "F",
            "A capture, plain, gzip or zstd, or several venues' to sum; - is standard input");
  flags.add("--venue", settings.venues, "NAME", "Of all the files, or of each in turn; by default from their names");
  flags.add("--from", settings.from, "ADDR", "A node's or aggregator's --listen address");
  flags.add("--symbol", settings.symbols, "S", "Only this symbol; may repeat");
  flags.add("--depth", settings.depth, "N|all", "Levels on each side");
  flags.add("--at", settings.at, "TIME", "The books at this New York time, [YYYY-MM-DD ]HH:MM[:SS[.fraction]]");
  flags.add("--format", settings.format, "table|csv|json", "");
  flags.add("--feed", settings.feed, kFeedChoices, "By default, found from the file's content");
  settings.capture.add_to(flags);
  settings.market.add_to(flags);
  flags.add("--by-venue", settings.by_venue,
            "With --from, the table also gives each venue's shares, the volume and VWAP");
  settings.keys.add_to(flags);
  settings.backend.add_to(flags);
  add_table_flags(flags, settings.engine);
  if (!flags.parse(arguments)) return kDone;
  if (settings.files.empty() == settings.from.empty()) throw UsageError("give either a file or --from ADDR");
  require_one_of("--format", settings.format, {"table", "csv", "json"});
  if (settings.by_venue && (settings.from.empty() || settings.format != "table"))
    throw UsageError("--by-venue is for the table of a --from");
  const u32 depth = parse_depth(settings.depth);

  const Findings found = settings.from.empty() ? read_files(settings) : ask_server(settings, depth);
  print_books(found.books, depth, settings.format);
  if (settings.format == "table") fmt::print("{}", found.when);
  return report_suspicions(found.suspicions);
}

}  // namespace depthwall::cli

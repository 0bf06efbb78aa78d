#include <fmt/format.h>

#include <set>

#include "common/base/error.hpp"
#include "common/control/control_socket.hpp"
#include "common/market/market_text.hpp"
#include "common/service/log.hpp"
#include "tools/cli/book_files.hpp"
#include "tools/cli/capture_report.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/flags/count_or_all.hpp"
#include "tools/cli/flags/link_flags.hpp"
#include "tools/cli/flags/shared_flags.hpp"

namespace depthwall::cli {
namespace {

struct BookSettings : BookFileSettings {
  std::string from;
  std::string depth = "10";
  std::string format = "table";
  bool by_venue = false;
  KeyFlags keys;
};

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

FoundBooks ask_server(const BookSettings& settings, u32 depth) {
  if (!settings.at.empty()) throw UsageError("--at needs a file; a running service has only the present book");
  settings.capture.require_unused();
  control::Request request;
  request.mutable_books()->set_depth(depth);
  request.mutable_books()->set_by_venue(settings.by_venue);
  for (const std::string& symbol : settings.symbols) request.mutable_books()->add_symbols(symbol);
  const control::Reply reply = ask(settings.keys.endpoint(settings.from, "--from"), request);

  FoundBooks found{.suspicions = suspicions_in(reply.books().status()), .when = lines_on_times(reply.books().status())};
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
  settings.backend.add_threads_to(flags, BackendFlags::kThreadsForFiles);
  add_table_flags(flags, settings.engine);
  if (!flags.parse(arguments)) return kDone;
  if (settings.files.empty() == settings.from.empty()) throw UsageError("give either a file or --from ADDR");
  require_one_of("--format", settings.format, {"table", "csv", "json"});
  if (settings.by_venue && (settings.from.empty() || settings.format != "table"))
    throw UsageError("--by-venue is for the table of a --from");
  const u32 depth = parse_count_or_all("--depth", settings.depth);

  const FoundBooks found = settings.from.empty() ? read_book_files(settings) : ask_server(settings, depth);
  print_books(found.books, depth, settings.format);
  if (settings.format == "table") fmt::print("{}", found.when);
  return report_suspicions(found.suspicions);
}

}  // namespace depthwall::cli

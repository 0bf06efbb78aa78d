#include "tools/inspect/print_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "common/market/market_text.hpp"

namespace depthwall::inspect {
namespace {

using Row = std::vector<std::string>;
using Session = Inspection::Session;

// The first row is the heading, and `sides` has '<' or '>' for each column. One with nothing in it is left out.
void print_rows(const std::vector<Row>& rows, std::string_view sides) {
  if (rows.size() < 2) return;
  std::vector<std::size_t> widths(sides.size());
  for (std::size_t column = 0; column < widths.size(); ++column) {
    for (const Row& row : std::span(rows).subspan(1)) widths[column] = std::max(widths[column], row[column].size());
    if (widths[column] != 0) widths[column] = std::max(widths[column], rows[0][column].size());
  }
  fmt::print("\n");
  for (const Row& row : rows) {
    std::string text;
    for (std::size_t column = 0; column < widths.size(); ++column) {
      if (widths[column] == 0) continue;
      text += sides[column] == '<' ? fmt::format("  {:<{}}", row[column], widths[column])
                                   : fmt::format("  {:>{}}", row[column], widths[column]);
    }
    fmt::print("{}\n", text.substr(0, text.find_last_not_of(' ') + 1));
  }
}

std::string when(bool is_known, const std::string& text) { return is_known ? text : ""; }

std::string to_the_millisecond(Nanos instant) {
  return fmt::format("{}.{:03}", format_time(in_range(instant)), in_range(instant) % kSecond / kMillisecond);
}

std::string format_period(Nanos from, Nanos until) {
  const auto exactly = [](Nanos instant) {
    const std::string text = format_instant(in_range(instant));
    return text.substr(0, text.find(':') - 2) + to_the_millisecond(instant);
  };
  const bool is_one_day = new_york_day(in_range(from)) == new_york_day(in_range(until));
  return fmt::format("{} to {}", exactly(from), is_one_day ? to_the_millisecond(until) : exactly(until));
}

void print_head(const SessionReport& report) {
  const Session& session = report.facts;
  fmt::print("{}, from {}\n", title_of(session), printable(report.source));
  if (!report.addresses.empty()) fmt::print("  Sent to   {}\n", printable(report.addresses));
  if (session.end_ns() != 0) {
    fmt::print("  Stamped   {} in New York; {}\n", format_period(session.start_ns(), session.end_ns()),
               session.ended() ? "the session ended" : "no end of session");
  }
  if (session.by_receive_time())
    fmt::print("  Received  {}\n", format_period(session.first_heard_ns(), session.last_heard_ns()));
  const u64 gaps = gaps_in(session);
  fmt::print("  Holds     {}, {}{}; {}\n", count_of(session.messages(), "message"),
             count_of(session.symbols(), "symbol"),
             session.channels_size() > 1 ? ", " + count_of(session.channels_size(), "channel") : "",
             gaps == 0 ? "no gaps" : count_of(gaps, "gap"));
}

void print_losses(const Session& session) {
  if (!session.by_receive_time()) return;
  std::vector<Row> rows{{"line", "packets", "messages lost", "loss", "gaps", "longest", "from"}};
  for (const Inspection::Line& line : session.lines()) {
    const bool has_gaps = line.gaps() != 0;
    rows.push_back({line_name(session, line), format_count(line.packets()), format_count(line.messages_lost()),
                    format_share(loss_of(line)), format_count(line.gaps()),
                    when(has_gaps, format_span(line.longest_gap_ns())),
                    when(has_gaps, to_the_millisecond(line.longest_gap_time_ns()))});
  }
  print_rows(rows, "<>>>>><");
}

void print_rates(const Session& session) {
  std::vector<Row> rows{
      {"line", "first", "mean lead", "max lead", "peak messages/s", "at", "peak/ms", "peak packets/s"}};
  for (const Inspection::Line& line : session.lines()) {
    const bool has_led = line.lead_samples() != 0;
    const bool has_peak = line.has_peak_second();
    if (!has_peak && session.lines_size() == 1) continue;
    rows.push_back({line_name(session, line), when(session.lines_size() > 1, format_share(share_first(session, line))),
                    when(has_led, format_span(line.lead_mean_ns())), when(has_led, format_span(line.lead_max_ns())),
                    when(has_peak, format_count(line.peak_second().messages())),
                    when(has_peak, format_time(in_range(line.peak_second().time_ns()))),
                    when(has_peak, format_count(line.peak_millisecond().messages())),
                    when(has_peak && session.by_receive_time(), format_count(line.peak_second().packets()))});
  }
  print_rows(rows, "<>>>><>>");
}

void print_channels(const Session& session) {
  const auto is_eventful = [](const Inspection::Channel& channel) { return channel.restarts() != 0; };
  if (session.channels_size() < 2 && std::ranges::none_of(session.channels(), is_eventful)) return;
  std::vector<Row> rows{{"channel", "messages", "sequence", "lost on A", "lost on B", "restarts"}};
  for (const Inspection::Channel& channel : session.channels()) {
    Row& row = rows.emplace_back(Row{channel_words(session, channel.channel()), format_count(channel.messages()),
                                     std::to_string(channel.sequence()), "", "",
                                     channel.restarts() == 0 ? "" : format_count(channel.restarts())});
    for (const Inspection::Line& line : session.lines()) {
      if (line.line() < 2 && std::cmp_less(line.line(), channel.lost_on_lines_size()))
        row[3 + line.line()] = format_count(channel.lost_on_lines(static_cast<int>(line.line())));
    }
  }
  print_rows(rows, "<>>>>>");
}

void print_tallies(const Session& session) {
  std::vector<Row> rows{{"repaired by", "gaps", "messages", "longest"}};
  for (const Inspection::Tally& tally : session.tallies()) {
    Nanos longest = 0;
    for (const Inspection::Gap& gap : session.gaps()) {
      if (gap.repair() == tally.repair()) longest = std::max(longest, gap.duration_ns());
    }
    rows.push_back({std::string(words_for(tally.repair())), format_count(tally.gaps()), format_count(tally.messages()),
                    format_span(longest)});
  }
  print_rows(rows, "<>>>");
}

// Each kind of repair gets its turn, worst kind first, so that a thousand of one do not hide the outage of another.
std::vector<int> worst_gaps(const Session& session, std::size_t most) {
  std::map<Inspection::Repair, std::vector<int>, std::greater<>> kinds;
  for (int place = 0; place < session.gaps_size(); ++place) kinds[session.gaps(place).repair()].push_back(place);
  for (auto& [repair, places] : kinds) {
    const int first = places.front();
    std::ranges::sort(places, std::greater(), [&](int place) {
      const Inspection::Gap& gap = session.gaps(place);
      // The first that was given up is the one that spoiled the books; the others only go on from there.
      const bool is_by_time = repair != Inspection::NONE || place == first;
      return std::tuple(is_by_time ? gap.duration_ns() : 0, messages_in(gap), -place);
    });
  }
  std::vector<int> chosen;
  most = std::min<std::size_t>(most, session.gaps_size());
  for (std::size_t rank = 0; chosen.size() < most; ++rank) {
    for (const auto& [repair, places] : kinds) {
      if (rank < places.size() && chosen.size() < most) chosen.push_back(places[rank]);
    }
  }
  std::ranges::sort(chosen);
  return chosen;
}

void print_gaps(const Session& session, std::size_t most) {
  std::vector<Row> rows{{"time", "channel", "first", "last", "messages", "missed by", "repaired by", "lasted"}};
  for (const int place : worst_gaps(session, most)) {
    const Inspection::Gap& gap = session.gaps(place);
    const std::string lines = gap.lines() == 0 ? "the node" : fmt::format("{}", fmt::join(lines_of(gap), " and "));
    rows.push_back({to_the_millisecond(gap.time_ns()), channel_words(session, gap.channel()),
                    std::to_string(gap.first()), std::to_string(gap.last()), format_count(messages_in(gap)),
                    gap.late_join() ? "late join" : lines, std::string(words_for(gap.repair())),
                    format_span(gap.duration_ns())});
  }
  print_rows(rows, "<<>>><<>");
  const u64 kept = session.gaps_size();
  if (rows.size() - 1 < kept) {
    fmt::print("  These are the worst {} of {}; --rows all lists every one.\n", rows.size() - 1, count_of(kept, "gap"));
  }
  if (kept < gaps_in(session))
    fmt::print("  The journal is full: the oldest {} are only counted.\n", format_count(gaps_in(session) - kept));
}

void print_affected(const Session& session, std::size_t most) {
  std::vector<Row> rows{{"channel", "symbols affected", "times", "in all", "at the end", "symbols"}};
  for (const Inspection::Channel& channel : session.channels()) {
    if (channel.times_affected() == 0 || session.symbols() == 0) continue;
    const std::size_t symbols = channel.symbols_size();
    const std::size_t shown = std::min(symbols, most == UINT32_MAX ? most : 8);
    const std::string names =
        fmt::format("{}", fmt::join(channel.symbols().begin(), channel.symbols().begin() + shown, ", "));
    rows.push_back({channel_words(session, channel.channel()),
                    (symbols == session.symbols() && symbols > 1 ? "all " : "") + format_count(symbols),
                    format_count(channel.times_affected()), format_span(channel.affected_ns()),
                    channel.still_affected() ? "STILL MARKED" : "sound",
                    printable(names) + (shown < symbols ? ", ..." : "")});
  }
  print_rows(rows, "<>>><<");
}

void print_incomplete(const Session& session, std::size_t most) {
  std::vector<Inspection::MarkedSymbol> symbols(session.incomplete().begin(), session.incomplete().end());
  std::ranges::sort(symbols, {}, [](const Inspection::MarkedSymbol& one) {
    return std::pair(one.since_ns(), std::string_view(one.symbol()));
  });
  std::vector<Row> rows{{"incomplete book", "marked by", "for"}};
  for (const Inspection::MarkedSymbol& symbol : std::span(symbols).first(std::min(most, symbols.size()))) {
    const Nanos since = in_range(symbol.since_ns());
    rows.push_back({printable(symbol.symbol()), format_time(since),
                    format_span(std::max<Nanos>(in_range(session.last_heard_ns()) - since, 0))});
  }
  print_rows(rows, "<<>");
  if (most < symbols.size()) fmt::print("  These are the first {} of {}.\n", most, count_of(symbols.size(), "book"));
}

}  // namespace

void print_table(Report report, std::size_t rows) {
  if (report.empty()) fmt::print("No session has been heard.\n");
  for (const SessionReport& session : report) {
    if (&session != report.data()) fmt::print("\n");
    print_head(session);
    print_losses(session.facts);
    print_rates(session.facts);
    print_channels(session.facts);
    print_tallies(session.facts);
    print_gaps(session.facts, rows);
    print_affected(session.facts, rows);
    print_incomplete(session.facts, rows);
  }
}

}  // namespace depthwall::inspect

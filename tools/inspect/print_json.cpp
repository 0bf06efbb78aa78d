#include "tools/inspect/print_json.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "common/market/market_text.hpp"

namespace depthwall::inspect {
namespace {

using Json = nlohmann::ordered_json;
using Session = Inspection::Session;

// As `--at` takes it, and as Unix time if it has a date.
void add_time(Json& json, const std::string& key, Nanos instant, bool is_known = true) {
  json[key] = is_known ? Json(format_instant(in_range(instant))) : Json();
  json[key + "_unix_ns"] = is_known && is_dated(instant) ? Json(instant) : Json();
}

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json json_of(const Inspection::Peak& peak, const Session& session) {
  Json json{{"messages", peak.messages()}, {"packets", session.by_receive_time() ? Json(peak.packets()) : Json()}};
  add_time(json, "time", peak.time_ns());
  return json;
}

Json json_of(const Inspection::Line& line, const Session& session) {
  const bool has_led = line.lead_samples() != 0;
  Json json{{"line", line_name(session, line)},
            {"packets", session.by_receive_time() ? Json(line.packets()) : Json()},
            {"messages_lost", line.messages_lost()},
            {"loss", loss_of(line)},
            {"gaps", line.gaps()},
            {"messages_first", line.messages_first()},
            {"lead_samples", line.lead_samples()},
            {"lead_mean_ns", has_led ? Json(line.lead_mean_ns()) : Json()},
            {"lead_max_ns", has_led ? Json(line.lead_max_ns()) : Json()},
            {"peak_second", line.has_peak_second() ? json_of(line.peak_second(), session) : Json()},
            {"peak_millisecond", line.has_peak_second() ? json_of(line.peak_millisecond(), session) : Json()},
            {"longest_gap_ns", line.gaps() != 0 ? Json(line.longest_gap_ns()) : Json()}};
  add_time(json, "longest_gap_time", line.longest_gap_time_ns(), line.gaps() != 0);
  return json;
}

Json json_of(const Inspection::Channel& channel, const Session& session) {
  Json lost = Json::object();
  for (const Inspection::Line& line : session.lines()) {
    if (std::cmp_less(line.line(), channel.lost_on_lines_size()))
      lost[line_name(session, line)] = channel.lost_on_lines(static_cast<int>(line.line()));
  }
  Json symbols = Json::array();
  for (const std::string& symbol : channel.symbols()) symbols.push_back(printable(symbol));
  return {{"channel", channel.channel() + 1},
          {"messages", channel.messages()},
          {"sequence", channel.sequence()},
          {"restarts", channel.restarts()},
          {"messages_lost", lost},
          {"times_affected", channel.times_affected()},
          {"affected_ns", channel.affected_ns()},
          {"still_affected", channel.still_affected()},
          {"symbols_affected", symbols}};
}

Json json_of(const Inspection::Gap& gap, const Session& /*session*/) {
  Json json{{"first", gap.first()},         {"last", gap.last()},
            {"messages", messages_in(gap)}, {"channel", gap.channel() + 1},
            {"restarts", gap.restarts()},   {"lines", lines_of(gap)},
            {"late_join", gap.late_join()}, {"repair", code_of(gap.repair())}};
  add_time(json, "time", gap.time_ns());
  json["duration_ns"] = gap.duration_ns();
  return json;
}

Json json_of(const Inspection::MarkedSymbol& symbol, const Session& session) {
  Json json{{"symbol", printable(symbol.symbol())}};
  add_time(json, "since", symbol.since_ns());
  json["duration_ns"] = std::max<Nanos>(in_range(session.last_heard_ns()) - in_range(symbol.since_ns()), 0);
  return json;
}

Json head_of(const SessionReport& report) {
  const Session& session = report.facts;
  Json json{{"venue", session.venue()},
            {"feed", session.feed()},
            {"date", text_or_null(session.date())},
            {"session", text_or_null(session.name())},
            {"source", report.source},
            {"addresses", text_or_null(report.addresses)},
            {"ended", session.ended()},
            {"messages", session.messages()},
            {"symbols", session.symbols()}};
  add_time(json, "start", session.start_ns(), session.end_ns() != 0);
  add_time(json, "end", session.end_ns(), session.end_ns() != 0);
  add_time(json, "first_received", session.first_heard_ns(), session.by_receive_time());
  add_time(json, "last_received", session.last_heard_ns(), session.by_receive_time());
  json["problems"] = report.problems;
  Json& repairs = json["repairs"];
  for (int repair = 0; repair < Inspection::Repair_ARRAYSIZE; ++repair)
    repairs[std::string(code_of(static_cast<Inspection::Repair>(repair)))] = {{"gaps", 0}, {"messages", 0}};
  for (const Inspection::Tally& tally : session.tallies())
    repairs[std::string(code_of(tally.repair()))] = {{"gaps", tally.gaps()}, {"messages", tally.messages()}};
  json["gaps_unlisted"] = gaps_in(session) - std::min<u64>(gaps_in(session), session.gaps_size());
  return json;
}

// A file's name need not be UTF-8.
std::string text_of(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

// An item to a line, so that a million gaps are never one document in memory, and grep finds one.
template <class Items>
void print_list(std::string_view key, const Items& items, const Session& session, std::string_view after) {
  fmt::print("    \"{}\": [", key);
  for (const char* before = ""; const auto& item : items)
    fmt::print("{}\n      {}", std::exchange(before, ","), text_of(json_of(item, session)));
  fmt::print("{}]{}\n", items.empty() ? "" : "\n    ", after);
}

}  // namespace

void print_json(Report report) {
  fmt::print("{{\"sessions\": [");
  for (const SessionReport& one : report) {
    fmt::print("{}\n  {{\n", &one == report.data() ? "" : ",");
    const Json head = head_of(one);
    for (const auto& field : head.items()) fmt::print("    \"{}\": {},\n", field.key(), text_of(field.value()));
    const Session& session = one.facts;
    print_list("lines", session.lines(), session, ",");
    print_list("channels", session.channels(), session, ",");
    print_list("incomplete_books", session.incomplete(), session, ",");
    print_list("gaps", session.gaps(), session, "");
    fmt::print("  }}");
  }
  fmt::print("\n]}}\n");
}

}  // namespace depthwall::inspect

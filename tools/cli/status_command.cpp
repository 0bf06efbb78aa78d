#include <nlohmann/json.hpp>

#include "common/base/error.hpp"
#include "common/control/control_socket.hpp"
#include "common/market/market_text.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/flags/link_flags.hpp"
#include "tools/cli/flags/shared_flags.hpp"

namespace depthwall::cli {
namespace {

using Json = nlohmann::ordered_json;

Json channels_of(const control::Venue& venue) {
  Json channels = Json::array();
  for (const control::Channel& channel : venue.channels()) {
    const control::Channel::Loss& loss = channel.loss();
    const auto if_known = [&](u64 messages) { return channel.has_loss() ? Json(messages) : Json(); };
    channels.push_back({{"channel", channel.channel()},
                        {"state", channel.state()},
                        {"sequence", channel.sequence()},
                        {"line_a_lost", if_known(loss.line_a())},
                        {"line_b_lost", if_known(loss.line_b())},
                        {"messages_recovered", if_known(loss.recovered())},
                        {"messages_lost", if_known(loss.lost())}});
  }
  return channels;
}

void print_json(const control::Status& status) {
  Json venues = Json::array();
  for (const control::Venue& venue : status.venues()) {
    venues.push_back({{"venue", venue.venue()},
                      {"state", venue.state()},
                      {"sequence", venue.sequence()},
                      {"feed", venue.feed()},
                      {"origin", venue.origin()},
                      {"time", format_time(venue.time_of_day_ns())},
                      {"date", venue.date().empty() ? Json() : Json(venue.date())},
                      {"time_unix_ns", venue.date().empty() ? Json() : Json(venue.time_unix_ns())},
                      {"messages", venue.messages()},
                      {"messages_lost", venue.messages_lost()},
                      {"symbols", venue.symbols()},
                      {"symbols_incomplete", venue.symbols_incomplete()},
                      {"depth", venue.depth()},
                      {"volume_partial", venue.volume_partial()},
                      {"standbys", venue.standbys()},
                      {"not_standbys", std::vector(venue.not_standbys().begin(), venue.not_standbys().end())},
                      {"left_out", venue.left_out().empty() ? Json() : Json(venue.left_out())},
                      {"channels", channels_of(venue)}});
  }
  Json links = Json::array();
  for (const control::Link& link : status.links()) {
    Json& entry = links.emplace_back(Json{{"peer", link.peer()},
                                          {"is_source", link.is_source()},
                                          {"memory", link.memory()},
                                          {"transports", link.transports()},
                                          {"encrypted", link.encrypted()}});
    if (!link.is_source()) continue;
    entry.update({{"problem", link.problem()},
                  {"clock_offset_ns", link.clock_offset_ns()},
                  {"clock_uncertainty_ns", link.clock_uncertainty_ns()}});
  }
  const Json whole{{"venues", venues},
                   {"role", status.role()},
                   {"backend", status.backend()},
                   {"gpu", status.gpu().empty() ? Json() : Json(status.gpu())},
                   {"subscribers", status.subscribers()},
                   {"unreached", std::vector(status.unreached().begin(), status.unreached().end())},
                   {"clients", status.clients()},
                   {"links", links},
                   {"why_host_memory", status.why_host_memory()},
                   {"symbols_locked", status.symbols_locked()},
                   {"symbols_crossed", status.symbols_crossed()}};
  fmt::print("{}\n", whole.dump(2));
}

std::string describe(const control::Link& link) {
  if (!link.problem().empty()) return link.problem();
  std::string text = fmt::format("{} memory over {}, {}", link.memory(), link.transports(),
                                 link.encrypted() ? "encrypted" : "not encrypted");
  if (link.clock_uncertainty_ns() == 0) return text;
  return fmt::format("{}; clock {:+} us, within {}", text, link.clock_offset_ns() / kMicrosecond,
                     link.clock_uncertainty_ns() / kMicrosecond + 1);
}

void print_cluster(const control::Status& status) {
  if (status.symbols_locked() + status.symbols_crossed() != 0) {
    fmt::print("symbols locked {}; crossed {}\n", status.symbols_locked(), status.symbols_crossed());
  }
  for (const control::Venue& venue : status.venues()) {
    if (venue.standbys() != 0) fmt::print("standbys for {}: {}\n", printable(venue.venue()), venue.standbys());
    for (const std::string& why : venue.not_standbys())
      fmt::print("not a standby for {}: {}\n", printable(venue.venue()), printable(why));
    if (!venue.left_out().empty())
      fmt::print("{} is left out: {}\n", printable(venue.venue()), printable(venue.left_out()));
  }
  for (const control::Link& link : status.links()) {
    fmt::print("{} {}: {}\n", link.is_source() ? "from" : "to", printable(link.peer()), printable(describe(link)));
  }
  if (!status.gpu().empty() && !status.links().empty() && !status.why_host_memory().empty()) {
    fmt::print("links use host memory, because {}\n", printable(status.why_host_memory()));
  }
}

// A venue's one channel is left out where its row would only repeat the venue's.
void print_channels(const control::Status& status) {
  constexpr const char* kRow = "{:<10} {:>7} {:<11} {:>12} {:>12} {:>12} {:>10} {:>10}\n";
  bool has_heading = false;
  for (const control::Venue& venue : status.venues()) {
    for (const control::Channel& channel : venue.channels()) {
      const control::Channel::Loss& loss = channel.loss();
      if (venue.channels_size() == 1 && loss.line_a() + loss.line_b() + loss.recovered() == 0) continue;
      if (!std::exchange(has_heading, true))
        fmt::print(kRow, "venue", "channel", "state", "sequence", "line_a_lost", "line_b_lost", "recovered", "lost");
      const auto if_known = [&](u64 messages) { return channel.has_loss() ? std::to_string(messages) : "-"; };
      fmt::print(kRow, printable(venue.venue()), channel.channel(), printable(channel.state()), channel.sequence(),
                 if_known(loss.line_a()), if_known(loss.line_b()), if_known(loss.recovered()), if_known(loss.lost()));
    }
  }
}

void print_table(const control::Status& status) {
  fmt::print("{}; backend {}; gpu {}; subscribers {}\n", printable(status.role()), printable(status.backend()),
             status.gpu().empty() ? "none" : printable(status.gpu()), status.subscribers());
  constexpr const char* kRow = "{:<10} {:<11} {:<9} {:<10} {:<8} {:>12} {:>10} {:>8} {:>10}  {}\n";
  fmt::print(kRow, "venue", "state", "feed", "origin", "time", "sequence", "lost", "symbols", "incomplete", "date");
  for (const control::Venue& venue : status.venues()) {
    fmt::print(kRow, printable(venue.venue()), printable(venue.state()), printable(venue.feed()),
               printable(venue.origin()), format_time(venue.time_of_day_ns()), venue.sequence(), venue.messages_lost(),
               venue.symbols(), venue.symbols_incomplete(), venue.date().empty() ? "unknown" : printable(venue.date()));
  }
  print_channels(status);
  print_cluster(status);
}

}  // namespace

int run_status(const Arguments& arguments) {
  std::string from;
  std::string format = "table";
  KeyFlags keys;
  Flags flags("status", "Prints the state of a node's or aggregator's venues.");
  flags.add("--from", from, "ADDR", "Its --listen address");
  flags.add("--format", format, "table|json", "");
  keys.add_to(flags);
  if (!flags.parse(arguments)) return kDone;
  if (from.empty()) throw UsageError("--from is missing; give the --listen address of a node or aggregator");
  require_one_of("--format", format, {"table", "json"});

  control::Request request;
  request.mutable_status();
  const control::Status status = ask(keys.endpoint(from, "--from"), request).status();
  if (format == "json") {
    print_json(status);
  } else {
    print_table(status);
  }
  return report_suspicions(suspicions_in(status));
}

}  // namespace depthwall::cli

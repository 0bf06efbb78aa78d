#include <nlohmann/json.hpp>

#include "common/core/error.hpp"
#include "common/core/text.hpp"
#include "common/link/control_socket.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/shared_flags.hpp"

namespace depthwall::cli {
namespace {

void print_json(const control::Status& status) {
  using Json = nlohmann::ordered_json;
  Json venues = Json::array();
  for (const control::Venue& venue : status.venues()) {
    venues.push_back({{"venue", venue.venue()},
                      {"state", venue.state()},
                      {"sequence", venue.sequence()},
                      {"feed", venue.feed()},
                      {"origin", venue.origin()},
                      {"time", format_time(venue.time_of_day_ns())},
                      {"messages", venue.messages()},
                      {"messages_lost", venue.messages_lost()},
                      {"symbols", venue.symbols()},
                      {"symbols_incomplete", venue.symbols_incomplete()},
                      {"depth", venue.depth()},
                      {"volume_partial", venue.volume_partial()}});
  }
  const Json whole{{"venues", venues},
                   {"role", status.role()},
                   {"backend", status.backend()},
                   {"gpu", status.gpu().empty() ? Json() : Json(status.gpu())},
                   {"subscribers", status.subscribers()},
                   {"unreached", std::vector(status.unreached().begin(), status.unreached().end())}};
  fmt::print("{}\n", whole.dump(2));
}

void print_table(const control::Status& status) {
  fmt::print("{}; backend {}; gpu {}; subscribers {}\n", printable(status.role()), printable(status.backend()),
             status.gpu().empty() ? "none" : printable(status.gpu()), status.subscribers());
  constexpr const char* kRow = "{:<10} {:<11} {:<9} {:<10} {:<8} {:>12} {:>10} {:>8} {:>10}\n";
  fmt::print(kRow, "venue", "state", "feed", "origin", "time", "sequence", "lost", "symbols", "incomplete");
  for (const control::Venue& venue : status.venues()) {
    fmt::print(kRow, printable(venue.venue()), printable(venue.state()), printable(venue.feed()),
               printable(venue.origin()), format_time(venue.time_of_day_ns()), venue.sequence(), venue.messages_lost(),
               venue.symbols(), venue.symbols_incomplete());
  }
}

}  // namespace

int run_status(const Arguments& arguments) {
  std::string from;
  std::string format = "table";
  Flags flags("status", "Prints the state of a node's or aggregator's venues.");
  flags.add("--from", from, "ADDR", "Its --listen address");
  flags.add("--format", format, "table|json", "");
  if (!flags.parse(arguments)) return kDone;
  if (from.empty()) throw UsageError("--from is missing; give the --listen address of a node or aggregator");
  require_one_of("--format", format, {"table", "json"});

  control::Request request;
  request.mutable_status();
  const control::Status status = ask(Address::parse(from, "--from"), request).status();
  if (format == "json") {
    print_json(status);
  } else {
    print_table(status);
  }
  return report_doubts(doubts_in(status));
}

}  // namespace depthwall::cli

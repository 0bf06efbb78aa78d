#include <array>
#include <cstdio>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/service/connection_limits.hpp"
#include "common/service/exhaustion.hpp"
#include "common/service/flags.hpp"
#include "common/service/log.hpp"
#include "common/service/process_meters.hpp"
#include "common/service/run_loop.hpp"
#include "tools/cli/commands.hpp"

namespace depthwall::cli {
namespace {

struct Command {
  std::string_view name;
  int (*run)(const Arguments&);
  std::string_view summary;
};

constexpr std::array<Command, 18> kCommands{{
    {"demo", run_demo, "Run simulated exchanges through nodes and an aggregator to a wall"},
    {"node", run_node, "Build one exchange's books from its feed, and serve them"},
    {"aggregator", run_aggregator, "Merge nodes into one market, and serve it"},
    {"wall", run_wall, "Draw the market"},
    {"ctl", run_ctl, "Change a running wall's symbols, or fetch its picture"},
    {"book", run_book, "Print books from a file, a node or an aggregator"},
    {"ticks", run_ticks, "Write the top of each book after every message of a file"},
    {"export", run_export, "Write orders, trades, ticks, bars or status from files, as CSV or Parquet"},
    {"sweep", run_sweep, "Backtest a grid of strategy settings on a file"},
    {"status", run_status, "Print the state of a node's or aggregator's venues"},
    {"inspect", run_inspect, "Print the sessions, line loss and gaps of files or a node, and what they affected"},
    {"sim", run_sim, "Simulate an exchange, to a file or the network"},
    {"record", run_record, "Save a feed's lines as pcap"},
    {"index", run_index, "Save checkpoints beside files, so that any time is reached at once"},
    {"replay", run_replay, "Send a file to the network"},
    {"keygen", run_keygen, "Make a pair of keys"},
    {"doctor", run_doctor, "Check this host, and say how to mend what it finds"},
    {"bench", run_bench, "Measure the book engine, the cluster and the wall"},
}};

std::string overview() {
  std::string text =
      "Market-data feed handlers and a display wall, on the GPU.\n\nUsage: depthwall COMMAND [FLAGS]\n\n";
  for (const Command& command : kCommands) text += fmt::format("  {:<12}{}\n", command.name, command.summary);
  return text + "\n`depthwall COMMAND --help` lists a command's flags.\n";
}

int dispatch(const Arguments& arguments) {
  if (arguments.empty()) throw UsageError("name a command\n\n{}", overview());
  const std::string& name = arguments.front();
  for (const Command& command : kCommands) {
    if (name == command.name) return command.run({arguments.begin() + 1, arguments.end()});
  }
  if (name == "--version") {
    fmt::print("depthwall {}\n", version());
  } else if (name == "--help" || name == "-h" || name == "help") {
    fmt::print("{}", overview());
  } else {
    throw UsageError("'{}' is not a command; see `depthwall --help`", printable(name));
  }
  return kDone;
}

int run(const Arguments& arguments) {
  int code = kDone;
  try {
    code = dispatch(arguments);
  } catch (const Stopped&) {
    code = kDone;
  }
  rethrow_background_failure();
  return code;
}

}  // namespace
}  // namespace depthwall::cli

// These stand in for the C library's, which is the only way to have a say in what UCX and ZeroMQ accept.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" int accept4(int listener, sockaddr* peer, socklen_t* peer_size, int flags) {
  return depthwall::accept_within_limits(listener, peer, peer_size, flags);
}
extern "C" int accept(int listener, sockaddr* peer, socklen_t* peer_size) {
  return accept4(listener, peer, peer_size, 0);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

int main(int argc, char** argv) {
  using namespace depthwall;
  exit_on_exhaustion();
  try {
    const int code = cli::run({argv + 1, argv + argc});
    if (std::fflush(stdout) != 0) throw Failure("cannot write the results: {}", errno_text());
    return code;
  } catch (const UsageError& error) {
    log_failure(with_config_line(error.what()));
    return cli::kBadUsage;
  } catch (const std::exception& error) {
    log_failure(cause_of(error));
    return cli::kFailed;
  }
}

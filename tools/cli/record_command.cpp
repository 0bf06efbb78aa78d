#include "common/base/error.hpp"
#include "common/service/log.hpp"
#include "common/service/run_loop.hpp"
#include "node/archive/recorder.hpp"
#include "node/archive/stored_parts.hpp"
#include "node/receive/line_socket.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/flags/output_name.hpp"
#include "tools/cli/flags/shared_flags.hpp"

namespace depthwall::cli {

int run_record(const Arguments& arguments) {
  RecorderConfig config;
  LineFlags lines;
  Flags flags("record", "Saves a feed's lines as nanosecond pcap, until it is signalled.");
  flags.add("--output", config.path, "F.pcap", "The first file; later ones are numbered");
  add_rotation_flag(flags, config);
  lines.add_to(flags);
  if (!flags.parse(arguments)) return kDone;
  if (config.path.empty() || lines.lines().empty()) throw UsageError("give --line-a ADDR and --output F.pcap");
  if (config.path == "-" || config.path.ends_with(".gz") || config.path.ends_with(".zst")) {
    throw UsageError("--output is a plain file; name it F.pcap, and compress its parts afterwards");
  }
  if (config.is_folder()) throw UsageError("--output is a file, F.pcap; `node --record` takes a folder");
  require_format("--output", config.path, {".pcap"});

  catch_stop_signals();
  std::vector<LineReceiver> receivers;
  for (const Address& line : lines.lines())
    receivers.emplace_back(line, receivers.size() < lines.addresses() ? lines.via() : lines.via_b());
  ReadyReceivers ready(receivers);
  archive::require_no_writer(config, "");
  archive::Recorder recorder(config);
  Bytes records;
  Bytes slots(LineReceiver::kBurst * LineReceiver::kSlotBytes);
  const auto step = [&](Nanos now) {
    std::size_t packets = 0;
    for (const u32 index : ready.find()) {
      LineReceiver& receiver = receivers[index];
      const std::span<const Datagram> datagrams = receiver.receive(slots.data());
      for (const Datagram& one : datagrams)
        archive::append_datagram(records, one.payload, one.received_unix, one.from, receiver.line());
      packets += datagrams.size();
    }
    if (recorder.is_due(records, now)) recorder.hand_over(records, now);
    return static_cast<int>(packets);
  };
  run_until_stopped(step);
  // What came before the signal is still in the sockets.
  for (const Nanos deadline = steady_now() + kSecond; step(0) > 0 && steady_now() < deadline;) {
  }
  recorder.hand_over(records, 0);
  recorder.finish();

  log_info("saved {} packets", recorder.saved());
  std::vector<std::string> suspicions;
  if (recorder.left_out() > 0)
    suspicions.push_back(fmt::format("{} packets could not be written", recorder.left_out()));
  for (const LineReceiver& receiver : receivers) {
    if (receiver.overflows() == 0) continue;
    suspicions.push_back(
        fmt::format("{} packets overflowed the socket of {}", receiver.overflows(), receiver.line().text()));
  }
  return report_suspicions(suspicions);
}

}  // namespace depthwall::cli

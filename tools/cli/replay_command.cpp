#include <filesystem>

#include "common/base/error.hpp"
#include "common/market/market_text.hpp"
#include "common/service/log.hpp"
#include "common/service/run_loop.hpp"
#include "node/capture/open_capture.hpp"
#include "node/capture/replayer.hpp"
#include "node/index/shortcut.hpp"
#include "node/receive/line_socket.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/flags/shared_flags.hpp"

namespace depthwall::cli {
namespace {

// What has been sent cannot be taken back, so a time without a date is first looked for in the whole file, unless its
// index says what that covers.
void start_at(const TypedTime& from, const archive::IndexedCapture& capture, Replayer& replayer) {
  using archive::Shortcut;
  std::optional<Nanos> instant;
  const bool looks_ahead = !from.day && capture.path != "-" && !std::filesystem::is_other(capture.path);
  const std::optional<Shortcut> shortcut = Shortcut::find(capture, [&](const archive::Index& index) {
    StartTime start(from);
    start.cover(span_of(index));
    instant = index.is_flawless() ? start.instant()
              : looks_ahead       ? Replayer::find_start(capture.open(), from)
                                  : start.guess(span_of(index));
    return Shortcut::Wanted{*instant - Replayer::kLead, kNever, Shortcut::Past::kPlace, false};
  });
  if (!instant && looks_ahead) instant = Replayer::find_start(capture.open(), from);
  replayer.start_at(from, instant);
  if (shortcut) replayer.resume(*shortcut->checkpoint(), span_of(shortcut->index()));
}

}  // namespace

int run_replay(const Arguments& arguments) {
  std::string file;
  std::string feed;
  std::string speed = "1";
  std::string start;
  CaptureFlags capture;
  LineFlags lines;
  Flags flags("replay", "Sends a file's messages to the network, as a session of their own.");
  flags.add("file", file, "F", "A capture or BinaryFILE; - is standard input");
  flags.add("--feed", feed, kLineFeedChoices, "By default, found from the file's content");
  flags.add("--speed", speed, "X|max", "A multiple of the file's own pace");
  flags.add("--start", start, "TIME", "Leave out what came before this New York time");
  capture.add_to(flags);
  lines.add_to(flags);
  if (!flags.parse(arguments)) return kDone;
  if (file.empty() || lines.lines().empty()) throw UsageError("give a file and --line-a ADDR");
  const std::optional<TypedTime> from = start.empty() ? std::nullopt : std::optional(parse_time(start, "--start"));
  const double pace = parse_speed(speed);

  catch_stop_signals();
  const LineSender sender(lines.lines(), lines.via(), lines.via_b(), lines.addresses());
  std::unique_ptr<PacketSource> source = open_capture(file, parse_optional_feed(feed), pace, capture.choice());
  if (!has_lines(source->feed())) {
    throw Failure("{} is a {} file, which has no packets to send; node --file or wall --file can play it", file,
                  name_of(source->feed()));
  }
  lines.require_fit(source->feed());
  Replayer replayer(
      std::move(source), static_cast<u32>(unix_now() / kMillisecond),
      [&](ByteView packet, u32 address) { sender.send(packet, address); }, lines.addresses());
  if (from) start_at(*from, {file, parse_optional_feed(feed), capture.choice()}, replayer);
  for (Idler idler; !replayer.finished() && !stop_requested();) {
    const Nanos now = steady_now();
    idler.after(replayer.step(now), now);
  }
  for (int repeat = 0; repeat < 3; ++repeat) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    replayer.send_end();
  }
  log_info("sent {} messages", replayer.messages_sent());
  if (stop_requested()) return kDone;
  return report_suspicions(replayer.suspicions());
}

}  // namespace depthwall::cli

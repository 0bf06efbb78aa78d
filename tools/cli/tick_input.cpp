#include "tools/cli/tick_input.hpp"

#include <filesystem>
#include <mutex>
#include <set>
#include <utility>

#include "common/base/error.hpp"
#include "common/market/market_text.hpp"
#include "node/capture/open_capture.hpp"
#include "tools/cli/capture_report.hpp"
#include "tools/cli/progress_bar.hpp"

namespace depthwall::cli {

void TickInput::add_to(Flags& flags) {
  flags.add("file", file, "F", "A capture, plain, gzip or zstd; - is standard input");
  add_reading_flags(flags);
}

void TickInput::add_reading_flags(Flags& flags) {
  flags.add("--symbol", ticks.symbols, "S", "Only this symbol; may repeat");
  flags.add("--feed", feed, kFeedChoices, "By default, found from the file's content");
  capture.add_to(flags);
  market.add_to(flags);
  backend.add_to(flags);
  backend.add_threads_to(flags, threads_by_default);
  add_table_flags(flags, engine);
}

void TickInput::require_output(const std::string& output) const {
  if (file.empty()) throw UsageError("name a capture to read, or - for standard input");
  cli::require_output(output, file);
}

void require_output(const std::string& output, const std::string& capture) {
  if (output == "-") return;
  if (std::error_code absent; std::filesystem::equivalent(capture == "-" ? "/dev/stdin" : capture, output, absent)) {
    throw UsageError("{} is the capture itself; write to another file", output);
  }
  require_writable(output);
}

void TickInput::read(const Backend& chosen, research::TickListener& listener) const {
  CaptureChoice choice = capture.choice();
  choice.backend = chosen;
  choice.rebuilds = Rebuilds::kNone;
  const std::set<std::string> known =
      play(open_capture(file, parse_optional_feed(feed), kFlatOut, choice), file, "", chosen, listener, {});
  for (const std::string& symbol : ticks.symbols) {
    if (!known.contains(symbol)) refuse_unknown_symbol(symbol, known.size());
  }
}

std::set<std::string> TickInput::play(std::unique_ptr<PacketSource> source, const std::string& path,
                                      const std::string& venue, const Backend& chosen, research::TickListener& listener,
                                      const ProgressReport& report, const archive::Shortcut* shortcut) const {
  std::mutex listening;
  auto owned_driver = std::make_unique<ticks::TickDriver>(chosen, ticks, [&](const ticks::TickBatch& batch) {
    const std::scoped_lock lock(listening);
    listener.take(batch);
  });
  ticks::TickDriver& driver = *owned_driver;
  EngineConfig config = ticks::engine_for_ticks(chosen, engine, ticks);
  market.apply(config, venue.empty() ? source->venue() : venue, path);
  Ingest ingest(std::move(source), chosen, config, std::move(owned_driver));
  driver.read_from(ingest.engine().ring());

  std::set<std::string> known;
  std::vector<std::string> skipped;
  const auto note_names = [&](const BatchResult& batch) {
    for (const Listing& update : batch.symbols) known.insert(text_of(update.name));
  };
  const auto begin_session = [&] {
    std::unique_lock lock(listening);
    const Nanos until = listener.begin_session(ingest.span());
    lock.unlock();
    if (config.until) ingest.pass_over_after(until);
  };
  // Its callers have read the books, which leaves the driver with nothing more for the listener.
  const auto end_session = [&](bool has_ended, bool is_last, std::vector<std::string> suspicions) {
    std::ranges::move(std::exchange(skipped, {}), std::back_inserter(suspicions));
    SessionSpan span = ingest.span();
    span.has_end = has_ended;
    const std::scoped_lock lock(listening);
    listener.end_session({span, ingest.event_time(), ingest.has_passed(), is_last, std::move(suspicions)});
  };
  const auto end_earlier_session = [&](const SessionVerdict& verdict) {
    // A recording often opens with the last packets of the day before, which say nothing of any book.
    const bool is_leftover = known.empty() && verdict.has_ended && !ingest.is_other_dialect();
    std::vector<std::string> suspicions = is_leftover ? std::vector<std::string>() : verdict.suspicions;
    report_incomplete_books(ingest.engine().books(), suspicions);
    for (std::string& suspicion : suspicions) suspicion.insert(0, "in an earlier session, ");
    end_session(verdict.has_ended, false, std::move(suspicions));
  };
  const Channel* loading = nullptr;
  const auto pass_on_snapshots = [&] {
    const std::vector<Channel*>& channels = ingest.sequencer().channels();
    const auto found = std::ranges::find_if(channels, [&](const Channel* one) { return ingest.is_loading(*one); });
    const Channel* before = std::exchange(loading, found == channels.end() ? nullptr : *found);
    if (before == loading) return;
    ingest.engine().park();
    const std::scoped_lock lock(listening);
    if (loading != nullptr) return listener.begin_snapshot(loading->number());
    listener.end_snapshot(before->number(), before->next_sequence());
    skipped.push_back(
        fmt::format("the rows before sequence {} are a snapshot's, in place of messages that the node missed",
                    before->next_sequence()));
  };
  ChannelSet doubted{};
  const auto pass_on_doubts = [&] {
    pass_on_snapshots();
    const ChannelSet now = ticks.log ? ingest.doubted_channels() : doubted;
    if (std::exchange(doubted, now) == now) return;
    const std::scoped_lock lock(listening);
    listener.doubt(now);
  };
  const Ingest::Handlers handlers{.on_batch = note_names,
                                  .on_new_session = [&] { driver.forget_books(); },
                                  .on_snapshot = [&] { driver.forget_books(); },
                                  .on_first_stamp = begin_session,
                                  .on_session_end = end_earlier_session,
                                  .before_batches = pass_on_doubts};
  if (shortcut != nullptr) {
    shortcut->begin(ingest);
    known = shortcut->symbols();
    if (shortcut->checkpoint() != nullptr) begin_session();
    if (shortcut->checkpoint() != nullptr) listener.take_up(*shortcut->checkpoint());
  }
  read_to_end(ingest, [&](Nanos now) { return ingest.step(now, handlers); }, report);

  end_session(ingest.span().has_end, true, review_capture(ingest, ingest.engine().books(), path));
  known.erase("");
  return known;
}

}  // namespace depthwall::cli

#include "node/index/indexer.hpp"

#include <algorithm>
#include <ranges>

#include "common/base/error.hpp"
#include "common/service/run_loop.hpp"

namespace depthwall::archive {
namespace {

constexpr u64 kStopMessages = 250'000;
constexpr u64 kMessagesApart = 2'000'000;  // The least between checkpoints, by default.

void set_place(Index::Place& mark, const SourcePlace& place) {
  mark.set_part(place.part);
  mark.set_offset(place.offset);
}

EngineConfig for_indexing(EngineConfig engine) {
  engine.depth = 1;  // A table keeps notices, trades and the orders' places.
  engine.keeps_levels = false;
  engine.ring_bytes = std::size_t{1} << 20;  // Or the source would run far ahead of the place where a mark is due.
  return engine;
}

class Indexer {
 public:
  Indexer(const IndexedCapture& capture, const IndexConfig& config, const IndexStore& store)
      : store_(store),
        every_(config.every),
        index_(store.blank()),
        ingest_(capture.open(), Backend{.threads = config.threads}, for_indexing(capture.engine)) {
    index_.set_may_grow(ingest_.is_archive());
    for (const Index::File& file : index_.files()) file_bytes_ += static_cast<double>(file.bytes());
  }

  bool go_on_from(const IndexedCapture& capture, const Index& earlier) {
    const Index::Checkpoint& last = *earlier.checkpoints().rbegin();
    const std::optional<Checkpoint> checkpoint = store_.read(last);
    if (!checkpoint || !store_.is_whole(earlier) || !capture.can_resume(*checkpoint)) return false;
    ingest_.resume(*checkpoint);
    *index_.mutable_checkpoints() = earlier.checkpoints();
    note_span();
    note_checkpoint(last);
    return true;
  }

  IndexOutcome run(const std::function<void(const Ingest&, Nanos now)>& report) {
    const Ingest::Handlers handlers{.on_batch = [&](const BatchResult& batch) {
      note_stamps(batch.report);
      if (is_one_session()) ingest_.engine().append_trades(trades_);
    }};
    for (Idler idler; !ingest_.finished();) {
      if (stop_requested()) throw Stopped();
      const Nanos now = steady_now();
      idler.after(ingest_.step(now, handlers), now);
      report(ingest_, now);
      const bool is_due = ingest_.totals().messages >= look_at_;
      ingest_.hold_source(is_due && !ingest_.is_at_rest());
      if (is_due && ingest_.is_at_rest()) mark();
    }
    const std::string limit = finish();
    store_.write(index_);
    return {index_, false, limit};
  }

 private:
  [[nodiscard]] bool is_one_session() const {
    const SequencerCounters& counters = ingest_.sequencer().counters();
    return counters.sessions <= 1 && counters.channel_restarts + counters.repeated == 0;
  }

  // An archive's reader finds for itself where to stop.
  void note_stamps(const BatchReport& batch) {
    if (index_.stops().empty()) return;
    const Feed feed = ingest_.sequencer().feed();
    Index::Stop& stop = *index_.mutable_stops()->rbegin();
    instants_.clear();
    for (u32 packet = 0; packet < batch.packets; ++packet)
      append_instants(feed, ingest_.engine().ring().packet(batch.first_packet + packet), instants_);
    if (!instants_.empty()) stop.set_earliest_after_ns(std::min(stop.earliest_after_ns(), std::ranges::min(instants_)));
  }

  void note_span() {
    const SessionSpan span = ingest_.span();
    index_.set_first_ns(span.first);
    index_.set_last_ns(span.last);
    index_.set_day(span.day);
    index_.set_is_dated(span.is_dated);
    index_.set_has_start(span.has_start);
    index_.set_has_end(span.has_end);
  }

  [[nodiscard]] double bytes_read() const { return file_bytes_ * ingest_.source().progress().value_or(0); }

  void note_checkpoint(const Index::Checkpoint& checkpoint) {
    constexpr double kBytesApart = 11;  // Times a checkpoint's.
    checkpoint_at_ = ingest_.totals().messages + (every_ != 0 ? every_ : kMessagesApart);
    checkpoint_bytes_at_ = every_ != 0 ? 0 : bytes_read() + kBytesApart * static_cast<double>(bytes_of(checkpoint));
  }

  void mark() {
    const u64 messages = ingest_.totals().messages;
    const std::optional<SourcePlace> place = ingest_.plain_place();
    const u64 stop_messages = every_ != 0 ? std::min(every_ / 4, kStopMessages) : kStopMessages;
    look_at_ = messages + (place ? stop_messages : stop_messages / 16) + 1;
    if (!place) return;
    note_span();
    plain_until_ = ingest_.event_time();
    if (!index_.may_grow()) {
      Index::Stop& stop = *index_.add_stops();
      set_place(*stop.mutable_place(), *place);
      stop.set_earliest_after_ns(kNever);
      if (has_context(ingest_.sequencer().feed())) stop.set_earliest_after_ns(ingest_.clock().latest());
    }
    if (messages < checkpoint_at_ || bytes_read() < checkpoint_bytes_at_) return;
    Index::Checkpoint& checkpoint = *index_.add_checkpoints();
    set_place(*checkpoint.mutable_place(), *place);
    checkpoint.set_earliest_ns(ingest_.earliest_answer());
    checkpoint.set_follows_snapshot(ingest_.has_skipped_messages());
    store_.write(ingest_.checkpoint(*place), std::exchange(trades_, {}), checkpoint);
    note_checkpoint(checkpoint);
  }

  std::string finish() {
    const SessionVerdict verdict = ingest_.verdict();
    index_.set_is_flawless(is_one_session() && verdict.suspicions.empty() && !ingest_.has_skipped_messages());
    if (!is_one_session() || !verdict.suspect_channels.empty()) {
      index_.clear_stops();
      const std::string why = !is_one_session()            ? "a sequence starts again"
                              : verdict.suspicions.empty() ? "a channel is in doubt"
                                                           : verdict.suspicions.front();
      return plain_until_ == 0 ? why : fmt::format("after {}, {}", format_instant(plain_until_), why);
    }
    note_span();
    // Where stamps are offsets, they count from a clock that an earlier message set.
    const Nanos slack = has_context(ingest_.sequencer().feed()) ? StampCheck::kSlack : 0;
    Nanos earliest = kNever;
    for (Index::Stop& stop : *index_.mutable_stops() | std::views::reverse) {
      earliest = std::min(earliest, stop.earliest_after_ns());
      stop.set_earliest_after_ns(earliest == kNever ? 0 : earliest - slack);
    }
    for (const FullBook& book : index_.may_grow() ? std::vector<FullBook>() : ingest_.engine().books()) {
      Index::Symbol& symbol = *index_.add_symbols();
      symbol.set_name(book.name);
      symbol.set_channel(book.channel);
    }
    return {};
  }

  const IndexStore& store_;
  u64 every_;
  Index index_;
  Ingest ingest_;
  double file_bytes_ = 0;
  u64 look_at_ = 1;  // This and the next are counts of messages.
  u64 checkpoint_at_ = every_ != 0 ? every_ : kMessagesApart;
  double checkpoint_bytes_at_ = 0;
  Nanos plain_until_ = 0;
  std::vector<Nanos> instants_;
  PastTrades trades_;  // Since the last checkpoint.
};

}  // namespace

IndexOutcome update_index(const IndexedCapture& capture, const IndexConfig& config,
                          const std::function<void(const Ingest&, Nanos now)>& report) {
  const IndexStore store(capture);
  std::optional<IndexStore::Found> found = config.is_forced ? std::nullopt : store.read();
  if (found && !store.has_same_tables(found->index)) found.reset();
  if (found && found->is_current && store.is_whole(found->index)) return {found->index, true};
  if (found && found->index.may_grow() && !found->index.checkpoints().empty()) {
    if (Indexer indexer(capture, config, store); indexer.go_on_from(capture, found->index)) return indexer.run(report);
  }
  return Indexer(capture, config, store).run(report);
}

}  // namespace depthwall::archive

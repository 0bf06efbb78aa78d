#include "tools/research/export/venue_export.hpp"

#include <ranges>

#include "common/base/error.hpp"
#include "tools/research/export/file_schemas.hpp"

namespace depthwall::exports {
namespace {

std::unique_ptr<SchemaRows> make_schema_rows(VenueRows& rows, const Backend& backend) {
  switch (rows.settings.schema) {
    case Schema::kOrders: return make_order_rows(rows);
    case Schema::kTrades: return make_trade_rows(rows);
    case Schema::kTicks: return make_tick_rows(rows, backend);
    case Schema::kBars: return make_bar_rows(rows);
    case Schema::kStatus: return make_status_rows(rows);
    default: return make_imbalance_rows(rows);
  }
}

}  // namespace

SessionSpan dated(const SessionSpan& session, const std::string& file) {
  if (session.is_dated) return session;
  throw UsageError("{} does not say its date; give --date YYYY-MM-DD, or put the date in its name",
                   file == "-" ? "standard input" : printable(file));
}

VenueExport::VenueExport(const Settings& settings, Vocabulary& vocabulary, TimeRange& range, const Backend& backend,
                         const std::string& venue, RowBuffer::Sink sink)
    : venue_(vocabulary.number_of(venue)),
      buffer_(settings.fields().size(), vocabulary, std::move(sink)),
      rows_(settings, vocabulary, [this](std::span<i64> cells) { take_rows(cells); }),
      range_(range),
      schema_(make_schema_rows(rows_, backend)) {}

void VenueExport::take_rows(std::span<i64> cells) {
  for (; !cells.empty(); cells = cells.subspan(rows_.width())) {
    cells[kVenueColumn] = venue_;
    buffer_.add(cells.first(rows_.width()));
  }
}

void VenueExport::begin_file(const std::string& name, Feed feed, bool has_receive_times) {
  rows_.feed = feed;
  follower_.start_over();
  earlier_file_ = std::exchange(file_, name);
  is_files_first_ = true;
  follower_.has_receive_times = has_receive_times;
}

TimeRange::Bounds VenueExport::bounds_in(const SessionSpan& session) {
  TimeRange::Bounds bounds = range_.meet(session);
  if (rows_.settings.schema == Schema::kBars)
    bounds.start -= rows_.settings.interval - 1;  // The one that holds it, too.
  // A sum needs every venue's ticks from before the start too.
  if (rows_.settings.is_consolidated) bounds.start = 0;
  return bounds;
}

// A bar can lose a trade at any later time, and a flaw is reported wherever it lies.
std::optional<archive::Shortcut::Wanted> VenueExport::wanted_of(const archive::Index& index) {
  using Past = archive::Shortcut::Past;
  // Only its first messages can show that an unknown order puts every book in doubt.
  const bool may_lack_start = !index.has_start() && !index.is_flawless() && !index.may_grow();
  if (!index.is_dated() || may_lack_start) return {};
  const Schema schema = rows_.settings.schema;
  const TimeRange::Bounds bounds = bounds_in(span_of(index));
  return archive::Shortcut::Wanted{bounds.start - 1,
                                   schema != Schema::kBars && index.is_flawless() ? bounds.end : kNever,
                                   schema == Schema::kTrades ? Past::kTrades : Past::kBooks, false};
}

// Its trades are before the range, and are there for breaks to find.
void VenueExport::take_up(const Checkpoint& checkpoint) {
  std::vector<u64> sequences;
  sequences.reserve(checkpoint.standing.sequencer.channels.size());
  for (const Channel::Standing& channel : checkpoint.standing.sequencer.channels)
    sequences.push_back(std::max<u64>(channel.next_sequence, 1) - 1);
  const EngineImage& books = checkpoint.engine;
  rows_.state.take_up(states_of(rows_.feed, books.symbols), sequences, {},
                      static_cast<Nanos>(books.head.totals.event_time));
  schema_->restore(books.orders);
  for (const Trade& trade : checkpoint.trades | std::views::join) {
    schema_->take({.time = trade.time,
                   .id = trade.id,
                   .price = to_millionths(trade.price),
                   .shares = trade.shares,
                   .symbol = static_cast<u16>(trade.symbol),
                   .kind = event_log::EventKind::kTrade,
                   .channel = trade.channel,
                   .lacks_symbol = trade.kind == TradeKind::kBreak && !always_names_symbol(rows_.feed),
                   .trade_kind = trade.kind,
                   .conditions = trade.conditions},
                  {trade.time, trade.sequence, 0, trade.channel});
  }
}

Nanos VenueExport::begin_session(const SessionSpan& session) {
  const bool is_first = std::exchange(is_files_first_, false);
  if (!is_first && !session.is_dated)
    throw UsageError("{} goes on to a second day, whose date it does not say; give each day a file of its own",
                     printable(file_));
  const bool overlaps = session.is_dated && session.first + kSecond < last_session_.last;
  if (overlaps && is_first) {
    throw UsageError("{} begins at {}, before {} ends; captures of one venue must not overlap", printable(file_),
                     format_instant(session.first), printable(earlier_file_));
  }
  if (overlaps && session.day == last_session_.day) {
    throw UsageError(
        "{} starts again from {} after reaching {}, so its rows would repeat; name only the parts of one run",
        printable(file_), format_instant(session.first), format_instant(last_session_.last));
  }
  rows_.begin_session(session.first, bounds_in(dated(session, file_)));
  schema_->begin_session(session);
  return kNever;
}

void VenueExport::doubt(const ChannelSet& channels) { follower_.doubt(channels); }

void VenueExport::take(const ticks::TickBatch& batch) {
  schema_->begin_batch(batch);
  follower_.begin_batch(*batch.log);
  for (const event_log::LoggedPacket& packet : batch.log->packets()) follower_.take(packet);
  for (const Listing& listing : batch.listings) {
    if (rows_.state.follow(listing)) schema_->note_symbol(listing.symbol);
  }
}

void VenueExport::end_session(const research::SessionEnd& session) {
  for (const std::string& suspicion : session.suspicions) suspicions_.emplace_back(file_, suspicion);
  if (session.span.is_dated) last_session_ = session.span;
  if (session.span.is_dated && !first_session_) first_session_ = session.span;
  schema_->end_session(session.span);
  if (!session.is_last) follower_.start_over();
}

std::vector<std::pair<std::string, std::string>> VenueExport::finish() {
  if (!rows_.finish()) throw Failure("{}: no message tells the time", file_);
  buffer_.flush();
  if (const std::optional<std::string> why =
          first_session_ ? range_.suspicion(*first_session_, last_session_) : std::nullopt)
    suspicions_.emplace_back(file_, *why);
  return suspicions_;
}

}  // namespace depthwall::exports

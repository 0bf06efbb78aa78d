#include "node/records/serve/reader.hpp"

#include <utility>

#include "common/base/error.hpp"
#include "common/base/time_text.hpp"
#include "common/market/spelling.hpp"

namespace depthwall::records {
namespace {

void write_session(const Session& session, control::Session& into) {
  into.set_id(session.id);
  if (session.date != kNoDate) into.set_date(format_date(session.date));
}

Position position_of(const control::Position& given) {
  if (given.sequences_size() > int{kChannelsMax} || !is_instant(given.time_ns()) ||
      std::ranges::count(given.sequences(), UINT64_MAX) != 0)
    throw UsageError("`after` is not a position that a stream gave");
  const control::Session& session = given.session();
  return {{session.id(), session.date().empty() ? kNoDate : parse_date(session.date(), "`after`")},
          {given.sequences().begin(), given.sequences().end()},
          given.time_ns(),
          given.suspect_in(),
          {given.fingerprints().begin(), given.fingerprints().end()}};
}

void write_part(const BatchPart& part, control::Records& records) {
  records.set_first(part.is_first);
  records.set_last(part.is_last);
  records.set_snapshot(part.is_snapshot);
  records.set_state(std::string(name_of(part.state)));
  for (const Gap& gap : part.missed) {
    control::Missed& missed = *records.add_missed();
    write_session(gap.session, *missed.mutable_session());
    missed.set_channel(gap.channel);
    missed.set_first(gap.first);
    missed.set_last(gap.last);
  }
  if (!part.position) return;
  control::Position& position = *records.mutable_position();
  write_session(part.position->session, *position.mutable_session());
  position.mutable_sequences()->Add(part.position->sequences.begin(), part.position->sequences.end());
  position.mutable_fingerprints()->Add(part.position->fingerprints.begin(), part.position->fingerprints.end());
  position.set_time_ns(part.position->time);
  position.set_suspect_in(part.position->suspect_in);
}

}  // namespace

exports::Settings settings_of(const control::RecordsRequest& request) {
  using exports::Schema;
  const auto* const name = std::ranges::find(exports::kSchemaNames, request.schema());
  if (name == exports::kSchemaNames.end())
    throw UsageError("the schema must be one of orders, trades, ticks, bars, status and imbalances");
  exports::Settings settings{.schema = static_cast<Schema>(name - exports::kSchemaNames.begin()),
                             .has_receive_times = true};
  const auto is_name = [](const std::string& symbol) { return !symbol.empty() && symbol.size() <= sizeof(Name); };
  if (request.symbols_size() > int{kSymbolsMax} || !std::ranges::all_of(request.symbols(), is_name))
    throw UsageError("name up to {} symbols, of 1 to {} bytes each", kSymbolsMax, sizeof(Name));
  for (const std::string& symbol : request.symbols()) settings.symbols.insert(common_spelling(symbol));
  if (request.depth() != 0) {
    if (settings.schema != Schema::kTicks || request.depth() > kDepthMax)
      throw UsageError("a depth is for ticks, and from 1 to {}", kDepthMax);
    settings.depth = request.depth();
  }
  if (request.interval_ns() != 0) {
    settings.interval = request.interval_ns();
    if (settings.schema != Schema::kBars || settings.interval < kMillisecond || settings.interval > kDay)
      throw UsageError("an interval is for bars, and from 1 ms to a day");
  }
  if (request.has_after()) position_of(request.after());
  return settings;
}

Reader::Reader(const VenueRecords& venue, std::string venue_name, std::shared_ptr<History> history,
               const control::RecordsRequest& request, Nanos now)
    : venue_(venue), venue_name_(std::move(venue_name)), history_(std::move(history)) {
  if (request.stands_by()) return;
  cursor_.emplace(history_, request.has_after() ? std::optional(position_of(request.after())) : std::nullopt, now);
  for (const table::Field& field : history_->settings.fields()) {
    control::Records::Column& column = *next_.add_columns();
    column.set_name(field.name);
    column.set_type(static_cast<control::Records::Column::Type>(field.type));
    column.set_nullable(field.is_nullable);
  }
}

std::optional<BatchPart> Reader::next_part(Nanos now) {
  if (cursor_) return cursor_->next(now);
  if (now < beat_at_) return {};
  beat_at_ = now + Cursor::kHeartbeat;
  return history_->read(
      [](const History::Published& seen) { return BatchPart{.state = seen.state, .failure = seen.failure}; });
}

std::optional<Message> Reader::next(Nanos now) {
  constexpr std::size_t kWordsAtOnce = 4096;
  if (!part_) part_ = next_part(now);
  if (!part_) return {};
  Message message;
  if (!part_->failure.empty()) {
    message.reply.set_error(part_->failure);
    return message;
  }
  control::Records& records = *message.reply.mutable_records() = std::exchange(next_, {});
  if (cursor_) {
    table::Words words = history_->vocabulary.words_from(words_sent_, kWordsAtOnce);
    words_sent_ += words.size();
    for (std::string& word : words) records.add_words(std::move(word));
    if (words.size() == kWordsAtOnce) return message;
  }
  message.part = std::move(*part_);
  part_.reset();
  if (is_trusted(message.part.state) && venue_.has_ingest_stalled(now)) message.part.state = State::kStale;
  write_part(message.part, records);
  if (records.has_position()) records.mutable_position()->set_venue(venue_name_);
  return message;
}

}  // namespace depthwall::records

#include "feeds/dbn/reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "common/base/text.hpp"

namespace depthwall::dbn {
namespace {

using Kind = Reader::Record::Kind;

Date utc_day(Nanos instant) { return static_cast<Date>(instant / kDay); }

// The record after the first, if that is an order's.
std::optional<Mbo> next_in(ByteView input) {
  const ByteView rest = input.subspan(record_bytes(input));
  return rest.size() >= sizeof(Mbo) && rest[1] == kMbo ? std::optional(read_mbo(rest)) : std::nullopt;
}

// A trade with no aggressor is an auction's if its fills have no side either, and of a hidden order if it has none.
TradeKind kind_of(const Mbo& trade, const std::optional<Mbo>& next) {
  if (trade.side != 'N') return TradeKind::kDisplayed;
  if (!next || next->action != 'F' || next->instrument != trade.instrument) return TradeKind::kHidden;
  return next->side == 'N' ? TradeKind::kCross : TradeKind::kDisplayed;
}

Action action_of(const Mbo& mbo) {
  const bool is_order = !mbo.has(kTopOfBook) && !mbo.has(kAggregated);
  const bool has_price = mbo.price >= 0 && mbo.price <= kPriceMax && mbo.price % kMillionth == 0;
  const bool can_rest = is_order && has_price && (mbo.side == 'B' || mbo.side == 'A');
  switch (mbo.action) {
    case 'A': return can_rest ? Action::kAdd : Action::kUnusable;
    case 'M': return can_rest ? Action::kModify : Action::kUnusable;
    case 'C': return is_order ? Action::kReduce : Action::kUnusable;
    case 'T': return has_price ? Action::kTrade : Action::kUnusable;
    case 'R': return Action::kClearSymbol;
    case 'F':
    case 'N': return Action::kDefine;
    default: return Action::kUnusable;
  }
}

// Whether the record is a cancel that takes off shares that a fill of the same time has told of.
bool follows_fill(const Mbo& mbo, Book& book) {
  if (!book.fills.empty() && book.fills_time != mbo.event_time) book.fills = decltype(book.fills)();
  if (mbo.action == 'F') {
    book.fills_time = mbo.event_time;
    book.fills[mbo.order] += mbo.size;
    return false;
  }
  const auto fill = book.fills.empty() ? book.fills.end() : book.fills.find(mbo.order);
  if (fill == book.fills.end() || (mbo.action != 'C' && mbo.action != 'M')) return false;
  const bool follows = mbo.action == 'C' && mbo.size <= fill->second;
  fill->second = follows ? fill->second - mbo.size : 0;
  return follows;
}

}  // namespace

Reader::Record Reader::damaged(std::string why) {
  damage_ = std::move(why);
  return {Kind::kDamaged};
}

Reader::Record Reader::look(ByteView input, bool is_last) {
  if (!damage_.empty()) return {Kind::kDamaged};
  if (input.size() < kHeaderBytes) return {Kind::kNeedsBytes};
  if (input[1] != kMbo && is_dbn(input)) return damaged("another DBN file is joined on, which must be read by itself");
  const std::size_t bytes = record_bytes(input);
  const std::size_t order_bytes = sizeof(Mbo) + (metadata_.has_send_times ? kSendTimeBytes : 0);
  if (input[1] == kMbo ? bytes != order_bytes : bytes < kHeaderBytes)
    return damaged(fmt::format("a record has a length of {} bytes, which its type cannot have", bytes));
  if (input.size() < bytes) return {Kind::kNeedsBytes};
  if (input[1] != kMbo) return look_at_other(input.first(bytes));
  const Mbo mbo = read_mbo(input);
  if (!is_last && input.size() < bytes + sizeof(Mbo) && depends_on_next(mbo)) return {Kind::kNeedsBytes};
  return look_at_order(mbo, bytes);
}

Reader::Record Reader::look_at_other(ByteView record) {
  const u8 type = record[1];
  if (type == kError)
    return damaged(fmt::format("Databento reports an error: {}", printable(text_in(record.subspan(kHeaderBytes)))));
  if (!metadata_.is_mixed && type != kSymbolMapping && type != kSystem && type != kDefinition)
    return damaged(fmt::format("a record has the type {:#04x}, which the schema mbo does not have", type));
  return {Kind::kOther, record.size()};
}

// A stock exchange's session is its trading date. Elsewhere orders rest for days, so the books may start over only
// where the snapshots of a UTC midnight bring them back.
Reader::Record Reader::look_at_order(const Mbo& mbo, std::size_t bytes) {
  if (publisher_ && *publisher_ != mbo.publisher) {
    return damaged(
        fmt::format("it mixes the venues of publishers {} and {}, which need a file each", *publisher_, mbo.publisher));
  }
  const Nanos received = mbo.received();
  if (!Mbo::is_known(received)) return damaged("a record has no time");
  Record record{Kind::kMessage, bytes, mbo.time(), received, false, mbo.action == 'R' || mbo.has(kSnapshot)};
  const Date date = date_of(mbo);
  if (date < date_ && received < latest_received_ - kHour) return damaged("a record goes back to an earlier day");
  if (date <= date_ || !has_orders_) return record;
  if (received >= metadata_.end) return damaged("a record is of a later day than the file's end");
  record.starts_session = is_us_stock_exchange(mbo.publisher) || (record.only_prepares && received % kDay == 0);
  return record;
}

Date Reader::date_of(const Mbo& mbo) const {
  const Nanos received = mbo.received();
  if (!is_us_stock_exchange(mbo.publisher)) return utc_day(received);
  // The date turns at half past the hour, and working it out for every record would be slow.
  constexpr Nanos kHalfHour = kHour / 2;
  return received / kHalfHour == latest_received_ / kHalfHour ? date_ : day_from_night(received);
}

// Databento begins each UTC day with a snapshot of every book that has orders.
bool Reader::begins_with_books_empty() const {
  constexpr Nanos kNightSessionsFrom = 20'788 * kDay;  // December 2026.
  const Nanos start = metadata_.start;
  if (is_later_session_ || start % kDay == 0) return true;
  if (!is_us_stock_exchange(publisher_.value_or(0)) || start < 0 || start >= kNightSessionsFrom) return false;
  return new_york_time_of_day(start) <= 4 * kHour || new_york_time_of_day(start) >= kEvening;
}

bool Reader::depends_on_next(const Mbo& mbo) const {
  if (mbo.action == 'T') return mbo.side == 'N';
  return !mbo.has(kLastOfEvent) && (mbo.has(kSnapshot) ? !ends_snapshots_ : mbo.action == 'R');
}

// A lone clear, and the last record of an older file's snapshot, come without the flag.
bool Reader::ends_event(const Mbo& mbo, const std::optional<Mbo>& next) const {
  if (mbo.has(kLastOfEvent) || mbo.action == 'T' || !depends_on_next(mbo)) return mbo.has(kLastOfEvent);
  return next && (next->instrument != mbo.instrument || next->received() != mbo.received() ||
                  next->has(kSnapshot) != mbo.has(kSnapshot));
}

u32 Reader::take(ByteView input, u8* blocks) {
  if (input[1] == kMbo) return take_order(read_mbo(input), next_in(input), blocks);
  note_symbol(input.first(record_bytes(input)));
  return 0;
}

void Reader::note_symbol(ByteView record) {
  const std::size_t width = metadata_.symbol_bytes;
  const std::size_t mapped_at = kHeaderBytes + width + (metadata_.version == 1 ? 0 : 2);
  const std::size_t at = record[1] == kSymbolMapping ? mapped_at : metadata_.version < 3 ? 200 : 238;
  if ((record[1] == kSymbolMapping || record[1] == kDefinition) && at + width <= record.size())
    instruments_.note_symbol(static_cast<u32>(load_little<4>(&record[4])), text_in(record.subspan(at, width)));
}

// True once for a book, since the engine's mark stays.
bool Reader::raises_doubt(const Mbo& mbo, Book& book) {
  const bool is_first = !std::exchange(book.has_records, true);
  const bool lacks_past = std::exchange(book.has_changed_id, false) || (is_first && !begins_with_books_empty());
  const bool is_late = lacks_past && mbo.action != 'R' && !mbo.has(kSnapshot);
  if (book.is_doubted || (!is_late && !mbo.has(kMaybeBadBook))) return false;
  ++(is_late ? late_books_ : bad_books_);
  book.is_doubted = true;
  return true;
}

u32 Reader::take_order(const Mbo& mbo, const std::optional<Mbo>& next, u8* blocks) {
  Book* book = instruments_.book_of(mbo.instrument, utc_day(mbo.received()));
  if (book == nullptr) {
    damaged(fmt::format("instrument {} is one too many, or cannot be given a name of its own", mbo.instrument));
    return 0;
  }
  publisher_ = mbo.publisher;
  if (!has_orders_) date_ = date_of(mbo);
  latest_received_ = mbo.received();
  ends_snapshots_ |= mbo.has(kSnapshot) && mbo.has(kLastOfEvent);

  // An older file's snapshot does not begin with a clear.
  u32 written = 0;
  const Nanos snapshot_time = mbo.has(kSnapshot) ? mbo.received() : 0;
  const bool starts_snapshot = std::exchange(book->snapshot_time, snapshot_time) != snapshot_time && snapshot_time != 0;
  if (starts_snapshot && book->has_orders && mbo.action != 'R') {
    const Message clear{
        .action = Action::kClearSymbol, .event_complete = false, .time = mbo.time(), .name = book->name};
    write_block(blocks + kBlockBytes * written++, clear, date_);
  }

  Message message{.action = action_of(mbo),
                  .side = mbo.side == 'A' ? kAsk : kBid,
                  .event_complete = ends_event(mbo, next),
                  .is_doubted = raises_doubt(mbo, *book),
                  .is_execution = follows_fill(mbo, *book),
                  .time = mbo.time(),
                  .name = book->name,
                  .order = mbo.order,
                  .shares = mbo.size};
  if (message.action == Action::kAdd || message.action == Action::kModify || message.action == Action::kTrade)
    message.price = mbo.price / kMillionth;
  if (message.action == Action::kTrade) {
    message.trade_kind = kind_of(mbo, next);
    message.aggressor = mbo.side == 'B' ? 'B' : mbo.side == 'A' ? 'S' : 0;
  }
  if (mbo.action != 'R') has_orders_ = book->has_orders = true;
  // The clears that open a UTC day come in New York's evening, but are for the date to come.
  const bool opens_day = !has_orders_ && mbo.received() % kDay == 0;
  write_block(blocks + kBlockBytes * written++, message, opens_day ? utc_day(mbo.received()) : date_);
  return written;
}

void Reader::start_new_session() {
  instruments_.start_new_session();
  has_orders_ = false;
  is_later_session_ = true;
  late_books_ = bad_books_ = 0;
}

void Reader::save(ImageWriter& writer) const {
  writer.put(publisher_, date_, latest_received_, has_orders_, ends_snapshots_, late_books_, bad_books_);
  instruments_.save(writer);
}

void Reader::restore(ImageReader& reader) {
  reader.take(publisher_, date_, latest_received_, has_orders_, ends_snapshots_, late_books_, bad_books_);
  instruments_.restore(reader);
}

std::string Reader::notice() const {
  std::vector<std::string> parts;
  if (late_books_ != 0) {
    parts.push_back(fmt::format(
        "books that begin mid-session, with no snapshot or clear: {} (ask for data from 00:00 UTC)", late_books_));
  }
  if (bad_books_ != 0) parts.push_back(fmt::format("books that Databento flags as maybe wrong: {}", bad_books_));
  if (std::string numbered = instruments_.notice(); !numbered.empty()) parts.push_back(std::move(numbered));
  return fmt::format("{}", fmt::join(parts, "; "));
}

// A dataset is named for its venue and feed, as in XNAS.ITCH.
std::string Reader::venue() const {
  const std::string venue = metadata_.dataset.substr(0, metadata_.dataset.find('.'));
  const bool is_code = venue.size() <= 8 && std::ranges::all_of(venue, [](char c) { return c >= 'A' && c <= 'Z'; });
  return is_code ? venue : "";
}

}  // namespace depthwall::dbn

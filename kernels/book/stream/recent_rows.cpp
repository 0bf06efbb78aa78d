#include "kernels/book/stream/recent_rows.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace depthwall::book {
namespace {

constexpr u32 kChangeShift = 16;
constexpr auto kRowWords = [] {
  std::array<u32, kColumns> words{};
  for (u32 column = 0; column < kColumns; ++column) words[column] = words_on_link(column);
  return words;
}();

bool is_wanted(const WantedSymbols* wanted, u64 label) {
  return wanted == nullptr || wanted->has(static_cast<u16>(label));
}

}  // namespace

RecentRows::RecentRows() {
  for (u32 column = 0; column < kColumns; ++column) columns_[column].words.resize(kRows * (1 + kRowWords[column]));
}

void RecentRows::add(const Delta& delta) {
  for (u32 at = 0; at < delta.head.words;) {
    const auto which = static_cast<u32>(delta.words[at] >> Delta::kColumnShift);
    const u32 words = kRowWords[which];
    Column& column = columns_[which];
    u64* entry = &column.words[(which == kTrades ? trades_++ : column.rows++) % kRows * (1 + words)];
    column.whole_after = std::max(column.whole_after, entry[0] >> kChangeShift);
    entry[0] = changes_ << kChangeShift | delta.head.symbol;
    if (which == kTrades) ++at;  // It has no address on the link.
    for (u32 word = 0; word < words; ++word) entry[1 + word] = delta.words[at++];
    if (which != kTrades) entry[1] &= (u64{1} << Delta::kColumnShift) - 1;
  }
  for (u32 lacking = delta.head.lacking_columns; lacking != 0; lacking &= lacking - 1)
    columns_[std::countr_zero(lacking)].whole_after = changes_;
}

void RecentRows::forget(u64 logged) {
  begin_change();
  for (Column& column : columns_) column.whole_after = changes_;
  first_trade_ = trades_ = logged;
  show();
}

bool RecentRows::covers(const CutJob& job, const HostJob& on_host) const {
  for (u32 columns = job.columns & ~column_bit(kTrades); columns != 0; columns &= columns - 1) {
    const u32 column = std::countr_zero(columns);
    if (job.since[column] == 0 || change_numbered(on_host.since[column]) < columns_[column].whole_after) return false;
  }
  const bool has_trades = job.log_from >= first_trade_ && trades_ - job.log_from <= kRows;
  return job.slice == 0 && ((job.columns & column_bit(kTrades)) == 0 || has_trades);
}

// A receiver's kernel stores rows in no order, so each may come only once. The picks are newest first.
void RecentRows::drop_older_copies(std::size_t first) {
  if (picked_.size() - first < 2) return;
  const std::size_t mask = std::bit_ceil(4 * (picked_.size() - first)) - 1;
  seen_.assign(mask + 1, 0);
  const auto is_copy = [&](const u64* row) {
    const u64 key = row[0] + 1;
    for (std::size_t at = key * 0x9E3779B97F4A7C15ULL >> 48;; ++at) {
      u64& seen = seen_[at & mask];
      if (seen == 0 || seen == key) return std::exchange(seen, key) == key;
    }
  };
  std::size_t kept = first;
  for (const u64* row : std::span(picked_).subspan(first)) {
    if (!is_copy(row)) picked_[kept++] = row;
  }
  picked_.resize(kept);
}

u32 RecentRows::pick_rows(u32 which, u64 after, const WantedSymbols* wanted) {
  const Column& column = columns_[which];
  const std::size_t first = picked_.size();
  for (u64 row = column.rows; row-- > column.rows - std::min<u64>(column.rows, kRows);) {
    const u64* entry = &column.words[row % kRows * (1 + kRowWords[which])];
    const u64 change = entry[0] >> kChangeShift;
    if (change <= after) break;
    if (change <= shown_ && is_wanted(wanted, entry[0])) picked_.push_back(entry + 1);
  }
  drop_older_copies(first);
  return static_cast<u32>(picked_.size() - first);
}

u32 RecentRows::pick_trades(u64 from, const WantedSymbols* wanted) {
  const std::size_t first = picked_.size();
  for (u64 position = from; position < shown_trades_; ++position) {
    const u64* entry = &columns_[kTrades].words[position % kRows * (1 + kRowWords[kTrades])];
    if (is_wanted(wanted, entry[0])) picked_.push_back(entry + 1);
  }
  return static_cast<u32>(picked_.size() - first);
}

CutResult RecentRows::cut(const CutJob& job, const HostJob& on_host) {
  CutResult result{};
  picked_.clear();
  for (u32 columns = job.columns; columns != 0; columns &= columns - 1) {
    const u32 column = std::countr_zero(columns);
    const WantedSymbols* wanted = column >= kLevels ? on_host.wanted : nullptr;
    result.rows[column] = column == kTrades ? pick_trades(job.log_from, wanted)
                                            : pick_rows(column, change_numbered(on_host.since[column]), wanted);
  }
  if (picked_.empty() || result.bytes() > job.room_bytes) return result;
  auto* out = reinterpret_cast<Word*>(job.out);
  u64 place = 0;
  u64 checksum = 0;
  std::span<const u64* const> rest = picked_;
  for (u32 column = 0; column < kColumns; rest = rest.subspan(result.rows[column++])) {
    for (const u64* row : rest.first(result.rows[column])) {
      for (const u64 word : std::span(row, kRowWords[column])) {
        out[place].bits = word;
        checksum += word_checksum(word, place++);
      }
    }
  }
  result.checksum = checksum;
  return result;
}

}  // namespace depthwall::book

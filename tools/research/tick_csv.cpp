#include "tools/research/tick_csv.hpp"

#include <zstd.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "common/base/parallel.hpp"
#include "common/market/market_text.hpp"
#include "node/rows/symbol_name.hpp"
#include "tools/research/tick_order.hpp"

namespace depthwall::research {
namespace {

constexpr std::size_t kSliceLetters = std::size_t{4} << 20;  // At the most; real rows are a third as long.
constexpr std::size_t kHeadLettersMax = 128;
constexpr std::size_t kSharesLettersMax = 20;

char* write_digits(char* out, u64 value, int digits) {
  for (int i = digits; i-- > 0; value /= 10) out[i] = static_cast<char>('0' + value % 10);
  return out + digits;
}

char* write_time(char* out, Nanos instant) {
  const Nanos time = new_york_time_of_day(instant);
  out = write_digits(out, time / kHour, 2);
  *out++ = ':';
  out = write_digits(out, time / kMinute % 60, 2);
  *out++ = ':';
  out = write_digits(out, time / kSecond % 60, 2);
  *out++ = '.';
  return write_digits(out, time % kSecond, 9);
}

char* write_rung(char* out, const ticks::Rung& rung) {
  *out++ = ',';
  if (rung.shares != 0) out = write_millionths(out, rung.price);
  *out++ = ',';
  return rung.shares == 0 ? out : std::to_chars(out, out + kSharesLettersMax, rung.shares).ptr;
}

char* write_row(char* out, Nanos time, const std::string& symbol, const ticks::Rung* rungs, u32 depth) {
  out = write_time(out, time);
  *out++ = ',';
  out = std::ranges::copy(symbol, out).out;
  for (u32 level = 0; level < depth; ++level) out = write_rung(write_rung(out, rungs[level]), rungs[depth + level]);
  *out++ = '\n';
  return out;
}

bool is_empty(const ticks::Rung* rungs, u32 depth) { return rungs[0].shares == 0 && rungs[depth].shares == 0; }

}  // namespace

TickCsv::TickCsv(Backend backend, u32 depth, std::string path)
    : backend_(std::move(backend)), depth_(depth), path_(std::move(path)) {}

// Each slice is a zstd frame of its own, and frames laid end to end are one stream.
void TickCsv::finish_slice(Slice& slice, std::size_t letters) const {
  slice.ready = {slice.text.data(), letters};
  if (!in_capitals(path_).ends_with(".ZST")) return;
  slice.packed.resize(std::max(slice.packed.size(), ZSTD_compressBound(letters)));
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  const std::size_t bytes =
      ZSTD_compress2(context.get(), slice.packed.data(), slice.packed.size(), slice.text.data(), letters);
  if (ZSTD_isError(bytes) != 0) throw Failure("cannot compress {}: {}", path_, ZSTD_getErrorName(bytes));
  slice.ready = {slice.packed.data(), bytes};
}

OutputFile& TickCsv::file() {
  if (file_) return *file_;
  Slice heading{"time,symbol"};
  for (u32 level = 1; level <= depth_; ++level) {
    heading.text += fmt::format(",bid_price_{0},bid_shares_{0},ask_price_{0},ask_shares_{0}", level);
  }
  heading.text += '\n';
  finish_slice(heading, heading.text.size());
  OutputFile& opened = file_.emplace(path_);
  opened.write(heading.ready);
  return opened;
}

void TickCsv::order_rows(const ticks::TickBatch& batch, const ticks::TickHead* heads, const ticks::Rung* rungs) {
  for (u32 tick = 0; tick < batch.rows.count; ++tick) {
    const u16 symbol = heads[tick].symbol;
    if (tick + 1 == batch.rows.count || heads[tick + 1].symbol != symbol) {
      fields_[symbol] = csv_field(name_or_locate(text_of(batch.names[symbol]), symbol));
      shows_levels_[symbol] = !is_empty(rungs + std::size_t{2} * depth_ * tick, depth_);
    }
  }
  order_ = in_feed_order({heads, batch.rows.count}, batch.messages);
}

// A channel's restart has no stamp, so its rows take that of the next row, even one of a later batch.
void TickCsv::stamp_resets(ticks::TickHead* heads, const ticks::Rung* rungs) {
  const auto is_reset = [&](u32 tick) {
    return heads[tick].time == 0 && is_empty(rungs + std::size_t{2} * depth_ * tick, depth_);
  };
  std::size_t stamped = order_.size();
  while (stamped > 0 && is_reset(order_[stamped - 1])) --stamped;
  for (std::size_t at = stamped; at-- > 0;) {
    if (is_reset(order_[at])) heads[order_[at]].time = heads[order_[at + 1]].time;
  }
  if (stamped > 0) write_emptied(heads[order_.front()].time);
  for (const u32 tick : std::span(order_).subspan(stamped)) emptied_.push_back(fields_[heads[tick].symbol]);
  order_.resize(stamped);
}

void TickCsv::write_emptied(Nanos time) {
  const std::vector<ticks::Rung> none(std::size_t{2} * depth_);
  Slice rows{std::string(emptied_.size() * (kHeadLettersMax + 2 * none.size()), ' ')};
  char* out = rows.text.data();
  for (const std::string& symbol : std::exchange(emptied_, {})) out = write_row(out, time, symbol, none.data(), depth_);
  if (out == rows.text.data()) return;
  finish_slice(rows, out - rows.text.data());
  file().write(rows.ready);
}

Nanos TickCsv::begin_session(const SessionSpan& session) {
  write_emptied(session.first);
  return kNever;
}

void TickCsv::end_session(const SessionEnd& session) {
  latest_ = std::max(latest_, session.span.last);
  std::ranges::copy(session.suspicions, std::back_inserter(suspicions_));
  for (u32 symbol = 0; symbol < kSymbolsMax && !session.is_last; ++symbol) {
    if (shows_levels_[symbol]) emptied_.push_back(fields_[symbol]);
    shows_levels_[symbol] = false;
  }
}

void TickCsv::take(const ticks::TickBatch& batch) {
  const std::size_t width = 2 * depth_;
  ticks::TickHead* heads = heads_.fit(backend_, batch.rows.count, Placement::kPinned);
  ticks::Rung* rungs = rungs_.fit(backend_, batch.rows.count * width, Placement::kPinned);
  bulk::copy(backend_, heads, batch.rows.heads, batch.rows.count);
  bulk::copy(backend_, rungs, batch.rows.rungs, batch.rows.count * width);

  order_rows(batch, heads, rungs);
  stamp_resets(heads, rungs);

  const std::size_t slice_rows = kSliceLetters / (kHeadLettersMax + width * (kPriceLettersMax + kSharesLettersMax + 2));
  const unsigned threads = usable_cores();
  slices_.resize(std::size_t{2} * threads);
  for (std::span<const u32> left = order_; !left.empty();) {
    const std::size_t count = std::min(slices_.size(), (left.size() - 1) / slice_rows + 1);
    for_each_in_parallel(count, threads, [&](std::size_t number) {
      Slice& slice = slices_[number];
      slice.text.resize(kSliceLetters);
      char* out = slice.text.data();
      for (std::size_t at = number * slice_rows; at < std::min((number + 1) * slice_rows, left.size()); ++at) {
        const ticks::TickHead& head = heads[left[at]];
        out = write_row(out, head.time, fields_[head.symbol], rungs + left[at] * width, depth_);
      }
      finish_slice(slice, out - slice.text.data());
    });
    for (const Slice& slice : std::span(slices_).first(count)) file().write(slice.ready);
    left = left.subspan(std::min(count * slice_rows, left.size()));
  }
}

std::vector<std::string> TickCsv::close() {
  write_emptied(latest_);
  file().close();
  return suspicions_;
}

}  // namespace depthwall::research

#include "tests/support/images.hpp"

#include <algorithm>
#include <cstring>

#include "common/base/error.hpp"
#include "kernels/publish/host_cut.hpp"

namespace depthwall::test {

// The table is written here as well, so that each change builds on those before it.
void TestVenue::set_level(const Changes::LevelChange& change) {
  const ColumnView& column = table().columns[kLevels];
  const std::span slots(column.of<Level>(change.symbol) + column.first_slot(change.side), info.depth);
  auto slot = std::ranges::find_if(
      slots, [&](const Level& level) { return level.shares != 0 && level.price == change.level.price; });
  if (slot == slots.end() && change.level.shares == 0) return;
  if (slot == slots.end()) slot = std::ranges::find(slots, 0, &Level::shares);
  if (slot == slots.end()) throw Failure("a test's ladder is full");
  *slot = change.level.shares == 0 ? Level{} : change.level;
  levels_.push_back({{change.symbol, column.first_slot(change.side) + static_cast<u32>(slot - slots.begin())}, *slot});

  const std::vector<Level> ladder = SymbolImage(*this, change.symbol).ladder(change.side);
  Quote& quote = *table().columns[kQuotes].of<Quote>(change.symbol);
  quote.prices[change.side] = ladder.empty() ? 0 : ladder[0].price;
  quote.shares[change.side] = ladder.empty() ? 0 : ladder[0].shares;
  quote.levels[change.side] = ladder.size();
  quotes_.push_back({{change.symbol}, quote});
}

void TestVenue::add_trade(const Trade& trade) {
  BarSeries series = SymbolImage(*this, trade.symbol).bars();
  const u32 count_before = series.count;
  for (u32 slot = series.add(bar_of(trade)); slot < std::max(series.count, count_before); ++slot) {
    Bar& bar = table().columns[kBars].of<Bar>(trade.symbol)[slot] = slot < series.count ? series.bars[slot] : Bar{};
    bar.width = series.width;
    bars_.push_back({{trade.symbol, slot}, bar});
  }
  Totals& totals = *table().columns[kTotals].of<Totals>(trade.symbol);
  absorb(totals.day, bar_of(trade));
  totals.set_turnover(totals.turnover() + turnover_of(trade));
  totals_.push_back({{trade.symbol}, totals});
  trades_.push_back(trade);
  trades_.back().ordinal = trades_.size();
}

VenueChanges TestVenue::apply(const Changes& changes) {
  std::apply([](auto&... rows) { (rows.clear(), ...); },
             std::tie(listings_, quotes_, totals_, notices_, levels_, bars_, trades_));
  for (const Listing& listing : changes.symbols) listings_.push_back({{listing.symbol}, listing});
  for (const Changes::LevelChange& change : changes.levels) set_level(change);
  for (const Trade& trade : changes.trades) add_trade(trade);
  const auto notices_of = [&](u32 symbol) -> Notices& { return *table().columns[kNotices].of<Notices>(symbol); };
  for (const auto& [symbol, price] : changes.prior_closes) {
    notices_of(symbol).prior_close = price;
    notices_.push_back({{symbol}, notices_of(symbol)});
  }
  for (const auto& [symbol, imbalance] : changes.imbalances) {
    notices_of(symbol).imbalance = imbalance;
    notices_.push_back({{symbol}, notices_of(symbol)});
  }
  return apply(FrameRows{listings_, quotes_, totals_, notices_, levels_, {}, bars_, trades_});
}

void TestVenue::clear() {
  const std::vector<ChannelInfo> kept = channels;
  apply(Frame{{.kind = FrameKind::kSnapshot, .info = info, .session = session, .restarts = restarts}, kept});
}

Bytes frame_of(const VenueImage& image, u32 since, u64 logged, u64 number) {
  FrameHeader header{.kind = since == 0 ? FrameKind::kSnapshot : FrameKind::kUpdate,
                     .number = number,
                     .info = image.info,
                     .session = image.session};
  std::array<Bytes, kParts.size()> parts;
  for (const Part part : kParts) {
    CutJob job{.log_from = std::min(logged, image.logged), .columns = kPartColumns[part]};
    job.since.fill(since);
    parts[part].resize(job.room_bytes = publish::cut_image(image, {&job, 1})[0].bytes());
    job.out = parts[part].data();
    const CutResult result = publish::cut_image(image, {&job, 1})[0];
    header.part_checksums[part] = result.checksum;
    for (u32 column = 0; column < kColumns; ++column) header.rows[column] += result.rows[column];
  }
  return encode_frame(header, image.channels, {parts[0], parts[1], parts[2]});
}

std::string decode_frame(ByteView bytes, Frame& frame) {
  const std::string fault = open_frame(bytes, {}, frame);
  return fault.empty() ? read_parts(frame) : fault;
}

void reseal(Bytes& frame) {
  FrameHeader header{};
  if (frame.size() < sizeof header) return;
  std::memcpy(&header, frame.data(), sizeof header);
  ByteView rest = ByteView(frame).subspan(sizeof header);
  if (header.magic != kFrameMagic || rest.size() < header.channels * sizeof(ChannelInfo)) return;
  const std::span channels(reinterpret_cast<const ChannelInfo*>(rest.data()), header.channels);
  rest = rest.subspan(channels.size_bytes());
  PartBytes parts;
  for (const Part part : kParts) {
    if (header.is_apart[part] != 0) continue;
    if (rest.size() < header.bytes_of(part)) return;
    parts[part] = rest.first(header.bytes_of(part));
    rest = rest.subspan(parts[part].size());
    header.part_checksums[part] = checksum_of(parts[part]);
  }
  frame = encode_frame(header, channels, parts);
}

std::string rows_of(const VenueImage& image) {
  std::string text;
  for (const auto& [name, symbol] : image.by_name()) {
    const Quote& quote = symbol->quote();
    const Imbalance& imbalance = symbol->notices().imbalance;
    text += fmt::format("{} {}: {}x{} {}x{}, {} traded, closed {}, {} over", name, name_of(symbol->own_state()),
                        quote.prices[kBid], quote.shares[kBid], quote.prices[kAsk], quote.shares[kAsk],
                        symbol->volume(), symbol->notices().prior_close, imbalance.shares);
    for (const Side side : {kBid, kAsk}) {
      for (const Level& level : symbol->ladder(side))
        text += fmt::format(" {}x{}/{}", level.price, level.shares, level.orders);
    }
    const BarSeries series = symbol->bars();
    for (const Bar& bar : std::span(series.bars).first(series.count))
      text += fmt::format(" [{} {} {} {} {} {}]", bar.first_time, bar.open, bar.high, bar.low, bar.close, bar.volume);
    text += '\n';
  }
  return text;
}

}  // namespace depthwall::test

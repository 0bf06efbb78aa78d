#include "wall/market/survey.hpp"

#include <utility>

#include "common/base/error.hpp"
#include "common/market/market_text.hpp"

namespace depthwall {

Survey::Survey(const MarketTable& table, stage::Stager& stager)
    : table_(table),
      stager_(stager),
      pool_(std::make_shared<BlockPool>(stager.backend(), Placement::kSparse, 8 << 20, std::size_t{4} << 30)) {}

void Survey::look_for(Ranking ranking, const std::vector<std::string>& among) {
  ranking_ = ranking;
  among_.clear();
  sent_version_.reset();
  for (const std::string& symbol : among) {
    for (const std::string& name : spellings_of(symbol)) among_.insert(name);
  }
}

template <class T>
T* Survey::lend(Block& block, std::size_t count) {
  block = {};
  block = pool_->take(count * sizeof(T));
  if (!block) throw Failure("there is no memory left to rank {} symbols in", order_.size());
  return reinterpret_cast<T*>(block.data.get());
}

// Late listings go on the end, where room is kept. Only when that runs out are the tiles sorted again.
void Survey::send_instruments() {
  const std::size_t rows = table_.rows().size();
  if (rows > places_) {
    order_.clear();
    for (const auto& [name, row] : table_.by_name()) order_.push_back(row);
    places_ = rows + rows / 64;
    sorted_ = rows;
  }
  while (order_.size() < rows) order_.push_back(order_.size());
  std::vector<stage::Instrument> instruments;
  instruments.reserve(rows);
  for (const u32 row : order_) {
    stage::Instrument& instrument = instruments.emplace_back(table_.instrument_of(table_.rows()[row]));
    instrument.is_asked_for = !among_.empty() && among_.contains(text_of(instrument.name));
  }
  lend<stage::Instrument>(instruments_, rows);
  if (rows != 0) instruments_.write(instruments.data());
}

void Survey::run(VenueInfos infos, const stage::Sources& sources, const std::vector<std::string>& holders) {
  if (std::exchange(sent_version_, table_.version()) != table_.version()) send_instruments();
  stage::Survey survey{.sources = sources,
                       .ranking = ranking_,
                       .has_asked_for = !among_.empty(),
                       .count = static_cast<u32>(order_.size()),
                       .sorted = static_cast<u32>(sorted_),
                       .spare_tiles = static_cast<u32>(places_ - order_.size()),
                       .instruments = reinterpret_cast<const stage::Instrument*>(instruments_.data.get())};
  for (const u32 venues : time_axes(infos))
    survey.axes[survey.axis_count++] = {venues, (venues & current_venues(infos)) != 0, latest_time(infos, venues)};
  for (const std::string& symbol : holders) {
    if (const MarketTable::Row* row = table_.find(symbol))
      survey.holders.at(survey.holder_count++) = table_.instrument_of(*row);
  }
  std::array<Block, 4> scratch;
  const std::size_t entries = (stage::kFirstAxis + survey.axis_count) * order_.size();
  survey.points = lend<double>(scratch[0], entries);
  survey.finalists = lend<stage::Score>(scratch[1], entries);
  survey.tiles = lend<stage::Tile>(scratch[2], order_.size());
  survey.tiles_in_runs = lend<u32>(scratch[3], order_.size() / stage::kTileRun + 1);
  stager_.send(stage::CommandKind::kSurvey, survey);
  stager_.finish();

  claims_.clear();
  for (u32 axis = 0; axis < survey.axis_count; ++axis) {
    const stage::SurveyReply::Claims& found = reply().axes[axis];
    std::map<std::string, double>& interests = claims_.emplace_back(Claims{survey.axes[axis].venues}).interests;
    for (u32 holder = 0; holder < survey.holder_count; ++holder) {
      if (found.holders[holder] > 0) interests[text_of(survey.holders[holder].name)] = found.holders[holder];
    }
    for (const stage::Score& leader : std::span(found.leaders).first(found.leader_count))
      interests[text_of(table_.rows()[order_[leader.instrument]].instrument.name)] = leader.points;
  }
}

}  // namespace depthwall

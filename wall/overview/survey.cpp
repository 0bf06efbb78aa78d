#include "wall/overview/survey.hpp"

#include "common/market/market_text.hpp"

namespace depthwall {

void Survey::run(VenueInfos infos, const stage::Sources& sources, const Layout& layout,
                 const std::vector<std::string>& holders) {
  const stage::Instrument* instruments = instruments_.current();
  stage::Survey survey{.sources = sources,
                       .ranking = layout.focus,
                       .has_asked_for = instruments_.has_asked_for(),
                       .count = instruments_.count(),
                       .movers_floor = layout.movers_floor,
                       .instruments = instruments};
  for (const u32 venues : time_axes(infos))
    survey.axes[survey.axis_count++] = {venues, (venues & current_venues(infos)) != 0, latest_time(infos, venues)};
  for (const std::string& symbol : holders) {
    if (const MarketTable::Row* row = table_.find(symbol))
      survey.holders.at(survey.holder_count++) = table_.instrument_of(*row);
  }
  std::array<Block, 2> scratch;
  const std::size_t entries = std::size_t{stage::kFirstAxis + survey.axis_count} * survey.count;
  survey.points = instruments_.lend<double>(scratch[0], entries);
  survey.finalists = instruments_.lend<stage::Score>(scratch[1], entries);
  survey.figures = instruments_.lend<stage::Figures>(figures_block_, survey.count, true);
  figures_ = {survey.figures, survey.count};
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
      interests[text_of(instruments_.name_of(leader.instrument))] = leader.points;
  }
}

}  // namespace depthwall

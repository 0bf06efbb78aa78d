// The `status` and `imbalances` schemas.
#include "common/market/spelling.hpp"
#include "feeds/status.hpp"
#include "node/rows/schema_rows.hpp"

namespace depthwall::exports {
namespace {

i64 price_cell(std::optional<Millionths> price) { return price ? from_millionths(*price) : table::kNull; }

class StatusRows final : public SchemaRows {
 public:
  explicit StatusRows(VenueRows& rows) : rows_(rows) {}

  void take(const event_log::Event& event, const Origin& origin) override {
    if (event.kind != event_log::EventKind::kStatus) return;
    const MessageStatus said = status_in(rows_.feed, rows_.log->bytes_of(event), event.decimals);
    if (said.notices.empty()) return;
    using Subject = MessageStatus::Subject;
    const std::string name = common_spelling(text_of(unpacked_name(said.name)));
    if (said.subject == Subject::kNamedSymbol && !rows_.state.wants(name)) return;
    const std::optional<u32> symbol =
        said.subject == Subject::kEnginesSymbol ? event.symbol : rows_.state.number_of(name);
    Vocabulary& words = rows_.vocabulary;
    for (const StatusNotice& notice : said.notices) {
      const std::array cells{words.number_of(notice.kind), words.number_of(notice.status),
                             words.number_of(notice.code), words.number_of(notice.reason),
                             price_cell(notice.price),     price_cell(notice.low),
                             price_cell(notice.high)};
      symbol ? rows_.add(origin, *symbol, cells)
             : rows_.add(origin, words.number_of(name), rows_.state.state_of(origin.channel), cells);
    }
  }

 private:
  VenueRows& rows_;
};

class ImbalanceRows final : public SchemaRows {
 public:
  explicit ImbalanceRows(VenueRows& rows) : rows_(rows) {}

  void take(const event_log::Event& event, const Origin& origin) override {
    if (event.kind != event_log::EventKind::kImbalance) return;
    rows_.add(origin, event.symbol,
              std::array{auctions_[static_cast<u8>(event.auction)],
                         event.price == 0 ? table::kNull : from_millionths(event.price), count_cell(event.id),
                         count_cell(event.shares), event.shares == 0 ? Vocabulary::kEmpty : sides_[event.side]});
  }

 private:
  VenueRows& rows_;
  std::array<i64, 2> sides_{rows_.vocabulary.number_of("B"), rows_.vocabulary.number_of("S")};
  std::array<i64, 3> auctions_{rows_.vocabulary.number_of("opening"), rows_.vocabulary.number_of("closing"),
                               rows_.vocabulary.number_of("other")};
};

}  // namespace

std::unique_ptr<SchemaRows> make_status_rows(VenueRows& rows) { return std::make_unique<StatusRows>(rows); }
std::unique_ptr<SchemaRows> make_imbalance_rows(VenueRows& rows) { return std::make_unique<ImbalanceRows>(rows); }

}  // namespace depthwall::exports

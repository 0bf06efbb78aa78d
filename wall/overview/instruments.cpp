#include "wall/overview/instruments.hpp"

#include <utility>

#include "common/market/market_text.hpp"

namespace depthwall {
namespace {

constexpr std::size_t kFirstBytes = 8 << 20;  // Enough for every US listing, since growing parks resident kernels.
constexpr std::size_t kBytesMax = std::size_t{4} << 30;

}  // namespace

Instruments::Instruments(const MarketTable& table, const Backend& backend)
    : table_(table),
      pool_(std::make_shared<BlockPool>(backend, Placement::kSparse, kFirstBytes, kBytesMax)),
      pinned_(std::make_shared<BlockPool>(backend, Placement::kPinned, kFirstBytes / 2, kBytesMax)) {}

void Instruments::ask_for(const std::vector<std::string>& symbols) {
  asked_for_.clear();
  sent_version_.reset();
  for (const std::string& symbol : symbols) {
    for (const std::string& name : spellings_of(symbol)) asked_for_.insert(name);
  }
}

const stage::Instrument* Instruments::current() {
  if (std::exchange(sent_version_, table_.version()) != table_.version()) {
    copies_.clear();
    for (const MarketTable::Row& row : table_.rows()) {
      stage::Instrument& instrument = copies_.emplace_back(table_.instrument_of(row));
      instrument.is_asked_for = has_asked_for() && asked_for_.contains(text_of(instrument.name));
    }
    lend<stage::Instrument>(block_, copies_.size());
    if (!copies_.empty()) block_.write(copies_.data());
  }
  return reinterpret_cast<const stage::Instrument*>(block_.data.get());
}

}  // namespace depthwall

#include "aggregator/relay.hpp"

#include <set>

#include "common/market/market_text.hpp"
#include "kernels/publish/host_cut.hpp"

namespace depthwall {

class Relay::ImageSource final : public TableSource {
 public:
  ImageSource(const VenueImage& image, Relay& relay) : image_(image), relay_(relay) {}

  [[nodiscard]] const VenueHead& head() const override { return image_; }
  [[nodiscard]] const Backend& backend() const override { return cpu_; }
  [[nodiscard]] u32 log_trades() const override { return VenueImage::kLogTrades; }
  [[nodiscard]] u64 log_after(const SessionReach& reach) const override { return image_.log_after(reach); }

  void start_cut(const CutRequest& request) override {
    jobs_.assign(request.jobs.begin(), request.jobs.end());
    after_ = request.waits_for_change ? image_.version : 0;
    if (request.wide_symbols.empty()) return;
    std::vector<std::string>& names = relay_.wide_symbols_[image_.info.venue] = {};
    for (const u32 symbol : request.wide_symbols) {
      if (const SymbolImage* found = image_.find(symbol - 1)) names.push_back(text_of(found->name));
    }
    relay_.has_new_wide_symbols_ = true;
  }

  void hurry_cut() override { after_ = 0; }

  std::optional<std::span<const CutResult>> take_cut() override {
    if (after_ == image_.version) return {};
    return results_ = publish::cut_image(image_, jobs_);
  }

 private:
  const VenueImage& image_;
  Relay& relay_;
  Backend cpu_;
  std::vector<CutJob> jobs_;
  u32 after_ = 0;
  std::vector<CutResult> results_;
};

Relay::Relay(Publisher& publisher) : publisher_(publisher) {}
Relay::~Relay() = default;

void Relay::on_snapshot(const VenueImage& image, Nanos /*now*/) {
  std::unique_ptr<ImageSource>& source = sources_[&image];
  if (!source) source = std::make_unique<ImageSource>(image, *this);
  publisher_.offer(*source);
}

void Relay::on_update(const VenueImage& image, const VenueChanges& /*changes*/, Nanos received_unix, Nanos /*now*/) {
  publisher_.note_change(image.info.venue, received_unix);
}

std::optional<std::vector<std::string>> Relay::take_wide_symbols() {
  if (!std::exchange(has_new_wide_symbols_, false)) return {};
  std::set<std::string> all;
  for (const auto& [venue, names] : wide_symbols_) all.insert(names.begin(), names.end());
  return std::vector(all.begin(), all.end());
}

}  // namespace depthwall

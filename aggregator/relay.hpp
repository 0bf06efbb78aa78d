// Publishes the images that an aggregator has in use. Frames are cut from them by the code that a node's kernel runs.
#pragma once

#include "common/link/publisher.hpp"
#include "common/market/venue_listener.hpp"

namespace depthwall {

class Relay final : public VenueListener {
 public:
  explicit Relay(Publisher& publisher);
  ~Relay() override;

  void on_snapshot(const VenueImage& image, Nanos now) override;
  void on_update(const VenueImage& image, const VenueChanges& changes, Nanos received_unix, Nanos now) override;

  // The symbols whose wide ladders its subscribers want, if they have changed. They must be asked for upstream.
  std::optional<std::vector<std::string>> take_wide_symbols();

 private:
  class ImageSource;

  Publisher& publisher_;
  std::map<const VenueImage*, std::unique_ptr<ImageSource>> sources_;
  std::map<Name, std::vector<std::string>> wide_symbols_;
  bool has_new_wide_symbols_ = false;
};

}  // namespace depthwall

// Keeps an aggregator's or a wall's sources as its config lists them, and their symbols as its symbol map names them.
#pragma once

#include "common/service/watched_file.hpp"
#include "tools/cli/flags/link_flags.hpp"
#include "tools/cli/unheard_venues.hpp"

namespace depthwall::cli {

class FollowedSources {
 public:
  // Throws UsageError. `own` is the address at which an aggregator must not follow itself.
  FollowedSources(const SourceFlags& sources, const KeyFlags& keys, const Invocation& invocation,
                  const std::optional<Address>& own = {});

  // Any thread.
  [[nodiscard]] std::vector<Endpoint> endpoints() const { return config_ ? *config_->value() : first_; }

  // Any thread.
  [[nodiscard]] std::shared_ptr<const Spelling> spelling() const {
    return symbol_map_ ? symbol_map_->value() : std::make_shared<Spelling>();
  }

  // The market must outlive the steps. Throws if a source cannot be dialled.
  void start(Aggregator& market, const LinkMemory& memory);

  // With the market's lock, if it has one.
  void step(Nanos now);

 private:
  using Endpoints = std::vector<Endpoint>;

  // An uplink lasts as long as the process, while the --server-key for its address may change.
  struct Known {
    std::mutex mutex;
    CurrentKeys keys;
    bool is_listed = true;
  };

  void apply(const Endpoints& endpoints, Nanos now);

  Endpoints first_;
  std::shared_ptr<WatchedFile<Endpoints>> config_;
  std::shared_ptr<const Endpoints> applied_;
  std::optional<WatchedFile<Spelling>> symbol_map_;
  std::shared_ptr<UnheardVenues> unheard_ = std::make_shared<UnheardVenues>();
  SubscriberOptions options_;
  Aggregator* market_ = nullptr;
  LinkMemory memory_;
  std::map<std::string, std::shared_ptr<Known>> known_;  // By address.
  Nanos look_at_ = 0;
};

}  // namespace depthwall::cli

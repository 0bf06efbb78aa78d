#include "tools/cli/followed_sources.hpp"

#include "common/service/followed_config.hpp"
#include "wall/input/symbol_map.hpp"

namespace depthwall::cli {
namespace {

std::vector<Endpoint> endpoints_of(const SourceFlags& sources, const KeyFlags& keys,
                                   const std::optional<Address>& own) {
  std::vector<Endpoint> endpoints = keys.endpoints(sources.from, "--from");
  for (const Endpoint& source : endpoints) {
    if (own && source.address.text() == own->text())
      throw UsageError("--from {} is this aggregator's own --listen", own->text());
  }
  return endpoints;
}

}  // namespace

FollowedSources::FollowedSources(const SourceFlags& sources, const KeyFlags& keys, const Invocation& invocation,
                                 const std::optional<Address>& own)
    : first_(endpoints_of(sources, keys, own)) {
  if (first_.empty()) return;
  const auto read = [keys, invocation, own](std::string_view text) {
    SourceFlags new_sources;
    KeyFlags new_keys;
    Flags flags("", "");
    new_sources.add_to(flags);
    new_keys.add_to(flags);
    flags.parse_again(invocation, text);
    if (new_sources.from.empty()) throw UsageError("--from is missing; give each source's --listen address");
    return endpoints_of(new_sources, {keys.key, new_keys.server_keys, keys.ring}, own);
  };
  config_ = follow_config<Endpoints>(invocation, {"from", "server-key"}, read);
  if (sources.symbol_map.empty()) return;
  options_ = {.spelling = symbol_map_.emplace(sources.symbol_map, "--symbol-map", parse_symbol_map).value(),
              .on_new_venue = [unheard = unheard_](const std::string& venue, Nanos now) { unheard->hear(venue, now); }};
  unheard_->expect(options_.spelling->first_mentions, 0);
}

void FollowedSources::start(Aggregator& market, const LinkMemory& memory) {
  market_ = &market;
  memory_ = memory;
  apply(first_, 0);
}

// All that can fail comes before any change.
void FollowedSources::apply(const Endpoints& endpoints, Nanos now) {
  std::map<std::string, CurrentKeys> listed;
  std::vector<std::pair<std::shared_ptr<Known>, std::unique_ptr<Uplink>>> added;
  for (const Endpoint& source : endpoints) {
    const std::string name = source.address.text();
    if (!listed.emplace(name, source.keys).second) continue;
    if (const auto found = known_.find(name); found != known_.end()) {
      if (!found->second->keys == !source.keys) continue;
      throw UsageError("only a restart changes the --server-key of {} to or from `none`", name);
    }
    const auto known = std::make_shared<Known>();
    const CurrentKeys keys = [known] {
      const std::scoped_lock lock(known->mutex);
      return known->keys();
    };
    known->keys = source.keys;
    added.emplace_back(known, connect_uplink({source.address, source.keys ? keys : nullptr}, memory_));
  }
  for (auto& [name, known] : known_) {
    const auto found = listed.find(name);
    const bool was_listed = std::exchange(known->is_listed, found != listed.end());
    if (was_listed && !known->is_listed) market_->remove_source(name, now);
    if (!was_listed && known->is_listed) market_->restore_source(name);
    const std::scoped_lock lock(known->mutex);
    if (known->is_listed) known->keys = found->second;
  }
  for (auto& [known, uplink] : added) {
    known_.emplace(uplink->name(), known);
    market_->subscribe(std::move(uplink), options_);
  }
}

void FollowedSources::step(Nanos now) {
  if (now < look_at_) return;
  look_at_ = now + 100 * kMillisecond;
  unheard_->step(now);
  const std::shared_ptr<const Spelling> spelling = symbol_map_ ? symbol_map_->value() : options_.spelling;
  if (spelling != options_.spelling) {
    unheard_->expect(spelling->first_mentions, now);
    if (spelling->overrides != options_.spelling->overrides) market_->respell(spelling);
    options_.spelling = spelling;
  }
  const std::shared_ptr<const Endpoints> endpoints = config_ ? config_->value() : nullptr;
  if (std::exchange(applied_, endpoints) == endpoints) return;
  try {
    apply(*endpoints, now);
  } catch (const std::runtime_error& error) {
    log_warning("keeping the last sources after all: {}", error.what());
  }
}

}  // namespace depthwall::cli

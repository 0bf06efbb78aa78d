#include "tools/bench/wall/path_costs.hpp"

namespace depthwall::bench {
namespace {

u64 total_of(const Metrics::Family& family) {
  u64 total = 0;
  for (const auto& [labels, meter] : family.meters) total += meter.value();
  return total;
}

}  // namespace

PathCosts PathCosts::read(std::span<const Metrics* const> sources) {
  PathCosts costs;
  for (const Metrics* metrics : sources) {
    metrics->for_each([&](const std::string& name, const Metrics::Family& family) {
      if (name == "depthwall_frames_skipped_total") costs.frames_skipped += total_of(family);
      if (name == "depthwall_link_conflations_total") costs.conflations += total_of(family);
      if (name == "depthwall_messages_total") costs.messages += total_of(family);
      if (name == "depthwall_link_sent_bytes_total") costs.link_bytes += total_of(family);
      if (name == "depthwall_link_gpu_received_bytes_total") costs.gpu_bytes_received += total_of(family);
      if (name == "depthwall_web_frames_total") costs.web_frames += total_of(family);
      if (name == "depthwall_web_sent_bytes_total") costs.web_bytes += total_of(family);
      if (name != "depthwall_stage_latency_seconds") return;
      for (const auto& [labels, histogram] : family.histograms) {
        Stage& stage = costs.stages[labels.at("stage")];
        stage.seconds += histogram.sum_seconds();
        stage.passes += histogram.count();
      }
    });
  }
  return costs;
}

PathCosts PathCosts::since(const PathCosts& earlier) const {
  PathCosts added{stages,
                  frames_skipped - earlier.frames_skipped,
                  conflations - earlier.conflations,
                  messages - earlier.messages,
                  link_bytes - earlier.link_bytes,
                  gpu_bytes_received - earlier.gpu_bytes_received,
                  web_frames - earlier.web_frames,
                  web_bytes - earlier.web_bytes};
  for (const auto& [name, before] : earlier.stages) {
    added.stages[name].seconds -= before.seconds;
    added.stages[name].passes -= before.passes;
  }
  std::erase_if(added.stages, [](const auto& entry) { return entry.second.passes == 0; });
  return added;
}

}  // namespace depthwall::bench

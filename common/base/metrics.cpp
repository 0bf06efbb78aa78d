#include "common/base/metrics.hpp"

#include <algorithm>

namespace depthwall {

void Histogram::observe(Nanos span, u64 times) {
  span = std::max<Nanos>(span, 0);
  std::size_t bucket = 0;
  while (bucket < kBoundsUs.size() && span > kBoundsUs[bucket] * kMicrosecond) ++bucket;
  buckets[bucket].add(times);
  sum_seconds_.store(sum_seconds() + to_seconds(span) * static_cast<double>(times), std::memory_order_relaxed);
}

u64 Histogram::count() const {
  u64 total = 0;
  for (const Meter& bucket : buckets) total += bucket.value();
  return total;
}

Metrics::Family& Metrics::family(const std::string& name, const std::string& help, Kind kind) {
  return families_.try_emplace("depthwall_" + name, Family{kind, help}).first->second;
}

Meter& Metrics::counter(const std::string& name, const std::string& help, const Labels& labels) {
  const std::scoped_lock lock(mutex_);
  return family(name, help, Kind::kCounter).meters[labels];
}

Meter& Metrics::gauge(const std::string& name, const std::string& help, const Labels& labels) {
  const std::scoped_lock lock(mutex_);
  return family(name, help, Kind::kGauge).meters[labels];
}

Meter& Metrics::span(const std::string& name, const std::string& help, const Labels& labels) {
  const std::scoped_lock lock(mutex_);
  return family(name, help, Kind::kSpan).meters[labels];
}

Meter& Metrics::real(const std::string& name, const std::string& help, const Labels& labels) {
  const std::scoped_lock lock(mutex_);
  return family(name, help, Kind::kReal).meters[labels];
}

Histogram& Metrics::histogram(const std::string& name, const std::string& help, const Labels& labels) {
  const std::scoped_lock lock(mutex_);
  return family(name, help, Kind::kHistogram).histograms[labels];
}

Histogram& Metrics::stage_latency(const std::string& stage, Labels labels) {
  labels["stage"] = stage;
  return histogram("stage_latency_seconds", "Time spent in one stage of the path.", labels);
}

void Metrics::set_hidden(const std::string& label, const std::string& value, bool is_hidden) {
  const std::scoped_lock lock(mutex_);
  for (auto& [name, family] : families_) {
    std::map<Labels, Meter>& from = is_hidden ? family.meters : hidden_[name];
    std::map<Labels, Meter>& into = is_hidden ? hidden_[name] : family.meters;
    for (auto next = from.begin(); next != from.end();) {
      const auto series = next++;
      const auto found = series->first.find(label);
      if (found != series->first.end() && found->second == value) into.insert(from.extract(series));
    }
  }
}

void Metrics::sample_on_reading(std::function<void()> sample) {
  const std::scoped_lock lock(samplers_mutex_);
  samplers_.push_back(std::move(sample));
}

void Metrics::for_each(const std::function<void(const std::string&, const Family&)>& visit) const {
  {
    const std::scoped_lock lock(samplers_mutex_);
    for (const auto& sample : samplers_) sample();
  }
  const std::scoped_lock lock(mutex_);
  for (const auto& [name, family] : families_) visit(name, family);
}

}  // namespace depthwall

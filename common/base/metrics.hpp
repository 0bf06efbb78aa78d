// Counters, gauges and latency histograms. Each series has one writer, which never takes a lock.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "common/base/clock.hpp"

namespace depthwall {

class Meter {
 public:
  void set(u64 value) { value_.store(value, std::memory_order_relaxed); }
  void add(u64 amount = 1) { set(value() + amount); }
  [[nodiscard]] u64 value() const { return value_.load(std::memory_order_relaxed); }

  // For a series from Metrics::real().
  void set_real(double value) { set(std::bit_cast<u64>(value)); }
  [[nodiscard]] double real() const { return std::bit_cast<double>(value()); }

 private:
  std::atomic<u64> value_{0};
};

// Stamps a series from Metrics::span() with the time whenever a count has moved.
class LastMoved {
 public:
  explicit LastMoved(Meter& stamp) : stamp_(&stamp) {}

  void watch(u64 count) {
    if (std::exchange(count_, count) != count) stamp_->set(unix_now());
  }

 private:
  Meter* stamp_;
  u64 count_ = 0;
};

struct Histogram {
  static constexpr std::array<Nanos, 19> kBoundsUs{
      1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10000, 20000, 50000, 100000, 200000, 500000, 1000000};

  std::array<Meter, kBoundsUs.size() + 1> buckets;

  // A negative span, which unsynchronised hosts can produce, counts as zero.
  void observe(Nanos span, u64 times = 1);

  [[nodiscard]] u64 count() const;
  [[nodiscard]] double sum_seconds() const { return sum_seconds_.load(std::memory_order_relaxed); }

 private:
  std::atomic<double> sum_seconds_{0};  // Nanoseconds for each message would wrap 64 bits within days.
};

using Labels = std::map<std::string, std::string>;

// Owns a process's series. Asking twice for one name and labels gives the same series; references stay valid.
class Metrics {
 public:
  enum class Kind : u8 { kCounter, kGauge, kHistogram, kSpan, kReal };

  struct Family {
    Kind kind;
    std::string help;
    std::map<Labels, Meter> meters;
    std::map<Labels, Histogram> histograms;
  };

  Meter& counter(const std::string& name, const std::string& help, const Labels& labels = {});
  Meter& gauge(const std::string& name, const std::string& help, const Labels& labels = {});
  // A gauge of signed nanoseconds or of Unix time, which is exported in seconds.
  Meter& span(const std::string& name, const std::string& help, const Labels& labels = {});
  Meter& real(const std::string& name, const std::string& help, const Labels& labels = {});
  Histogram& histogram(const std::string& name, const std::string& help, const Labels& labels = {});
  Histogram& stage_latency(const std::string& stage, Labels labels = {});

  // Stops or resumes exporting the meters that have this label now. References to them stay valid.
  void set_hidden(const std::string& label, const std::string& value, bool is_hidden);

  // For readings that are too slow for a loop to take: for_each() first calls `sample`, on its own thread.
  void sample_on_reading(std::function<void()> sample);

  void for_each(const std::function<void(const std::string& name, const Family&)>& visit) const;

 private:
  Family& family(const std::string& name, const std::string& help, Kind kind);

  mutable std::mutex samplers_mutex_;  // Apart, so that a slow sampler keeps no loop from adding a series.
  std::vector<std::function<void()>> samplers_;
  mutable std::mutex mutex_;
  std::map<std::string, Family> families_;
  std::map<std::string, std::map<Labels, Meter>> hidden_;  // By family.
};

}  // namespace depthwall

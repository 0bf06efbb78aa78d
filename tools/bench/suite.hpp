// The named benchmarks. Each gives one or more rows of figures.
#pragma once

#include <functional>
#include <nlohmann/json.hpp>

#include "kernels/book/engine.hpp"
#include "tools/sim/profile.hpp"

namespace depthwall {
struct Screenshot;
}

namespace depthwall::bench {

class CyclicDay;

using Row = nlohmann::ordered_json;

inline constexpr u32 kLoopsMax = 20;  // Engines at once, in `loops`.

struct Bench {
  Backend backend;
  EngineConfig engine;
  u64 messages = 0;  // Zero leaves each benchmark its own length.
  u32 repeats = 1;
  std::function<void(Row)> report;
  std::string only;  // Rows whose label lacks this are left out.

  // For the benchmarks that draw.
  double seconds = 0;  // Of each row. Zero leaves it its own length.
  std::function<void(Screenshot)> take_picture;
  mutable std::vector<std::shared_ptr<const CyclicDay>> cyclic_days;  // The first row makes them for all.

  [[nodiscard]] u64 length(u64 part, u64 on_cpu) const;

  [[nodiscard]] bool wants(std::string_view label) const { return label.find(only) != std::string_view::npos; }

  // Books are full-sized unless a short run was asked for.
  [[nodiscard]] sim::Profile profile(const std::string& name) const;

  // Reports the medians.
  void repeat(const std::string& headline, const std::function<Row()>& measure) const;
};

struct Benchmark {
  std::string_view name;
  std::string_view summary;
  bool needs_gpu;
  void (*run)(const Bench&);

  [[nodiscard]] bool draws() const { return name.starts_with("wall"); }
};

std::span<const Benchmark> benchmarks();

// Each figure is the median of the runs, and `headline` also gets its range.
Row median_of(const std::vector<Row>& runs, const std::string& headline);

}  // namespace depthwall::bench

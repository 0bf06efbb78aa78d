// One run from packets to pixels: a node for each day, the link, and a headless wall.
#pragma once

#include "kernels/book/engine.hpp"
#include "tools/bench/cluster/cyclic_day.hpp"
#include "tools/bench/cluster/fed_node.hpp"
#include "tools/bench/wall/frame_log.hpp"
#include "tools/bench/wall/path_costs.hpp"
#include "wall/wall.hpp"

namespace depthwall::bench {

struct WallRun {
  Backend books_backend;
  NodeSetup node;
  bool separate_processes = false;
  bool over_tcp = false;

  Backend wall_backend;
  WallConfig wall;
  std::function<void(const Wall&)> on_last_frame;
  u32 viewers = 0;  // They need `wall.web`.

  double messages_per_second = 0;  // The mean over the timed stretch, of all venues together.
  sim::Load load = sim::Load::kSteady;
  Nanos warm_up = 0;
  Nanos duration = 0;
};

struct WallFigures {
  FrameLog log;
  PathCosts costs;
  std::optional<double> gpu_watts;
  bool verified;  // Afterwards, the wall held the reference book's ladders for every venue.
};

WallFigures measure_wall(const WallRun& run, std::span<const std::shared_ptr<const CyclicDay>> days);

}  // namespace depthwall::bench

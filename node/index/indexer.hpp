// Reads a capture on the CPU, and saves checkpoints of its books and an index of where its times lie.
#pragma once

#include "node/index/index_store.hpp"
#include "node/ingest.hpp"

namespace depthwall::archive {

struct IndexConfig {
  unsigned threads = 1;
  u64 every = 0;  // Messages between checkpoints. Zero leaves as few as keeps them under a tenth of the capture's size.
  bool is_forced = false;
};

struct IndexOutcome {
  Index index;
  bool was_current = false;
  std::string limit;  // Why some of the capture has no checkpoints, or its rest must always be read.
};

// An archive that has grown is read from its last checkpoint. `report` is called in each step.
IndexOutcome update_index(const IndexedCapture& capture, const IndexConfig& config,
                          const std::function<void(const Ingest&, Nanos now)>& report);

}  // namespace depthwall::archive

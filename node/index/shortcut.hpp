// The stretch of an indexed capture that gives its books at one time: from a checkpoint, to where no more can count.
#pragma once

#include "node/index/index_store.hpp"
#include "node/ingest.hpp"

namespace depthwall::archive {

class Shortcut {
 public:
  // Empty where the index saves nothing. Without a time, it leads to the capture's end.
  static std::optional<Shortcut> find(const IndexedCapture& capture, const std::optional<TypedTime>& at);

  // After stop_at(). If it is false, the ingest is spoilt.
  [[nodiscard]] bool begin(Ingest& ingest) const;

  // After each step. True once the rest need not be read.
  bool has_arrived(Ingest& ingest);

  // Whether the books can be those that reading it all would give.
  [[nodiscard]] bool has_held(const Ingest& ingest) const;

  // Those that are listed only in what was not read.
  void add_later_symbols(std::vector<FullBook>& books) const;

 private:
  Index index_;
  std::optional<Bytes> checkpoint_;
  std::optional<Index::Place> stop_;
  bool is_stopping_ = false;
};

}  // namespace depthwall::archive

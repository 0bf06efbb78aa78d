// A capture's index and checkpoints on disk. They are only a cache, so whatever does not fit is passed over.
#pragma once

#include "kernels/book/engine.hpp"
#include "node/capture/open_capture.hpp"
#include "node/sequence/time/asked_time.hpp"
#include "proto/archive.pb.h"

namespace depthwall::archive {

// A capture, and all that its books depend on.
struct IndexedCapture {
  std::string path;
  std::optional<Feed> feed;
  CaptureChoice choice;
  EngineConfig engine;  // For the CPU, with no table and no levels.

  [[nodiscard]] std::unique_ptr<PacketSource> open() const { return open_capture(path, feed, kFlatOut, choice); }
};

class IndexStore {
 public:
  explicit IndexStore(const IndexedCapture& capture);

  // An index of the files as they are now, with nothing in it.
  [[nodiscard]] const Index& blank() const { return blank_; }

  // As far as it still holds. It is current if that is all of it.
  struct Found {
    Index index;
    bool is_current = false;
  };
  [[nodiscard]] std::optional<Found> read() const;

  // Empty if it is missing or damaged.
  [[nodiscard]] std::optional<Bytes> read(const Index::Checkpoint& checkpoint) const;

  // These throw when they cannot write. The first fills in the entry's name and size; the second deletes the
  // checkpoints that the index does not list.
  void write(ByteView checkpoint, Index::Checkpoint& entry) const;
  void write(const Index& index) const;

  [[nodiscard]] const std::string& folder() const { return folder_; }

 private:
  [[nodiscard]] std::string path_of(const Index::Checkpoint& checkpoint) const;

  std::string folder_;
  Index blank_;
};

SessionSpan span_of(const Index& index);

inline bool has_reached(const SourcePlace& place, const Index::Place& mark) {
  return std::pair(place.part, place.offset) >= std::pair(mark.part(), mark.offset());
}

}  // namespace depthwall::archive

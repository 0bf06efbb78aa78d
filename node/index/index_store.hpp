// A capture's index and checkpoints on disk. They are only a cache, so whatever does not fit is passed over.
#pragma once

#include "kernels/book/engine.hpp"
#include "node/capture/open_capture.hpp"
#include "node/index/checkpoint.hpp"
#include "node/sequence/time/asked_time.hpp"
#include "proto/archive.pb.h"

namespace depthwall::archive {

// A capture, and all that its books depend on.
struct IndexedCapture {
  std::string path;
  std::optional<Feed> feed;
  CaptureChoice choice;
  EngineConfig engine;  // Only its market and its limits count.

  [[nodiscard]] std::unique_ptr<PacketSource> open() const { return open_capture(path, feed, kFlatOut, choice); }

  // Tries it, since a failure would spoil the reader's own source.
  [[nodiscard]] bool can_resume(const Checkpoint& checkpoint) const;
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

  // Whether all of its checkpoints' files are there.
  [[nodiscard]] bool is_whole(const Index& index) const;

  // Whether its books were built for the same market and within the same limits.
  [[nodiscard]] bool has_same_tables(const Index& index) const;

  // Without its trades. Empty if it is missing or damaged.
  [[nodiscard]] std::optional<Checkpoint> read(const Index::Checkpoint& entry) const;
  // The stretch before each of the first so many checkpoints, up to one that is missing or damaged.
  [[nodiscard]] std::vector<PastTrades> read_trades(const Index& index, int count) const;

  // These throw when they cannot write. The first fills in the entry's name and sizes; the second deletes the
  // checkpoints that the index does not list.
  void write(const Checkpoint& checkpoint, const PastTrades& since_last, Index::Checkpoint& entry) const;
  void write(const Index& index) const;

  [[nodiscard]] const std::string& folder() const { return folder_; }

 private:
  [[nodiscard]] std::string path_of(const Index::Checkpoint& entry, std::string_view ending) const;

  std::string folder_;
  Index blank_;
};

SessionSpan span_of(const Index& index);

inline u64 bytes_of(const Index::Checkpoint& entry) { return entry.bytes() + entry.trades_bytes(); }

}  // namespace depthwall::archive

// The stretch of an indexed capture that a reader needs: from a checkpoint, to where no more can count.
#pragma once

#include <set>

#include "node/index/index_store.hpp"
#include "node/ingest.hpp"

namespace depthwall::archive {

class Shortcut {
 public:
  // What a reader must have of the messages before its checkpoint.
  enum class Past : u8 { kPlace, kBooks, kTrades };

  struct Wanted {
    Nanos from = kNever;   // Every message stamped later is read,
    Nanos until = kNever;  // unless it is later than this too.
    Past past = Past::kBooks;
    bool follows_snapshots = true;  // Otherwise the node must have taken none before the checkpoint.
  };
  using Choose = std::function<std::optional<Wanted>(const Index&)>;

  // Each is empty where the index saves nothing. A capture without one is asked nothing.
  static std::optional<Shortcut> find(const IndexedCapture& capture, const Choose& choose);
  // To the books at a time or at the capture's end, and through what came within `lead` before that.
  static std::optional<Shortcut> to_books(const IndexedCapture& capture, const std::optional<TypedTime>& at,
                                          Past past = Past::kBooks, Nanos lead = 0);
  // Through what a node's lines are about to reload.
  static std::optional<Shortcut> for_reload(const PacketSource& lines, const EngineConfig& engine);

  // After any stop_at(), and before the first step. Its source must have been opened without a backend.
  void begin(Ingest& ingest) const;

  // Null if it begins at the capture's start.
  [[nodiscard]] const Checkpoint* checkpoint() const { return checkpoint_ ? &*checkpoint_ : nullptr; }
  [[nodiscard]] const Index& index() const { return index_; }

  // Whether the books can be those that reading it all would give.
  [[nodiscard]] bool has_held(const Ingest& ingest) const;

  // The names that what it leaves out may hold.
  [[nodiscard]] std::set<std::string> symbols() const;

  // Those that are listed only in what was not read.
  void add_later_symbols(std::vector<FullBook>& books) const;

 private:
  void choose_checkpoint(const IndexedCapture& capture, const IndexStore& store, const Wanted& wanted);

  Index index_;
  std::optional<Checkpoint> checkpoint_;
  std::optional<SourcePlace> stop_;
};

}  // namespace depthwall::archive

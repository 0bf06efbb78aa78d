// Where a venue's packets come from: sockets, a file, or a simulator.
#pragma once

#include <functional>
#include <string>

#include "common/base/memory_image.hpp"
#include "feeds/repair/snapshot.hpp"
#include "node/sequence/sequencer.hpp"

namespace depthwall {

// What a node's archive needs of its reader to rebuild a channel as the node did. The ring is drained for each.
struct ArchiveHooks {
  std::function<bool(const Channel&)> may_rebuild;
  std::function<void(Channel&, Snapshot)> load;  // The channel is paused until that is done.
};

// A restarted node plays its archive, and then what its lines brought meanwhile.
enum class Reload : u8 { kArchive, kBacklog, kOver };

// Where the next packet lies in a file.
struct SourcePlace {
  u32 part = 0;
  u64 offset = 0;
  Nanos time = 0;  // Of the last packet.
  u64 layout = 0;  // A digest of how the file is being read, such as which address is which channel.
};

class PacketSource {
 public:
  virtual ~PacketSource() = default;

  // Offers a bounded number of packets without blocking, and says how many.
  virtual int step(Sequencer& sequencer, Nanos now) = 0;

  // Before the first step. False unless it plays a node's archive.
  virtual bool play_archive_with(const ArchiveHooks& /*hooks*/) { return false; }
  // The rest of the session is not needed, and an archive may leave it out.
  virtual void skip_session() {}

  // Between steps, and empty while it has packets in hand. Only a new source resumes, and it is spoilt if that fails.
  [[nodiscard]] virtual std::optional<SourcePlace> place() const { return {}; }
  virtual bool resume_at(const SourcePlace& /*place*/) { return false; }
  // What else it has learnt from its file by then, and the same given back after it has resumed.
  virtual void save(ImageWriter& /*writer*/) const {}
  virtual void restore(ImageReader& /*reader*/) {}

  // These four are for lines that are recorded. The second returns how many packets were left out.
  virtual void note_date(Date /*date*/) {}
  virtual u64 finish_recording() { return 0; }
  [[nodiscard]] virtual Reload reload() const { return Reload::kOver; }
  [[nodiscard]] virtual std::vector<std::string> parts_to_reload() const { return {}; }

  [[nodiscard]] virtual Feed feed() const = 0;
  [[nodiscard]] virtual Origin origin() const = 0;
  [[nodiscard]] virtual u32 lines() const { return 1; }
  [[nodiscard]] virtual u32 addresses() const { return 1; }  // For each line.
  [[nodiscard]] virtual bool finished() const { return false; }

  // The clock that times gaps. A capture has its own, so that its books do not depend on how fast it is read.
  [[nodiscard]] virtual Nanos gap_clock(Nanos now) const { return now; }

  // Unix time when its latest packet came, or zero when it cannot tell. It dates the stamps that are only a time of
  // day, so one step offers no more than a second of it.
  [[nodiscard]] virtual Nanos arrival_time() const { return origin() == Origin::kNetwork ? unix_now() : 0; }

  // Whether its file says when each packet was received.
  [[nodiscard]] virtual bool has_receive_times() const { return false; }

  // The trading date of its first session by --date or by its file's name, for when its content does not say.
  [[nodiscard]] virtual Date given_date() const { return kNoDate; }

  // The venue's name, where a file gives it.
  [[nodiscard]] virtual std::string venue() const { return {}; }

  // Whether packets without their header may lie in GPU memory, where the host cannot read their stamps.
  [[nodiscard]] virtual bool splits_packets() const { return false; }

  // A paced replay has offered all that is due while this lies ahead.
  [[nodiscard]] virtual Nanos due_at() const { return 0; }

  // What is wrong with the input and where, or nothing.
  [[nodiscard]] virtual std::string damage() const { return {}; }

  // Something that a user should know, but that leaves the books whole.
  [[nodiscard]] virtual std::string notice() const { return {}; }

  // From 0 to 1, when it is known.
  [[nodiscard]] virtual std::optional<double> progress() const { return {}; }
};

}  // namespace depthwall

// Has an engine cut a frame of every summary, level and trade after each batch, as the timed end of a benchmark, and
// keeps the frames for checking.
#pragma once

#include <functional>

#include "common/market/venue_image.hpp"
#include "kernels/book/engine.hpp"

namespace depthwall::bench {

struct BatchTally {
  u64 messages = 0;
  u64 batches = 0;
  std::array<double, kPhases> phase_seconds{};

  void add(const BatchReport& report);
  void add(const BatchTally& other);
};

class Drain {
 public:
  // Room for so many bytes of frames is touched now, so that page faults stay off the clock. If more come, they are
  // applied on the clock. It must outlive the engine's kernel.
  Drain(const Backend& backend, u32 depth, std::size_t bytes, bool takes_bars = false);

  // Touches room to note this many, too.
  void expect_frames(std::size_t count);

  // Between the engine's polls. True when frames have come, which then hold every batch taken so far.
  bool step(Engine& engine);

  [[nodiscard]] bool is_current(const Engine& engine) const { return edition_ == engine.edition(); }
  [[nodiscard]] u64 bytes() const { return bytes_; }

  // Checks the frames that have come, and applies them to the image.
  const VenueImage& settle();
  [[nodiscard]] const VenueImage& image() const { return *image_; }

  // Once settled and up to date, it uses its room again from the start.
  void rewind(Engine& engine);

  // After the engine's start_new_session().
  void start_over();

  std::function<void(const VenueChanges&)> on_changes;

 private:
  struct Piece {
    std::array<CutResult, kParts.size()> results;
    PartBytes parts;
  };

  void order(Engine& engine);

  Backend backend_;
  bool takes_bars_;
  std::vector<Buffer> piles_;  // For each part.
  std::array<std::size_t, kParts.size()> used_{};
  std::vector<Piece> pieces_;
  std::unique_ptr<VenueImage> image_;
  bool is_ordered_ = false;
  Edition edition_{};
  u64 logged_ = 0;
  u64 bytes_ = 0;
};

}  // namespace depthwall::bench

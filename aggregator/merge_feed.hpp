// Gathers venues' changes into batches for the merge, matching their symbols by name.
#pragma once

#include <unordered_map>

#include "common/market/venue_listener.hpp"
#include "kernels/merge/driver.hpp"

namespace depthwall {

// One thread at a time. It takes up to kMergedVenuesMax venues.
class MergeFeed final : public VenueListener {
 public:
  // Past this many deltas, those waiting are dropped and each venue needs a snapshot.
  static constexpr std::size_t kWaitingMax = std::size_t{4} << 20;

  // Deltas that lie on this GPU are borrowed and not copied.
  explicit MergeFeed(int gpu) : gpu_(gpu) {}

  void on_snapshot(const VenueImage& image, Nanos now) override;
  void on_update(const VenueImage& image, const FrameRecords& records, Nanos received_unix, Nanos now) override;

  // Swaps in what has gathered, so that the batch's memory is used again.
  void take(merge::Batch& batch);
  [[nodiscard]] bool has_news() const { return has_news_; }

  // Gives it a snapshot of each venue that it dropped. That reads their images.
  void catch_up(Nanos now);
  [[nodiscard]] bool has_fallen_behind() const { return dropped_ != 0; }

  [[nodiscard]] bool knows(const Name& venue) const { return find(venue) < venues_.size(); }

  // Empty for a venue that it has not met or has dropped.
  [[nodiscard]] std::optional<u32> place_of(const Name& venue) const;
  [[nodiscard]] std::optional<u32> row_of(const std::string& symbol) const;

 private:
  struct Venue {
    Name name;
    const VenueImage* image;
    VenueInfo info;                        // As last heard. Another thread may be changing the image's.
    std::unordered_map<u32, u16> symbols;  // By row. Of two symbols with one name, the first has it.
    std::unordered_map<u16, u32> rows;
    std::unordered_map<u16, bool> unlisted;  // Whether each is quoting.
  };

  [[nodiscard]] u32 find(const Name& venue) const;
  [[nodiscard]] bool can_borrow(const Block& deltas) const { return deltas && deltas.gpu == gpu_; }
  void list(Venue& venue, u16 symbol, const std::string& name, bool is_quoting);
  void add_run(u32 place, std::span<const LevelDelta> deltas, const Block& part);
  void note_state(u32 place, const VenueInfo& info);

  int gpu_;
  std::vector<Venue> venues_;
  std::unordered_map<std::string, u32> rows_;
  merge::Batch batch_;
  std::size_t waiting_ = 0;
  u32 dropped_ = 0;
  bool has_news_ = false;
};

}  // namespace depthwall

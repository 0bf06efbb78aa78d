// Sends a file's books to a listener in this process. The books can be changed for others, while the listener keeps one
// image of them, and so one mirror.
#pragma once

#include "common/link/subscriber.hpp"
#include "tools/replay/gated_venue.hpp"

namespace depthwall::replay {

class LinkedVenue {
 public:
  // The listener's time is `shift` behind the file's; its trades' times are not. Without a spelling, symbols keep the
  // venue's.
  explicit LinkedVenue(std::unique_ptr<GatedVenue> books, Nanos shift = 0,
                       std::shared_ptr<const Spelling> spelling = nullptr);
  ~LinkedVenue();

  void ask_for(const Interest& interest);
  // Both the books and the link. The listener has what it asked for once a step does no work.
  int step(VenueListener& listener, Nanos now);
  // Returns once the listener has the books as they stand, with every summary.
  void settle(VenueListener& listener, Nanos now);

  // Tells the listener that they are `recovering`. Until put(), nothing else may be called but has_books().
  std::unique_ptr<GatedVenue> take(VenueListener& listener, Nanos now);
  void put(std::unique_ptr<GatedVenue> books);
  // The listener will get a snapshot, and the latest trades, as it does after put().
  void start_over();

  // The books of a session that has ended stand at later times too.
  void keep_closed_until(Nanos instant);

  [[nodiscard]] bool has_books() const { return books_ != nullptr; }
  GatedVenue& books() { return *books_; }
  [[nodiscard]] const GatedVenue& books() const { return *books_; }

 private:
  class Table;

  Nanos shift_;
  Metrics metrics_;
  std::unique_ptr<Table> table_;
  Publisher publisher_{nullptr, metrics_};
  Interest interest_{.all_depth = false};  // A whole market's depth is more than a wall takes in a frame.
  Subscriber subscriber_;
  std::unique_ptr<GatedVenue> books_;  // Last, so that a kernel stops before the memory of its cuts goes.
};

}  // namespace depthwall::replay

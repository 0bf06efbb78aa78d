#include "tools/replay/linked_venue.hpp"

#include <cstring>

namespace depthwall::replay {

// The books' own table, under a head that says where the replay stands.
class LinkedVenue::Table final : public TableSource {
 public:
  Table(GatedVenue& books, Nanos shift) : books_(books), shift_(shift) { refresh(); }

  [[nodiscard]] const VenueHead& head() const override { return head_; }
  [[nodiscard]] const Backend& backend() const override { return books_.table().backend(); }
  [[nodiscard]] u32 log_trades() const override { return books_.table().log_trades(); }
  void hurry_cut() override { books_.table().hurry_cut(); }

  void start_cut(const CutRequest& request) override {
    is_cut_ordered_ = true;
    books_.table().start_cut(request);
  }

  std::optional<std::span<const CutResult>> take_cut() override {
    const auto results = books_.table().take_cut();
    is_cut_ordered_ = !results;
    if (results) refresh();
    return results;
  }

  // Enough for the tapes of the busy symbols, and quick to send.
  [[nodiscard]] u64 log_after(const SessionReach& /*reach*/) const override {
    constexpr u64 kTrades = 65536;
    return head_.logged - std::min(head_.logged, kTrades);
  }

  void refresh() {
    const u64 clears = head_.clears;
    head_ = books_.table().head();
    is_cut_ordered_ &= head_.clears == clears;
    VenueInfo& info = head_.info;
    const bool is_playing = !books_.finished();
    if (is_playing && books_.is_in_hole() && info.state == State::kLive)
      info.state = books_.reached() > info.time + kSecond ? State::kStale : State::kRecovering;
    if (is_leaving || (is_playing && info.time == 0)) info.state = State::kRecovering;
    if (info.time == 0) return;
    if (info.is_cut_short == 0) info.time = std::max(info.time, is_playing ? books_.reached() : closed_until);
    info.time -= shift_;
    if (shift_ != 0) info.date = kNoDate;
  }

  // An engine gives no batch while a cut waits to be taken.
  void drop_cut() {
    if (is_cut_ordered_) hurry_cut();
    while (is_cut_ordered_ && !take_cut()) {
      books_.step(steady_now());
      refresh();
    }
  }

  bool is_leaving = false;
  Nanos closed_until = 0;
  VenueInfo told{};  // To the publisher.

 private:
  GatedVenue& books_;
  Nanos shift_;
  VenueHead head_{};
  bool is_cut_ordered_ = false;
};

LinkedVenue::LinkedVenue(std::unique_ptr<GatedVenue> books, Nanos shift, std::shared_ptr<const Spelling> spelling)
    : shift_(shift),
      subscriber_(publisher_.connect_locally(true), metrics_,
                  {.spelling = std::move(spelling), .interest = interest_, .stale_after = kNever}) {
  put(std::move(books));
}

LinkedVenue::~LinkedVenue() = default;

void LinkedVenue::put(std::unique_ptr<GatedVenue> books) {
  books_ = std::move(books);
  start_over();
}

void LinkedVenue::start_over() {
  if (table_) table_->drop_cut();
  auto table = std::make_unique<Table>(*books_, shift_);
  publisher_.offer(*table);  // It tells a new table from the old by its address.
  table_ = std::move(table);
}

std::unique_ptr<GatedVenue> LinkedVenue::take(VenueListener& listener, Nanos now) {
  table_->is_leaving = true;
  settle(listener, now);
  table_->drop_cut();
  return std::move(books_);
}

void LinkedVenue::keep_closed_until(Nanos instant) { table_->closed_until = instant; }

void LinkedVenue::ask_for(const Interest& interest) {
  if (std::exchange(interest_, interest) != interest) subscriber_.ask_for(interest);
}

int LinkedVenue::step(VenueListener& listener, Nanos now) {
  int work = books_->step(now);
  table_->refresh();
  const VenueInfo& info = table_->head().info;
  if (std::memcmp(&info, &table_->told, sizeof info) != 0) {
    publisher_.note_change(info.venue, info.messages == table_->told.messages ? 0 : info.received_unix);
    table_->told = info;
  }
  work += publisher_.step(now);
  work += subscriber_.step(listener, now);
  return work + (subscriber_.knows_venues() && subscriber_.is_served() ? 0 : 1);
}

void LinkedVenue::settle(VenueListener& listener, Nanos now) {
  subscriber_.ask_for(interest_);
  do {
    step(listener, now);
  } while (!subscriber_.knows_venues() || !subscriber_.is_served());
}

}  // namespace depthwall::replay

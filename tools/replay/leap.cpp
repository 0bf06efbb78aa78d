#include "tools/replay/leap.hpp"

#include "common/base/parallel.hpp"

namespace depthwall::replay {
namespace {

constexpr u64 kLeadMessagesMax = 100'000;  // Each costs several times more while the wall watches.
constexpr Nanos kLeadParts = 128;

u64 messages_in(const Leap::Books& books) {
  u64 messages = 0;
  for (const auto& one : books) messages += one->ingest().feed_messages();
  return messages;
}

Nanos fly(const std::vector<ReplayFile>& files, Leap::Books& books, const Backend& backend, Nanos target, Nanos lead,
          const std::stop_token& stop) {
  const auto for_each_file = [&](const auto& work) { for_each_in_parallel(files.size(), usable_cores(), work); };
  const auto play_to = [&](Nanos instant) {
    for_each_file([&](std::size_t at) { books[at]->play_to(instant + files[at].shift, stop); });
  };
  for_each_file([&](std::size_t at) {
    books[at] = GatedVenue::before(target + files[at].shift, std::move(books[at]), files[at], backend,
                                   archive::Shortcut::Past::kTrades);
  });
  const Nanos part = lead / kLeadParts + 1;
  Nanos instant = target - lead - part;
  for (std::size_t at = 0; at < files.size(); ++at) instant = std::max(instant, books[at]->aim() - files[at].shift);
  play_to(instant);
  // Each part tells how many messages the rest may hold.
  while (instant < target && !stop.stop_requested()) {
    const u64 before = messages_in(books);
    play_to(instant = std::min(instant + part, target));
    if ((messages_in(books) - before) * ((target - instant) / part + 1) <= kLeadMessagesMax) break;
  }
  return instant;
}

}  // namespace

Leap::Leap(std::vector<ReplayFile> files, Books books, const Backend& backend, Nanos target, Nanos lead)
    : landing_(std::async(std::launch::async,
                          [=, files = std::move(files), books = std::move(books), stop = stop_.get_token()]() mutable {
                            const Nanos instant = fly(files, books, backend, target, lead, stop);
                            return Landing{std::move(books), instant};
                          })) {}

bool Leap::has_landed() const { return landing_.wait_for(std::chrono::seconds(0)) == std::future_status::ready; }

}  // namespace depthwall::replay

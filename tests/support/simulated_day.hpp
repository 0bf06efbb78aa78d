// A simulated day's messages, and the reference's books at any point of it.
#pragma once

#include "kernels/book/engine.hpp"
#include "tests/support/messages.hpp"
#include "tools/reference/reference_book.hpp"
#include "tools/sim/sim_feed.hpp"

namespace depthwall::test {

inline Messages simulated_day(Feed feed, const sim::ExchangeConfig& config, u64 count) {
  sim::SimFeed source(feed, config, count);
  Messages messages;
  Bytes packet(sim::SimFeed::kPacketBytesMax);
  while (!source.finished()) {
    BlockWalk walk(network_framing(feed), packet.data(),
                   source.write_packet(network_framing(feed), packet.data()).bytes);
    u32 length = 0;
    while (const u8* message = walk.next(length)) messages.emplace_back(message, message + length);
  }
  return messages;
}

inline Messages simulated_day(Feed feed, const std::string& profile, u64 seed, u64 count) {
  return simulated_day(feed, {.profile = sim::profile_named(profile).fitted_to(count), .seed = seed}, count);
}

// By symbol: whether it is halted, and every bid and ask.
using Books = std::map<std::string, std::tuple<bool, std::vector<Level>, std::vector<Level>>>;

inline Books books_of(Engine& engine) {
  Books books;
  for (const FullBook& book : engine.books()) books[book.name] = {book.halted, book.sides[kBid], book.sides[kAsk]};
  return books;
}

class ReferenceDay {
 public:
  ReferenceDay(Feed feed, Messages messages) : feed_(feed), messages_(std::move(messages)) {}

  Books books_after(u64 sequence) {
    if (sequence < applied_) {
      reference_ = {};
      applied_ = 0;
    }
    while (applied_ < sequence) reference_.apply(feed_, messages_.at(applied_++));
    Books books;
    for (const auto& [key, book] : reference_.books()) {
      books[book.name] = {book.not_trading || book.halted_operationally, book.levels(kBid), book.levels(kAsk)};
    }
    return books;
  }

 private:
  Feed feed_;
  Messages messages_;
  ReferenceBook reference_;
  u64 applied_ = 0;
};

}  // namespace depthwall::test

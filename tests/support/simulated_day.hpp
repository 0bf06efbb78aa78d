// A simulated day's messages, and the reference's books at any point of it.
#pragma once

#include "kernels/book/engine.hpp"
#include "tests/support/messages.hpp"
#include "tools/reference/reference_book.hpp"
#include "tools/sim/encode/sim_feed.hpp"

namespace depthwall::test {

// Each channel's messages.
inline std::vector<Messages> simulated_channels(Feed feed, const sim::ExchangeConfig& config, u64 count) {
  sim::SimFeed source(feed, config, count);
  std::vector<Messages> channels(source.channels());
  Bytes bytes(sim::SimFeed::kPacketBytesMax);
  while (!source.finished()) {
    const sim::Packet packet = source.write_packet(network_framing(feed), bytes.data());
    BlockWalk walk(network_framing(feed), bytes.data(), packet.bytes);
    u32 length = 0;
    while (const u8* message = walk.next(length)) channels[packet.channel].emplace_back(message, message + length);
  }
  return channels;
}

// On one channel.
inline Messages simulated_day(Feed feed, sim::ExchangeConfig config, u64 count) {
  config.channels = 1;
  return simulated_channels(feed, config, count)[0];
}

inline Messages simulated_day(Feed feed, const std::string& profile, u64 seed, u64 count) {
  return simulated_day(feed, {.profile = sim::profile_named(profile).fitted_to(count), .seed = seed}, count);
}

// By symbol: whether it is halted, and every bid and ask.
using Books = std::map<std::string, std::tuple<bool, std::vector<Level>, std::vector<Level>>>;

inline Books books_of(Engine& engine, std::optional<u8> channel = {}) {
  Books books;
  for (const FullBook& book : engine.books()) {
    if (channel.value_or(book.channel) == book.channel)
      books[book.name] = {book.halted, book.sides[kBid], book.sides[kAsk]};
  }
  return books;
}

class ReferenceDay {
 public:
  ReferenceDay(Feed feed, Messages messages) : feed_(feed), messages_(std::move(messages)) {}

  [[nodiscard]] u64 messages() const { return messages_.size(); }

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

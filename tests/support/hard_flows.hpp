// Streams of messages that are hard on an engine.
#pragma once

#include "tests/support/messages.hpp"
#include "tools/sim/random.hpp"

namespace depthwall::test {

// Ids are drawn from so few that they collide, return, and come before their adds.
inline Messages hostile_orders(sim::Random& random, u64 count, u32 ids) {
  Messages messages;
  const auto id = [&] { return u64{random.below(ids)} - 2; };
  while (messages.size() < count) {
    const auto locate = static_cast<u16>(1 + random.below(40));
    const Itch itch{locate, "S" + std::to_string(locate)};
    const u32 shares = random.below(6) * 50;
    const u32 price = 10'000 + random.below(random.chance(50) ? 8 : 300) * 100;
    const u32 roll = random.below(100);
    if (roll < 35) {
      messages.push_back(itch.add(id(), random.chance(50) ? 'B' : 'S', shares, price));
    } else if (roll < 65) {
      const u64 old_id = id();
      messages.push_back(itch.replace(old_id, id(), shares, price));
    } else if (roll < 95) {
      const u64 order = id();
      const std::array choices{itch.remove(order), itch.cancel(order, shares), itch.execute(order, shares),
                               itch.execute_at(order, shares, 'Y', price), itch.execute_at(order, shares, 'N', price)};
      messages.push_back(choices.at(random.below(choices.size())));
    } else {
      messages.push_back(roll < 98 ? itch.status("THPQ"[random.below(4)]) : itch.operational("TH"[random.below(2)]));
    }
  }
  return messages;
}

// One side grows deep and then drains, in random order, so that emptied levels pile up below the ladder and rise into
// it.
inline Messages tides(sim::Random& random, u64 count) {
  Messages messages;
  std::vector<u64> live;
  while (messages.size() < count) {
    const bool rising = messages.size() / 700 % 2 == 0;
    if (live.empty() || random.chance(rising ? 75 : 15)) {
      live.push_back(messages.size());
      messages.push_back(Itch().add(live.back(), 'S', 100, 10'000 + random.below(500) * 100));
    } else {
      std::swap(live[random.below(static_cast<u32>(live.size()))], live.back());
      messages.push_back(Itch().remove(live.back()));
      live.pop_back();
    }
  }
  return messages;
}

// A sound day with messages missing, so that chains of replaces break in the middle.
inline Messages with_holes(Messages messages, sim::Random& random) {
  std::erase_if(messages, [&](const Bytes& message) { return message[0] != 'R' && random.below(400) == 0; });
  return messages;
}

inline Messages hostile_levels(sim::Random& random, u64 count) {
  Messages messages;
  while (messages.size() < count) {
    const Deep deep{"S" + std::to_string(random.below(6))};
    const auto side = static_cast<Side>(random.below(2));
    const u32 shares = random.below(3) * 100;
    const u32 price = 10'000 + random.below(200) * 100;
    messages.push_back(random.chance(3) ? deep.status("THOP"[random.below(4)])
                                        : deep.level(side, shares, price, random.chance(70)));
  }
  return messages;
}

}  // namespace depthwall::test

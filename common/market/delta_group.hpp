// Applies a group of deltas, after passes that ask for its memory so that the cache misses overlap. Those passes only
// guess: a wrong guess costs time, and changes no result.
#pragma once

#include "common/market/checksum_batch.hpp"
#include "common/market/in_groups.hpp"
#include "common/market/ladder_pair.hpp"

namespace depthwall {

class DeltaGroup {
 public:
  // Indexed by symbol. Those that the deltas name must have room.
  explicit DeltaGroup(LadderPair* pairs) : pairs_(pairs) {}

  // At most kGroupRecords. False when a level does not fit.
  bool apply(std::span<const LevelDelta> deltas, u64& checksum) {
    const std::span<Guess> guesses(guesses_.data(), deltas.size());
    for (std::size_t i = 0; i < deltas.size(); ++i) guesses[i] = guess(deltas[i]);
    prefetch_around_misses(guesses);
    bool fitted = true;
    for (const Guess& guess : guesses) fitted &= change_level(*guess.delta, guess.place);
    checksum += changes_.take();
    return fitted;
  }

 private:
  struct Guess {
    const LevelDelta* delta;
    const Level* level;
    u32 place;
  };

  [[nodiscard]] Guess guess(const LevelDelta& delta) const {
    const LadderPair& pair = pairs_[delta.symbol];
    const u32 place = pair.guess_place(delta.side, delta.price);
    const Level* level = pair.best(delta.side) + place;
    __builtin_prefetch(&level->price);
    __builtin_prefetch(&level->orders);
    return {&delta, level, place};
  }

  // The lists are filled without branches, which would go either way at random.
  static void prefetch_around_misses(std::span<const Guess> guesses) {
    std::array<const Guess*, kGroupRecords> listed;
    std::size_t moving = 0;
    for (const Guess& guess : guesses) {
      __builtin_prefetch(guess.delta + kGroupRecords);  // The next group.
      listed[moving] = &guess;
      moving += u32{guess.level->price != guess.delta->price} | u32{guess.delta->shares == 0};
    }
    std::size_t overshot = 0;
    for (const Guess* guess : std::span(listed.data(), moving)) {
      const Side side = guess->delta->side;
      __builtin_prefetch(guess->level - 1);
      __builtin_prefetch(&guess->level[1].orders);
      listed[overshot] = guess;
      overshot += u32{guess->place > 1} & u32{rank(side, guess->level->price) < rank(side, guess->delta->price)};
    }
    for (const Guess* guess : std::span(listed.data(), overshot)) {
      for (u32 back = 3; back <= guess->place; back += 2) __builtin_prefetch(guess->level - back);
    }
  }

  bool change_level(const LevelDelta& delta, u32 guessed_place) {
    LadderPair& pair = pairs_[delta.symbol];
    const u32 count = pair.counts[delta.side];
    Level* levels = pair.best(delta.side);
    const auto is_at = [&](u32 place) { return place < count && levels[place].price == delta.price; };
    u32 at = guessed_place;
    if (!is_at(at)) {
      at = pair.place_of(delta.side, delta.price, lesser(at, count));
      if (!is_at(at)) return delta.shares == 0 || add_level(pair, delta, at);
    }
    changes_.add(delta, levels[at].shares, levels[at].orders);
    if (delta.shares == 0) {
      pair.remove(delta.side, at);
    } else {
      levels[at].shares = delta.shares;
      levels[at].orders = delta.orders;
    }
    return true;
  }

  bool add_level(LadderPair& pair, const LevelDelta& delta, u32 at) {
    if (pair.counts[delta.side] == pair.depth) return false;
    pair.insert(delta, at);
    changes_.add(delta, 0, 0);
    return true;
  }

  ChecksumBatch changes_;
  LadderPair* pairs_;
  std::array<Guess, kGroupRecords> guesses_;
};

}  // namespace depthwall

// Tells when a file can hold no more messages stamped before a time that one of its messages has passed.
#pragma once

#include <map>

#include "node/sequence/sequencer.hpp"

namespace depthwall {

class PassedTime {
 public:
  // In each step from the first later stamp on, with the sequencer's clock. Stamps step back between symbols, and a
  // line may lag or be dark. So each channel must be heard a while later, and have got as far as it then announced.
  bool is_clear(const Sequencer& sequencer, Nanos now) {
    constexpr Nanos kMargin = kSecond;
    passed_at_ = std::min(passed_at_, now);
    bool is_clear = !sequencer.may_lack_channel() && !sequencer.channels().empty();
    for (const Channel* channel : sequencer.channels()) {
      const bool is_heard = now - channel->silence() >= passed_at_ + kMargin || channel->is_over();
      if (is_heard) announced_.try_emplace(channel->number(), channel->missing().announced());
      const auto announced = announced_.find(channel->number());
      is_clear &= announced != announced_.end() && channel->next_sequence() >= announced->second;
    }
    return is_clear;
  }

 private:
  Nanos passed_at_ = kNever;
  std::map<u8, u64> announced_;  // By channel.
};

}  // namespace depthwall

// Numbers the words in an export's rows, for all of its venues. Any thread.
#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <unordered_map>

#include "common/market/market_text.hpp"
#include "node/rows/fields.hpp"

namespace depthwall::exports {

class Vocabulary {
 public:
  static constexpr i64 kEmpty = 0;

  Vocabulary() {
    number_of("");
    for (u8 state = 0; state <= static_cast<u8>(State::kHalted); ++state) number_of(name_of(static_cast<State>(state)));
  }

  static constexpr i64 number_of(State state) { return 1 + static_cast<i64>(state); }

  i64 number_of(std::string_view word) {
    const std::scoped_lock lock(mutex_);
    const auto [entry, is_new] = numbers_.try_emplace(printable(word), words_.size());
    if (is_new) words_.push_back(entry->first);
    return entry->second;
  }

  [[nodiscard]] std::shared_ptr<const table::Words> words() {
    const std::scoped_lock lock(mutex_);
    if (!shared_ || shared_->size() != words_.size()) shared_ = std::make_shared<const table::Words>(words_);
    return shared_;
  }

  // Up to `most` of them.
  [[nodiscard]] table::Words words_from(std::size_t first, std::size_t most) {
    const std::scoped_lock lock(mutex_);
    const std::span later = std::span(words_).subspan(first, std::min(most, words_.size() - first));
    return {later.begin(), later.end()};
  }

 private:
  std::mutex mutex_;
  std::unordered_map<std::string, i64> numbers_;
  table::Words words_;
  std::shared_ptr<const table::Words> shared_;
};

}  // namespace depthwall::exports

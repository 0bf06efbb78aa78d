// Follows the notes that open and close a recording's parts, and tells what the recording lacks.
#pragma once

#include <optional>
#include <string>

#include "common/base/clock.hpp"

namespace depthwall::archive {

class Note;

class PartWatch {
 public:
  // A sentence, if the note shows that something before it was lost. `last` is the time of the frame before.
  std::string take(const Note& note, Nanos last);

  // The input goes on from the middle of some part.
  void skip() {
    part_.reset();
    if (stage_ != Stage::kUnseen) stage_ = Stage::kOpen;
  }

  // The same as take(), for when the input has ended. Empty if it had no notes.
  [[nodiscard]] std::string at_end(Nanos last) const;

  [[nodiscard]] u64 left_out() const { return left_out_; }

 private:
  enum class Stage : u8 { kUnseen, kOpen, kClosed, kGoesOn };

  Stage stage_ = Stage::kUnseen;
  std::optional<u32> part_;
  u64 left_out_ = 0;
};

}  // namespace depthwall::archive

#include "node/capture/binary_file_source.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/core/parallel.hpp"
#include "kernels/decode/itch.hpp"
#include "node/capture/message_runs.hpp"
#include "node/capture/replay_pace.hpp"

namespace depthwall {
namespace {

constexpr std::size_t kStepBytes = std::size_t{256} << 10;
constexpr std::size_t kStretchBytesMax = std::size_t{16} << 20;  // Enough to repay starting the threads.

// Some generators write zero in every prefix, so that only a message's type tells its length.
bool lacks_lengths(ByteView start) {
  return start.size() > 2 && load_big<2>(start.data()) == 0 && itch::message_bytes(start[2]) != 0;
}

class BinaryFileSource final : public PacketSource {
 public:
  BinaryFileSource(std::unique_ptr<InputStream> stream, double speed)
      : stream_(std::move(stream)), pace_(speed), lacks_lengths_(lacks_lengths(stream_->peek(3))) {
    if (pace_.is_flat_out() && !lacks_lengths_ && stream_->seekable_bytes() != 0) direct_position_ = 0;
  }

  int step(Sequencer& sequencer, Nanos now) override {
    int work = 0;
    if (offered_ == runs_.size() && !read_all_) {
      runs_.clear();
      offered_ = 0;
      if (direct_position_) read_directly(sequencer, *direct_position_);
      if (!direct_position_) work = read_stream(sequencer, now);
    }
    return work + offer_runs(sequencer);
  }

  [[nodiscard]] Feed feed() const override { return Feed::kItch; }
  [[nodiscard]] Origin origin() const override { return Origin::kReplay; }
  [[nodiscard]] Nanos due_at() const override { return pace_.due_at(); }
  [[nodiscard]] bool finished() const override { return read_all_ && offered_ == runs_.size(); }
  [[nodiscard]] std::string damage() const override { return damage_; }
  [[nodiscard]] std::optional<double> progress() const override {
    if (!direct_position_) return stream_->progress();
    return static_cast<double>(*direct_position_) / static_cast<double>(stream_->seekable_bytes());
  }

 private:
  enum class Stop : u8 { kRunFull, kNotDue, kNeedsBytes, kNoLength };

  struct Run {
    std::size_t bytes = 0;
    u16 count = 0;
    Stop stop = Stop::kRunFull;
  };

  int offer_runs(Sequencer& sequencer) {
    const std::span<const MessageRun> runs =
        std::span(runs_).subspan(offered_, lesser<std::size_t>(sequencer.room(), runs_.size() - offered_));
    const Nanos received = unix_now();
    for (const MessageRun& run : runs) sequencer.offer_unframed({room_ + run.offset, run.bytes}, run.count, received);
    offered_ += runs.size();
    return static_cast<int>(runs.size());
  }

  [[nodiscard]] std::size_t bytes_in_runs() const {
    return runs_.empty() ? 0 : runs_.back().offset + runs_.back().bytes;
  }

  // Flat out, a plain file goes from the page cache straight into the ring. Its end, or anything that cannot be read
  // or cut, is left to read_stream().
  void read_directly(Sequencer& sequencer, u64 position) {
    const std::size_t stretch = std::clamp(sequencer.ring_bytes() / 4, kStepBytes, kStretchBytesMax);
    const auto bytes = lesser<std::size_t>(stretch, stream_->seekable_bytes() - position);
    room_ = sequencer.reserve(stretch);
    if (room_ == nullptr) return;
    cutter_.fill_and_cut(
        {room_, bytes},
        [&](std::size_t offset, std::span<u8> slice) { return stream_->read_at(position + offset, slice); }, runs_);
    sequencer.keep(bytes_in_runs());
    direct_position_ = position + bytes_in_runs();
    if (!runs_.empty()) return;
    stream_->seek(position);
    direct_position_.reset();
  }

  // Returns work done besides the runs that it cuts.
  int read_stream(Sequencer& sequencer, Nanos now) {
    const ByteView input = stream_->peek(RxRing::kPacketBytesMax);
    if (past_end_marker_) return check_tail(input);
    room_ = sequencer.room() == 0 ? nullptr : sequencer.reserve(kStepBytes);
    if (room_ == nullptr) return 0;

    const ByteView window = input.first(std::min(input.size(), kStepBytes));
    // Flat out, one large copy is quicker than many small ones, and leaves the bytes in cache for the walk.
    if (pace_.is_flat_out() && !lacks_lengths_) {
      std::ranges::copy(window, room_);
      cut_runs({room_, window.size()}, 0, runs_);
    }
    std::size_t used = bytes_in_runs();
    Stop stop = Stop::kRunFull;
    while (stop == Stop::kRunFull) {
      const Run run = next_run(window.subspan(used), room_ + used, now);
      if (run.count > 0) runs_.push_back({static_cast<u32>(used), static_cast<u32>(run.bytes), run.count});
      used += run.bytes;
      stop = run.stop;
    }
    sequencer.keep(used);
    stream_->consume(used);

    if (stop == Stop::kNoLength) {
      past_end_marker_ = true;
      stream_->consume(2);
    } else if (stop == Stop::kNeedsBytes && stream_->ended() && window.size() == input.size()) {
      finish(used == input.size() ? "" : fmt::format("the file is cut short in the message at {}", stream_->where()));
    }
    return 0;
  }

  // Copies whole messages from the front of `input` to `out`.
  Run next_run(ByteView input, u8* out, Nanos now) {
    Run run;
    while (run.bytes < kRunBytes) {
      const u8* block = input.data() + run.bytes;
      const std::size_t left = input.size() - run.bytes;
      std::size_t length = left >= 2 ? load_big<2>(block) : 1;
      if (length == 0 && lacks_lengths_ && (left > 2 || !stream_->ended())) {
        length = left > 2 ? itch::message_bytes(block[2]) : 1;
      }
      if (length == 0) {
        run.stop = Stop::kNoLength;
      } else if (left < 2 + length) {
        run.stop = Stop::kNeedsBytes;
      } else if (!pace_.is_flat_out() && !is_due(block + 2, length, now)) {
        run.stop = Stop::kNotDue;
      }
      if (run.stop != Stop::kRunFull) break;
      run.bytes += 2 + length;
      ++run.count;
    }
    if (run.bytes > 0) std::memcpy(out, input.data(), run.bytes);
    for (std::size_t at = 0; lacks_lengths_ && at < run.bytes; at += 2 + load_big<2>(out + at)) {
      if (load_big<2>(out + at) == 0) store_big<2>(out + at, itch::message_bytes(out[at + 2]));
    }
    return run;
  }

  // Hours can pass between a day's directory and its first order, so the clock starts with the order.
  bool is_due(const u8* bytes, std::size_t length, Nanos now) {
    const Message message = itch::decode(bytes, static_cast<u32>(length));
    trading_ |= message.action == Action::kAdd;
    return !trading_ || pace_.is_due(message.time, now);
  }

  int check_tail(ByteView input) {
    const auto data = std::ranges::find_if(input, [](u8 byte) { return byte != 0; });
    stream_->consume(data - input.begin());
    tail_bytes_ += data - input.begin();
    if (data != input.end()) {
      finish(fmt::format("a zero length ends the session, but more data follows at {}", stream_->where()));
    } else if (stream_->ended()) {
      finish("");
    } else if (stream_->seems_endless(tail_bytes_)) {
      finish(fmt::format("over {} MiB of zeros follow the session's end; reading stopped at {}",
                         InputStream::kFillerBytesMax >> 20, stream_->where()));
    }
    return input.empty() ? 0 : 1;
  }

  void finish(const std::string& damage) {
    read_all_ = true;
    damage_ =
        stream_->damage().empty() ? damage : fmt::format("{}; read up to {}", stream_->damage(), stream_->where());
  }

  std::unique_ptr<InputStream> stream_;
  ReplayPace pace_;
  bool lacks_lengths_;
  bool trading_ = false;
  bool past_end_marker_ = false;
  u64 tail_bytes_ = 0;  // Zeros after it.
  bool read_all_ = false;
  std::string damage_;

  std::optional<u64> direct_position_;  // While the stream is bypassed.
  ParallelCutter cutter_{kStepBytes, std::clamp(usable_cores() / 2, 1U, 8U)};
  u8* room_ = nullptr;
  std::vector<MessageRun> runs_;  // In the room.
  std::size_t offered_ = 0;
};

}  // namespace

bool is_binary_file(ByteView start) {
  constexpr std::size_t kExtensionMax = 64;
  const bool by_type = lacks_lengths(start);
  int known = 0;
  int others = 0;
  for (std::size_t at = 0; at + 3 <= start.size() && known + others < 16;) {
    const std::size_t expected = itch::message_bytes(start[at + 2]);
    const std::size_t prefix = load_big<2>(start.data() + at);
    const std::size_t length = by_type && prefix == 0 ? expected : prefix;
    if (length == 0) break;
    ++(expected != 0 && length >= expected && length <= expected + kExtensionMax ? known : others);
    at += 2 + length;
  }
  return known > 0 && 2 * known >= others;
}

std::unique_ptr<PacketSource> open_binary_file_source(std::unique_ptr<InputStream> stream, double speed) {
  return std::make_unique<BinaryFileSource>(std::move(stream), speed);
}

}  // namespace depthwall

#include "node/capture/binary_file_source.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/parallel.hpp"
#include "feeds/decode.hpp"
#include "node/capture/copy_bytes.hpp"
#include "node/capture/gate/gated_source.hpp"
#include "node/capture/gate/run_gate.hpp"
#include "node/capture/replay_pace.hpp"
#include "node/sequence/time/session_clock.hpp"

namespace depthwall {
namespace {

constexpr std::size_t kStepBytes = std::size_t{256} << 10;
constexpr std::size_t kStretchBytesMax = std::size_t{16} << 20;  // Enough to repay starting the threads.

using Kind = FileBlock::Kind;

Action action_of(ByteView message) {
  return decode(kMessageFileFeed, message.data(), static_cast<u32>(message.size())).action;
}

class BinaryFileSource final : public GatedSource {
 public:
  BinaryFileSource(std::unique_ptr<InputStream> stream, FileFraming framing, double speed, Date date)
      : stream_(std::move(stream)), framing_(framing), speed_(speed), date_(date) {
    if (is_copied_whole() && stream_->seekable_bytes() != 0) direct_position_ = 0;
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

  void play_by(TimeGate& gate) override { gate_.emplace(gate); }

  [[nodiscard]] std::optional<SourcePlace> place() const override {
    if (offered_ != runs_.size() || read_all_ || past_end_marker_) return {};
    return SourcePlace{.offset = direct_position_.value_or(stream_->offset()), .layout = has_day_begun_ ? 1U : 0U};
  }

  bool resume_at(const SourcePlace& place) override {
    if (direct_position_ && place.offset > stream_->seekable_bytes()) return false;
    direct_position_ ? void(direct_position_ = place.offset) : stream_->skip_to(place.offset);
    has_day_begun_ = place.layout != 0;
    return true;
  }

  void save(ImageWriter& writer) const override { logins_.save(writer); }
  void restore(ImageReader& reader) override { logins_.restore(reader); }

  [[nodiscard]] Feed feed() const override { return kMessageFileFeed; }
  [[nodiscard]] Origin origin() const override { return Origin::kReplay; }
  [[nodiscard]] Date given_date() const override { return date_; }
  [[nodiscard]] Nanos due_at() const override { return pace_.due_at(); }
  [[nodiscard]] bool finished() const override { return read_all_ && offered_ == runs_.size(); }
  [[nodiscard]] std::string damage() const override {
    if (gate_ && !finished()) return logins_.loss();  // The end has been read, but is still to come.
    return logins_.loss() + (logins_.loss().empty() || damage_.empty() ? "" : "; ") + damage_;
  }
  [[nodiscard]] std::optional<double> progress() const override {
    if (!direct_position_) return stream_->progress();
    return static_cast<double>(*direct_position_) / static_cast<double>(stream_->seekable_bytes());
  }

 private:
  [[nodiscard]] bool is_copied_whole() const { return pace_.is_flat_out() && framing_ == FileFraming::kLengths; }

  // The old session's books are judged as they stand, so all of its messages must have been applied.
  bool begin_next_session(Sequencer& sequencer) {
    if (!sequencer.ring().is_drained() || sequencer.awaits_new_session()) return false;
    sequencer.end_unframed_session();
    if (gate_) gate_->begin_next_day();
    has_day_begun_ = false;
    return true;
  }

  // A file may have its directory before its start of day, but no orders.
  void look_for_day(ByteView run) {
    for (std::size_t at = 0; at < run.size() && !has_day_begun_; at += 2 + load_big<2>(&run[at])) {
      const Action action = action_of(run.subspan(at + 2, load_big<2>(&run[at])));
      has_day_begun_ = action == Action::kStartOfMessages || action == Action::kEndOfMessages || action == Action::kAdd;
    }
  }

  int offer_runs(Sequencer& sequencer) {
    const std::size_t first = offered_;
    const auto end = lesser<std::size_t>(first + sequencer.room(), runs_.size());
    const Nanos received = unix_now();
    for (; offered_ < end; ++offered_) {
      MessageRun& run = runs_[offered_];
      if (run.starts_day && has_day_begun_) {
        if (gate_ && !gate_->passes_next_day(room_, run)) break;
        if (offered_ == first && begin_next_session(sequencer)) return 1;
        break;
      }
      const MessageRun due = gate_ ? gate_->due_part(room_, std::span(runs_).subspan(offered_)) : run;
      if (due.count == 0) break;
      if (!has_day_begun_) look_for_day({room_ + due.offset, due.bytes});
      sequencer.offer_unframed({room_ + due.offset, due.bytes}, due.count, received);
      if (due.count == run.count) continue;
      run = {run.offset + due.bytes, run.bytes - due.bytes, static_cast<u16>(run.count - due.count), false};
      return static_cast<int>(offered_ - first) + 1;
    }
    return static_cast<int>(offered_ - first);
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

    // Giving messages a length can make them longer.
    const ByteView window = input.first(std::min(input.size(), is_copied_whole() ? kStepBytes : kStepBytes / 2));
    const bool is_last = stream_->ended() && window.size() == input.size();
    // Flat out, one large copy is quicker than many small ones, and leaves the bytes in cache for the walk.
    if (is_copied_whole()) {
      copy_bytes(window, room_);
      cut_runs({room_, window.size()}, 0, runs_);
    }
    ByteView rest = window.subspan(bytes_in_runs());
    const FileBlock stop = copy_messages(rest, is_last, now);
    sequencer.keep(bytes_in_runs());
    stream_->consume(window.size() - rest.size());

    if (stop.kind == Kind::kLogin && runs_.empty()) return take_login(sequencer, stop);
    if (stop.kind == Kind::kEndMarker) {
      past_end_marker_ = true;
      tail_bytes_ = 0;
    } else if (stop.kind == Kind::kUnknownType) {
      finish(fmt::format("{}; reading stopped at {}",
                         framing_ == FileFraming::kSoupBinTcp
                             ? "a packet is not one of SoupBinTCP's"
                             : "a message has an unknown type, and no length to skip by",
                         stream_->where()));
    } else if (stop.kind == Kind::kNeedsBytes && is_last) {
      finish(rest.empty() ? "" : fmt::format("the file is cut short in the message at {}", stream_->where()));
    }
    return rest.size() == window.size() ? 0 : 1;
  }

  // Moves messages from the front of `input` into runs, up to the block that it returns.
  FileBlock copy_messages(ByteView& input, bool is_last, Nanos now) {
    RunBoundary boundary;
    while (true) {
      const FileBlock block = first_block(framing_, input, is_last);
      const bool is_message = block.kind == Kind::kMessage;
      if (is_message ? !pace_.is_flat_out() && !is_due(block.body, now) : block.kind != Kind::kFiller) return block;
      input = input.subspan(block.bytes);
      if (!is_message || !logins_.take_message()) continue;
      const std::size_t at = bytes_in_runs();
      if (boundary.comes_before(block.body.data(), block.body.size()) || runs_.empty() ||
          runs_.back().bytes >= kRunBytes) {
        runs_.push_back({static_cast<u32>(at), 0, 0, is_start_of_day(block.body)});
      }
      store_big<2>(room_ + at, block.body.size());
      copy_bytes(block.body, room_ + at + 2);
      runs_.back().bytes += static_cast<u32>(2 + block.body.size());
      ++runs_.back().count;
    }
  }

  int take_login(Sequencer& sequencer, const FileBlock& login) {
    if (logins_.begins_other_session(login.body) && !begin_next_session(sequencer)) return 0;
    logins_.accept(login.body);
    stream_->consume(login.bytes);
    return 1;
  }

  // Hours can pass between a day's directory and its first order, so each day's clock starts with the order.
  bool is_due(ByteView bytes, Nanos now) {
    const Message message = decode(kMessageFileFeed, bytes.data(), static_cast<u32>(bytes.size()));
    if (message.action == Action::kStartOfMessages) paced_.reset();
    if (!paced_ && message.action == Action::kAdd) {
      const bool is_first_day = pace_.due_at() == 0;  // Only its date is known, which tells when the clock changes.
      pace_ = ReplayPace(speed_);
      due_stamps_ = {};
      paced_.emplace().begin({message.time}, 0, {.given = is_first_day ? date_ : kNoDate});
    }
    if (!paced_ || message.time == 0) return true;
    if (message.time >= due_stamps_[0] && message.time < due_stamps_[1]) return true;
    paced_->follow({message.time}, 0);  // It counts the midnights.
    const bool is_due = pace_.is_due(paced_->latest(), now);
    const auto overdue = static_cast<Nanos>(std::min(static_cast<double>(now - pace_.due_at()) * speed_, 1e9));
    due_stamps_ = {message.time, is_due ? message.time + overdue : 0};
    return is_due;
  }

  // Zeros may follow an end marker, and then another day. The last two are left unread, since they may be its prefix.
  int check_tail(ByteView input) {
    const auto zeros =
        static_cast<std::size_t>(std::ranges::find_if(input, [](u8 byte) { return byte != 0; }) - input.begin());
    const std::size_t passed = zeros - std::min<std::size_t>(zeros, 2);
    if (passed != 0) {
      stream_->consume(passed);
      tail_bytes_ += passed;
      if (stream_->seems_endless(tail_bytes_)) {
        finish(fmt::format("over {} MiB of zeros follow the session's end; reading stopped at {}",
                           InputStream::kFillerBytesMax >> 20, stream_->where()));
      }
      return 1;
    }
    if (zeros == input.size()) {
      if (stream_->ended()) finish("");
      return 0;
    }
    for (std::size_t at = 0; at <= zeros; ++at) {
      const FileBlock block = first_block(framing_, input.subspan(at), stream_->ended());
      if (block.kind != Kind::kLogin && block.kind != Kind::kFiller && !is_start_of_day(block.body)) continue;
      stream_->consume(at);
      past_end_marker_ = false;
      return 1;
    }
    constexpr std::size_t kBytesToTell = 128;
    if (input.size() < kBytesToTell && !stream_->ended()) return 0;
    stream_->consume(zeros);
    finish(fmt::format("a zero length ends the session, but more data follows at {}", stream_->where()));
    return 1;
  }

  void finish(const std::string& damage) {
    read_all_ = true;
    damage_ =
        stream_->damage().empty() ? damage : fmt::format("{}; read up to {}", stream_->damage(), stream_->where());
  }

  std::unique_ptr<InputStream> stream_;
  FileFraming framing_;
  double speed_;
  Date date_;
  ReplayPace pace_{speed_};
  std::optional<SessionClock> paced_;  // From the day's first order.
  std::array<Nanos, 2> due_stamps_{};  // Times of day between these are due, and no news to that clock.
  std::optional<RunGate> gate_;
  SoupLogins logins_;
  bool has_day_begun_ = false;
  bool past_end_marker_ = false;
  u64 tail_bytes_ = 0;  // Zeros after it.
  bool read_all_ = false;
  std::string damage_;

  std::optional<u64> direct_position_;  // While the stream is bypassed.
  ParallelCutter cutter_{kStepBytes, std::min(usable_cores(), 8U)};
  u8* room_ = nullptr;
  std::vector<MessageRun> runs_;  // In the room.
  std::size_t offered_ = 0;
};

}  // namespace

std::unique_ptr<PacketSource> open_binary_file_source(std::unique_ptr<InputStream> stream, FileFraming framing,
                                                      double speed, Date date) {
  return std::make_unique<BinaryFileSource>(std::move(stream), framing, speed, date);
}

}  // namespace depthwall

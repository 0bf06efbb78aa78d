#include "node/capture/record_file_source.hpp"

#include "common/base/error.hpp"
#include "common/market/market_text.hpp"
#include "node/capture/gate/gated_source.hpp"

namespace depthwall {
namespace {

using Record = RecordReader::Record;
using Kind = Record::Kind;

constexpr std::size_t kStepBytes = std::size_t{128} << 10;
constexpr std::size_t kPacketMessages = 32;  // One for each lane of a warp.
constexpr std::size_t kPacketBytesMax = (kPacketMessages + RecordReader::kBlocksMax) * RecordReader::kWrittenBytes;

Bytes take_metadata(InputStream& stream) {
  const std::size_t wanted = metadata_bytes(stream.peek_waiting(512), stream.name());
  Bytes bytes;
  while (bytes.size() < wanted) {
    const ByteView input = stream.peek_waiting(1);
    if (input.empty())
      throw Failure("{}: {} in its metadata", stream.name(), stream.damage().empty() ? "it ends" : stream.damage());
    const ByteView part = input.first(std::min(input.size(), wanted - bytes.size()));
    bytes.insert(bytes.end(), part.begin(), part.end());
    stream.consume(part.size());
  }
  return bytes;
}

class RecordFileSource final : public GatedSource {
 public:
  RecordFileSource(std::unique_ptr<InputStream> stream, double speed, bool keeps_receive_times)
      : stream_(std::move(stream)),
        reader_(read_metadata(take_metadata(*stream_), stream_->name())),
        speed_(speed),
        keeps_receive_times_(keeps_receive_times) {}

  int step(Sequencer& sequencer, Nanos now) override {
    u8* room = is_finished_ || sequencer.room() == 0 ? nullptr : sequencer.reserve(kStepBytes);
    if (room == nullptr) return 0;
    const ByteView input = stream_->peek(RecordReader::kPeekBytes);
    ByteView rest = input;
    const Nanos read_at = unix_now();
    std::size_t used = 0;
    Record next = reader_.look(rest, stream_->ended());
    for (u32 packets = sequencer.room(); packets > 0 && used + kPacketBytesMax <= kStepBytes; --packets) {
      const u32 messages = fill_packet(rest, next, room + used, now);
      if (messages == 0) break;
      const ByteView packet(room + used, messages * RecordReader::kWrittenBytes);
      sequencer.offer_unframed(packet, static_cast<u16>(messages), keeps_receive_times_ ? received_ : read_at);
      used += packet.size();
    }
    sequencer.keep(used);
    stream_->consume(input.size() - rest.size());

    if (next.kind == Kind::kDamaged) {
      finish(fmt::format("{}; reading stopped at {}", reader_.damage(), stream_->where()));
    } else if (next.kind == Kind::kNeedsBytes && stream_->ended()) {
      finish(rest.empty() ? "" : fmt::format("the file is cut short in the record at {}", stream_->where()));
    } else if (next.starts_session && sequencer.ring().is_drained() &&
               (gate_ == nullptr || gate_->passes_next_session({.instant = next.received}))) {
      begin_next_session(sequencer, next);
      return 1;
    }
    return rest.size() != input.size() || is_finished_ ? 1 : 0;
  }

  void play_by(TimeGate& gate) override { gate_ = &gate; }

  [[nodiscard]] std::optional<SourcePlace> place() const override {
    return is_finished_ ? std::nullopt : std::optional(SourcePlace{.offset = stream_->offset(), .time = received_});
  }

  bool resume_at(const SourcePlace& place) override {
    if (place.offset < stream_->offset()) return false;
    stream_->skip_to(place.offset);
    received_ = place.time;
    return true;
  }

  void save(ImageWriter& writer) const override { reader_.save(writer); }
  void restore(ImageReader& reader) override { reader_.restore(reader); }

  [[nodiscard]] Feed feed() const override { return kRecordFileFeed; }
  [[nodiscard]] Origin origin() const override { return Origin::kReplay; }
  [[nodiscard]] std::string venue() const override { return reader_.venue(); }
  [[nodiscard]] Nanos arrival_time() const override { return received_; }
  [[nodiscard]] bool has_receive_times() const override { return true; }
  [[nodiscard]] Nanos due_at() const override { return pace_.due_at(); }
  [[nodiscard]] bool finished() const override { return is_finished_; }
  [[nodiscard]] std::string damage() const override { return damage_; }
  [[nodiscard]] std::string notice() const override { return reader_.notice(); }
  [[nodiscard]] std::optional<double> progress() const override { return stream_->progress(); }

 private:
  // From the front of `input`, whose first record is always `next`. Returns how many messages it wrote.
  u32 fill_packet(ByteView& input, Record& next, u8* packet, Nanos now) {
    u32 messages = 0;
    while (messages < kPacketMessages && (next.kind == Kind::kMessage || next.kind == Kind::kOther)) {
      if (next.kind == Kind::kMessage) {
        if (next.starts_session || !is_due(next, now)) break;
        // The session's clock reads only a packet's first message, which must not be of another day than the rest.
        const bool is_apart = keeps_receive_times_ ? next.received != received_ : next.received > received_ + kSecond;
        if (messages != 0 && is_apart) break;
        received_ = next.received;
      }
      messages += reader_.take(input, packet + messages * RecordReader::kWrittenBytes);
      input = input.subspan(next.bytes);
      next = reader_.look(input, stream_->ended());
    }
    return messages;
  }

  // Hours can pass between a session's opening books and its first order, so its clock starts with the order.
  bool is_due(const Record& record, Nanos now) {
    if (gate_ != nullptr) {
      const bool is_stray = record.time > record.received + kMinute;  // It would hold up all the rest.
      return gate_->passes(is_stray ? record.received : record.time, record.only_prepares);
    }
    is_paced_ |= !record.only_prepares;
    return !is_paced_ || pace_.is_due(record.time, now);
  }

  // The old session's books are judged as they stand, so all of its messages must have been applied.
  void begin_next_session(Sequencer& sequencer, const Record& first) {
    sequencer.end_unframed_session();
    reader_.start_new_session();
    received_ = first.received;
    pace_ = ReplayPace(speed_);
    is_paced_ = false;
  }

  void finish(const std::string& damage) {
    is_finished_ = true;
    const bool is_streams = !stream_->damage().empty() && reader_.damage().empty();
    damage_ = is_streams ? fmt::format("{}; read up to {}", stream_->damage(), stream_->where()) : damage;
  }

  std::unique_ptr<InputStream> stream_;
  RecordReader reader_;
  double speed_;
  bool keeps_receive_times_;
  ReplayPace pace_{speed_};
  bool is_paced_ = false;
  TimeGate* gate_ = nullptr;
  Nanos received_ = 0;  // When the vendor received the latest record.
  bool is_finished_ = false;
  std::string damage_;
};

}  // namespace

std::unique_ptr<PacketSource> open_record_file_source(std::unique_ptr<InputStream> stream, std::optional<Feed> feed,
                                                      double speed, const CaptureChoice& choice) {
  if (feed && feed != kRecordFileFeed)
    throw Failure("{} is a {} file, not {}", stream->name(), name_of(kRecordFileFeed), name_of(*feed));
  if (choice.address) throw UsageError("--address needs a packet capture, and {} has no addresses", stream->name());
  return std::make_unique<RecordFileSource>(std::move(stream), speed, choice.keeps_receive_times);
}

}  // namespace depthwall

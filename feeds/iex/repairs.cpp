// IEX-TP's gap fill: by datagram, or over TCP as a replay of the overdue gaps or of the whole session.
// Where there is a snapshot server too, it chooses between them.
#include "feeds/iex/snap.hpp"
#include "feeds/repair/datagram_repairs.hpp"

namespace depthwall {
namespace {

class IexReplay final : public SnapshotRecovery {
 public:
  IexReplay(const Dial& dial, const RepairedChannel& channel, bool whole_session, Nanos now)
      : server_(dial()),
        whole_session_(whole_session),
        first_(whole_session ? 1 : channel.next_sequence()),
        end_(std::max(channel.overdue_below(), channel.gap_end())),
        next_(first_),
        heard_at_(now) {}

  int step(RepairSink& sink, RepairedChannel& channel, Nanos now) override {
    if (!has_asked_ && server_->is_open()) {
      server_->send(iex::gap_request(channel.feed(), channel.session(), first_, end_));
      has_asked_ = true;
    }
    // TCP holds the server back while the engine works through what has come.
    if (next_ != first_ && channel.held().first_sequence() <= channel.next_sequence()) {
      heard_at_ = now;
      return 0;
    }
    const bool has_read = stream_.fill_from(*server_) != 0;
    const int segments = offer_segments(sink, channel);
    if (segments > 0) heard_at_ = now;
    if (outcome) return segments;
    if (next_ >= end_) {
      finish("");
    } else if (const std::string ending = server_->ending(); !has_read && !ending.empty()) {
      finish(next_ == first_ ? ending : "");  // What remains is a gap like any other.
    } else if (now - heard_at_ >= (next_ == first_ ? kServerAnswerMax : kServerSilenceMax)) {
      finish("the server is silent");
    }
    return segments;
  }

  [[nodiscard]] u64 covers_until() const override { return end_; }
  [[nodiscard]] bool is_replay() const override { return true; }

 private:
  void finish(std::string failure) { outcome = {std::move(failure), whole_session_}; }

  // Counts only those that get further.
  int offer_segments(RepairSink& sink, RepairedChannel& channel) {
    int segments = 0;
    for (std::span<u8> rest; (rest = stream_.unread()).size() >= kIexHeaderBytes;) {
      const std::size_t bytes = kIexHeaderBytes + load_little<2>(&rest[12]);
      if (rest.size() < bytes) break;
      const std::optional<PacketHeader> header = read_header(channel.feed(), rest);
      if (!header || header->session != channel.session() || header->sequence > next_ ||
          !is_well_formed(channel.feed(), rest.first(bytes), *header)) {
        finish(fmt::format("the server did not send sequence {} of this session", next_));
        break;
      }
      if (header->sequence + header->count > next_) {
        if (whole_session_ && next_ == 1) channel.start_over();
        next_ = header->sequence + header->count;
        ++segments;
      }
      sink.offer_repair(rest.first(bytes), kReplayAddress);
      stream_.consume(bytes);
    }
    return segments;
  }

  std::unique_ptr<Connection> server_;
  bool whole_session_;
  u64 first_;
  u64 end_;
  u64 next_;
  Nanos heard_at_;
  bool has_asked_ = false;
  StreamBuffer stream_;
};

class IexRepairs final : public DatagramRepairs {
 public:
  IexRepairs(const RecoveryConfig& config, std::size_t snapshot_bytes_max)
      : DatagramRepairs(config), snapshot_bytes_max_(snapshot_bytes_max) {}

  [[nodiscard]] Terms terms() const override {
    Terms terms = DatagramRepairs::terms();
    if (config_.snapshot_server_of(0) == nullptr) return terms;
    terms.gap_before_snapshot = 2000;  // A replay costs the books nothing, and is much quicker than many requests.
    terms.replays_gaps = true;
    return terms;
  }

  std::unique_ptr<SnapshotRecovery> recover(const RepairedChannel& channel, bool books_are_wrong, Nanos now) override {
    const Dial* gap_fill = config_.snapshot_server_of(channel.number());
    const Dial* snap = config_.snap_server_of(channel.number());
    // A replay keeps volume exact, but one of a whole day takes long.
    constexpr u64 kLateJoinReplayedMax = 100'000;
    const bool is_late_join = channel.next_sequence() == 1 && channel.gap_end() - 1 > kLateJoinReplayedMax;
    bool replays = !books_are_wrong && !is_late_join;
    Attempt& last = attempts_[channel.number()];
    if (last.has_failed) replays = !last.was_replay;
    replays = snap == nullptr || (replays && gap_fill != nullptr);
    last = {replays, false};
    if (replays) return std::make_unique<IexReplay>(*gap_fill, channel, books_are_wrong, now);
    return iex::fetch_snapshot(channel.feed(), *snap, config_.credentials.token, snapshot_bytes_max_, now);
  }

  void note_failed_recovery(u8 channel) override { attempts_[channel].has_failed = true; }

 private:
  struct Attempt {
    bool was_replay;
    bool has_failed;
  };

  [[nodiscard]] Bytes request(const RepairedChannel& channel, u64 first, u64 end) const override {
    return iex::gap_request(channel.feed(), channel.session(), first, end);
  }

  std::size_t snapshot_bytes_max_;
  std::array<Attempt, kChannelsMax> attempts_{};  // The last for each channel.
};

}  // namespace

std::unique_ptr<RepairProtocol> speak_iex(const RecoveryConfig& config, std::size_t snapshot_bytes_max) {
  return std::make_unique<IexRepairs>(config, snapshot_bytes_max);
}

}  // namespace depthwall

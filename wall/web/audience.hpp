// The open WebSockets: who may watch, who has asked for a frame, and the one compressed frame that they all get.
#pragma once

#include "wall/web/deflate.hpp"
#include "wall/web/frame_slot.hpp"
#include "wall/web/token_list.hpp"
#include "wall/web/web_config.hpp"

struct lws;

namespace depthwall::web {

// A connection that has not finished its request, or has not taken its frame and asked for another, is closed after
// this long.
inline constexpr int kPatienceSeconds = 5;

Meter& refusals_for(const std::string& reason, Metrics& metrics);

// Server's thread only, but for viewers().
class Audience {
 public:
  Audience(const WebConfig& config, Metrics& metrics);

  void join(lws* connection);
  void leave(lws* connection);

  // With part of a message.
  void hear(lws* connection, std::string_view part, Nanos now);

  // When the connection has room. False if it must be closed.
  bool write(lws* connection);

  void publish(const CopiedFrame& frame);
  void follow_tokens(Nanos now);

  [[nodiscard]] bool wants_frame() const;
  [[nodiscard]] u64 viewers() const { return seated_.value(); }

 private:
  struct Viewer {
    std::string heard;
    std::string token;
    bool is_seated = false;
    std::optional<Refusal> refusal;
    std::optional<Nanos> asked_at;
    u64 last_sent = 0;
  };

  [[nodiscard]] bool admits(std::string_view token) const { return !tokens_ || tokens_->admits(token); }
  void seat(lws* connection, Viewer& viewer, std::string token);
  void unseat(Viewer& viewer);
  void refuse(lws* connection, Viewer& viewer, Refusal refusal);
  [[nodiscard]] std::string words_for(Refusal refusal) const;

  u32 viewers_max_;
  std::optional<TokenList> tokens_;
  std::map<lws*, Viewer> connections_;

  u32 edition_;
  Deflater deflater_;
  Bytes message_;  // Room for the library's framing, the header, and the compressed frame.
  FrameHeader header_{};
  u64 published_ = 0;
  Nanos published_at_ = 0;
  Nanos staged_at_ = 0;

  Meter& seated_;
  Meter& frames_sent_;
  Meter& bytes_sent_;
  Meter& refused_tokens_;
  Meter& refused_as_full_;
  Histogram& compress_latency_;
};

}  // namespace depthwall::web

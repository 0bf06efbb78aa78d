#include "wall/web/audience.hpp"

#include <libwebsockets.h>

#include <algorithm>

#include "wall/web/page.hpp"

namespace depthwall::web {
namespace {

// An ask that comes later than this after a frame waits for the next.
constexpr Nanos kRecent = 2 * FrameSlot::kInterval;

void restart_patience(lws* connection) { lws_set_timeout(connection, PENDING_TIMEOUT_USER_OK, kPatienceSeconds); }

}  // namespace

Meter& refusals_for(const std::string& reason, Metrics& metrics) {
  return metrics.counter("web_refusals_total", "Browsers that were turned away or cut off.", {{"reason", reason}});
}

Audience::Audience(const WebConfig& config, Metrics& metrics)
    : viewers_max_(config.viewers_max),
      edition_(page_edition()),
      seated_(metrics.gauge("web_viewers", "Browsers that are watching.")),
      frames_sent_(metrics.counter("web_frames_total", "Frames sent to browsers, counted for each.")),
      bytes_sent_(metrics.counter("web_sent_bytes_total", "Bytes of the frames sent to browsers.")),
      refused_tokens_(refusals_for("token", metrics)),
      refused_as_full_(refusals_for("full", metrics)),
      compress_latency_(metrics.stage_latency("web_compress")) {
  if (!config.tokens.empty()) tokens_.emplace(config.tokens);
}

void Audience::join(lws* connection) {
  connections_[connection] = {};
  restart_patience(connection);
}

void Audience::leave(lws* connection) {
  if (auto gone = connections_.extract(connection)) unseat(gone.mapped());
}

void Audience::seat(lws* connection, Viewer& viewer, std::string token) {
  if (!admits(token)) return refuse(connection, viewer, Refusal::kToken);
  if (viewers() >= viewers_max_) return refuse(connection, viewer, Refusal::kFull);
  viewer.token = std::move(token);
  viewer.is_seated = true;
  seated_.add();
}

void Audience::unseat(Viewer& viewer) {
  if (std::exchange(viewer.is_seated, false)) seated_.set(viewers() - 1);
  viewer.asked_at.reset();
}

void Audience::refuse(lws* connection, Viewer& viewer, Refusal refusal) {
  if (refusal == Refusal::kToken) refused_tokens_.add();
  if (refusal == Refusal::kFull) refused_as_full_.add();
  unseat(viewer);
  viewer.refusal = refusal;
  lws_callback_on_writable(connection);
}

std::string Audience::words_for(Refusal refusal) const {
  if (refusal == Refusal::kToken) return "This wall needs a token that it lists: end the address with #token=TOKEN";
  if (refusal == Refusal::kFull) return fmt::format("This wall is full: --web-viewers is {}", viewers_max_);
  return "This wall does not understand the page";
}

void Audience::hear(lws* connection, std::string_view part, Nanos now) {
  Viewer& viewer = connections_.at(connection);
  if (viewer.refusal) return;
  if (viewer.heard.size() + part.size() > kAskBytesMax) return refuse(connection, viewer, Refusal::kBadAsk);
  viewer.heard += part;
  if (lws_is_final_fragment(connection) == 0) return;

  const std::string ask = std::exchange(viewer.heard, {});
  if (viewer.is_seated ? ask != kNextAsk : !ask.starts_with(kFirstAsk))
    return refuse(connection, viewer, Refusal::kBadAsk);
  if (!viewer.is_seated) seat(connection, viewer, ask.substr(kFirstAsk.size()));
  if (viewer.refusal) return;
  viewer.asked_at = now;
  if (lws_send_pipe_choked(connection) == 0) lws_set_timeout(connection, NO_PENDING_TIMEOUT, 0);  // It is our turn.
  if (viewer.last_sent != published_ && now - published_at_ < kRecent) lws_callback_on_writable(connection);
}

bool Audience::write(lws* connection) {
  Viewer& viewer = connections_.at(connection);
  if (viewer.refusal) {
    std::string words = words_for(*viewer.refusal);
    // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): codes from 4000 are an application's own.
    lws_close_reason(connection, static_cast<lws_close_status>(*viewer.refusal), reinterpret_cast<u8*>(words.data()),
                     words.size());
    return false;
  }
  if (!viewer.asked_at || viewer.last_sent == published_) return true;

  // Rounded down, so that a frame never passes for newer than it is.
  const auto after_ask = std::chrono::floor<std::chrono::milliseconds>(  //
      std::chrono::nanoseconds(staged_at_ - *viewer.asked_at));
  header_.staged_after_ask_ms = static_cast<std::int32_t>(std::max<i64>(after_ask.count(), INT32_MIN));
  std::memcpy(message_.data() + LWS_PRE, &header_, sizeof header_);
  // The library copies what the socket will not take, and reports no room until that has gone.
  const std::size_t bytes = message_.size() - LWS_PRE;
  if (lws_write(connection, message_.data() + LWS_PRE, bytes, LWS_WRITE_BINARY) < 0) return false;
  viewer.asked_at.reset();
  viewer.last_sent = published_;
  restart_patience(connection);
  frames_sent_.add();
  bytes_sent_.add(bytes);
  return true;
}

void Audience::publish(const CopiedFrame& frame) {
  const Nanos began = steady_now();
  message_.resize(LWS_PRE + sizeof header_);
  deflater_.append(frame.primitives, message_);
  header_ = frame.header;
  header_.edition = edition_;
  staged_at_ = frame.staged_at;
  ++published_;
  published_at_ = steady_now();
  compress_latency_.observe(published_at_ - began);
  for (const auto& [connection, viewer] : connections_) {
    if (viewer.asked_at) lws_callback_on_writable(connection);
  }
}

void Audience::follow_tokens(Nanos now) {
  if (!tokens_ || !tokens_->reload(now)) return;
  const u64 before = viewers();
  for (auto& [connection, viewer] : connections_) {
    if (viewer.is_seated && !admits(viewer.token)) refuse(connection, viewer, Refusal::kToken);
  }
  if (viewers() < before) log_info("browsers cut off because their tokens were revoked: {}", before - viewers());
}

bool Audience::wants_frame() const {
  return std::ranges::any_of(connections_, [](const auto& entry) { return entry.second.asked_at.has_value(); });
}

}  // namespace depthwall::web

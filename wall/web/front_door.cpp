#include "wall/web/front_door.hpp"

#include <libwebsockets.h>

#include <algorithm>

#include "common/base/bytes.hpp"
#include "common/base/text.hpp"
#include "wall/web/page.hpp"
#include "wall/web/protocol.hpp"
#include "wall/web/sites.hpp"

namespace depthwall::web {
namespace {

std::string header_of(lws* connection, lws_token_indexes name) {
  std::string text(lws_hdr_total_length(connection, name) + 1, '\0');
  text.resize(std::max(lws_hdr_copy(connection, text.data(), static_cast<int>(text.size()), name), 0));
  return text;
}

bool is_head(lws* connection) { return lws_hdr_total_length(connection, WSI_TOKEN_HEAD_URI) > 0; }

const u8* bytes_of(std::string_view text) { return reinterpret_cast<const u8*>(text.data()); }

}  // namespace

FrontDoor::FrontDoor(const WebConfig& config, Meter& refusals)
    : has_tls_(config.has_tls()),
      has_tokens_(!config.tokens.empty()),
      policy_(page_policy(config.embedders)),
      refusals_(refusals) {}

void FrontDoor::reply(lws* connection, unsigned status, const char* type, std::string_view body) const {
  Bytes head(LWS_PRE + policy_.size() + 512);
  u8* const start = head.data() + LWS_PRE;
  u8* const end = head.data() + head.size();
  u8* at = start;
  if (lws_add_http_common_headers(connection, status, type, body.size(), &at, end) != 0) return;
  for (const auto& [name, value] : {std::pair<const char*, std::string_view>{"content-security-policy:", policy_},
                                    {"cache-control:", "no-store"},
                                    {"x-content-type-options:", "nosniff"},
                                    {"connection:", "close"}}) {
    const int length = static_cast<int>(value.size());
    if (lws_add_http_header_by_name(connection, bytes_of(name), bytes_of(value), length, &at, end) != 0) return;
  }
  if (lws_finalize_write_http_header(connection, start, &at, end) != 0 || is_head(connection)) return;
  Bytes padded(LWS_PRE + body.size());
  std::memcpy(padded.data() + LWS_PRE, body.data(), body.size());
  lws_write(connection, padded.data() + LWS_PRE, body.size(), LWS_WRITE_HTTP_FINAL);
}

void FrontDoor::refuse(lws* connection, unsigned status, std::string_view reason) const {
  reply(connection, status, "text/plain; charset=utf-8", std::string(reason) + "\n");
}

// Where there are tokens any name will do, since a site that borrows the address has none.
bool FrontDoor::admits(lws* connection) {
  const std::string host = header_of(connection, WSI_TOKEN_HOST);
  const bool is_own_name = has_tokens_ || names_loopback(host);
  if (is_own_name && is_own_origin(header_of(connection, WSI_TOKEN_ORIGIN), host, has_tls_)) return true;
  refusals_.add();
  refuse(connection, HTTP_STATUS_FORBIDDEN,
         is_own_name ? "this wall serves only its own page; frame that, with --web-embed"
                     : "without --web-tokens, this wall answers only to localhost and 127.0.0.1");
  return false;
}

void FrontDoor::answer(lws* connection) {
  if (!admits(connection)) return;
  const std::string path = header_of(connection, is_head(connection) ? WSI_TOKEN_HEAD_URI : WSI_TOKEN_GET_URI);
  if (path.empty()) return refuse(connection, HTTP_STATUS_METHOD_NOT_ALLOWED, "this wall takes only GET and HEAD");
  if (path != "/") return refuse(connection, HTTP_STATUS_NOT_FOUND, "the wall is at /");
  if (page_.empty()) page_ = page_html();
  reply(connection, HTTP_STATUS_OK, "text/html; charset=utf-8", page_);
}

bool FrontDoor::may_upgrade(lws* connection, std::string_view protocol) {
  if (in_capitals(protocol) != "WEBSOCKET" || header_of(connection, WSI_TOKEN_GET_URI) != kFramesPath) {
    answer(connection);
    return false;
  }
  return admits(connection);
}

}  // namespace depthwall::web

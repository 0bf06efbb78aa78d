// Tells the wall's own page from other sites' pages, which a viewer's browser would let reach the port too.
#pragma once

#include <string>
#include <string_view>

namespace depthwall {

// Of a Host header. A site can point its own name at 127.0.0.1, and its pages then have the wall's origin.
bool names_loopback(std::string_view host);

// Of a request's Origin and Host headers. Browsers always give a WebSocket's origin; other programs need not.
bool is_own_origin(std::string_view origin, std::string_view host, bool has_tls);

// Such as https://grafana.example.com:3000, with no path and no wildcard.
bool is_origin(std::string_view text);

}  // namespace depthwall

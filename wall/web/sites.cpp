#include "wall/web/sites.hpp"

#include <arpa/inet.h>

#include <algorithm>

#include "common/base/address.hpp"
#include "common/base/text.hpp"

namespace depthwall {
namespace {

// In capitals. What follows a colon stays unless it is a number.
std::string without_port(std::string_view host) {
  const std::size_t last = host.find_last_not_of("0123456789");
  const bool has_port = last != std::string_view::npos && host[last] == ':' && last + 1 < host.size();
  return in_capitals(has_port ? host.substr(0, last) : host);
}

}  // namespace

// With any port, since a tunnel may have its own.
bool names_loopback(std::string_view host) {
  const std::string name = without_port(host);
  in_addr number{};
  if (inet_pton(AF_INET, name.c_str(), &number) == 1) return Address{ntohl(number.s_addr)}.is_loopback();
  return name == "LOCALHOST" || name == "[::1]";
}

// A proxy may add the TLS that the wall lacks.
bool is_own_origin(std::string_view origin, std::string_view host, bool has_tls) {
  const std::string theirs = in_capitals(origin);
  const std::string own = in_capitals(host);
  return origin.empty() || theirs == "HTTPS://" + own || (!has_tls && theirs == "HTTP://" + own);
}

bool is_origin(std::string_view text) {
  if (!text.starts_with("http://") && !text.starts_with("https://")) return false;
  const std::string name = without_port(text.substr(text.find('/') + 2));
  return !name.empty() && std::ranges::all_of(name, [](char letter) {
    return (letter >= 'A' && letter <= 'Z') || (letter >= '0' && letter <= '9') || letter == '.' || letter == '-';
  });
}

}  // namespace depthwall

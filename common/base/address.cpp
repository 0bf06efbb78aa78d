#include "common/base/address.hpp"

#include <netdb.h>

#include <charconv>

#include "common/base/error.hpp"
#include "common/base/text.hpp"

namespace depthwall {

Address Address::parse(const std::string& text, std::string_view setting, bool allow_any_port) {
  const std::size_t colon = text.rfind(':');
  u16 port = 0;
  bool valid = colon != std::string::npos && colon == text.find(':');
  if (valid) {
    const char* end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data() + colon + 1, end, port);
    valid = error == std::errc{} && stop == end && (port != 0 || allow_any_port);
  }
  if (!valid) {
    throw UsageError("{} '{}' is not an address; write HOST:PORT with a port from 1 to 65535, such as 127.0.0.1:7000",
                     setting, printable(text));
  }
  return {parse_host(text.substr(0, colon), setting).ip, port};
}

std::vector<Address> Address::parse_list(const std::vector<std::string>& texts, std::string_view setting,
                                         bool allow_any_port) {
  constexpr u32 kRunMax = 256;
  std::vector<Address> addresses;
  for (const std::string& text : texts) {
    if (text.empty()) continue;
    const std::size_t dash = text.find('-', text.find(':'));
    const Address first = parse(text.substr(0, dash), setting, allow_any_port && dash == std::string::npos);
    const u16 last = dash == std::string::npos ? first.port : parse(':' + text.substr(dash + 1), setting).port;
    if (last < first.port || last >= first.port + kRunMax) {
      throw UsageError("{} '{}' is not a run of ports; write the lowest first, and at most {}", setting,
                       printable(text), kRunMax);
    }
    for (u32 port = first.port; port <= last; ++port) addresses.push_back({first.ip, static_cast<u16>(port)});
  }
  return addresses;
}

Address Address::parse_host(const std::string& host, std::string_view setting) {
  if (host.empty()) return {};
  const addrinfo hints{.ai_family = AF_INET};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(host.c_str(), nullptr, &hints, &found); error != 0) {
    throw UsageError("{}: no IPv4 address for '{}' ({}); check the name or give the address", setting, printable(host),
                     gai_strerror(error));
  }
  const u32 ip = ntohl(reinterpret_cast<const sockaddr_in*>(found->ai_addr)->sin_addr.s_addr);
  freeaddrinfo(found);
  return {ip, 0};
}

std::string Address::host() const {
  return fmt::format("{}.{}.{}.{}", ip >> 24, ip >> 16 & 255, ip >> 8 & 255, ip & 255);
}

std::string Address::text() const { return fmt::format("{}:{}", host(), port); }

sockaddr_in Address::socket_address() const {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(ip)}};
}

}  // namespace depthwall

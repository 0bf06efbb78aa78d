// The least that a scraper does.
#pragma once

#include <array>

#include "common/base/socket.hpp"

namespace depthwall::bench {

// The whole response, or nothing when no server answers.
inline std::string http_get(const Address& server, const std::string& path) {
  const sockaddr_in where = server.socket_address();
  const Descriptor socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const std::string request = "GET " + path + " HTTP/1.0\r\n\r\n";
  if (connect(socket.get(), reinterpret_cast<const sockaddr*>(&where), sizeof where) != 0) return {};
  send(socket.get(), request.data(), request.size(), MSG_NOSIGNAL);
  std::string response;
  std::array<char, 4096> part{};
  for (ssize_t got = 0; (got = recv(socket.get(), part.data(), part.size(), 0)) > 0;) response.append(part.data(), got);
  return response;
}

}  // namespace depthwall::bench

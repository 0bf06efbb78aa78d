// Quotes, depth, trades and status from Depthwall's nodes and aggregators. Installed as <depthwall/client.hpp>.
#pragma once

#include <depthwall/control.pb.h>

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace depthwall::client {

// A setting or a key file is wrong, or no server answered.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Every server turned down the key or the request.
class Refused : public Error {
 public:
  using Error::Error;
};

struct Servers {
  std::vector<std::string> addresses{};  // HOST:PORT, tried in turn.
  std::string key{};                     // A .key file from `depthwall keygen`.
  // A .pub file, 64 hex digits or "none": one for all, or one for each address. By default, the public half of `key`.
  std::vector<std::string> server_keys{};
};

struct Subscription {
  std::vector<std::string> symbols{};
  std::uint32_t depth = 0;  // Levels a side; zero for quotes alone.
  bool trades = false;
};

struct Event {
  control::Update update;    // Empty when a server was given up. Otherwise apply it, stale or not.
  std::string stale;         // Why no quote or book so far can be taken as current. Empty when they can.
  std::uint64_t missed = 0;  // Updates that the server dropped just before this one, which is then a snapshot.
  std::string server;
};

// Follows one server at a time, and moves on when it fails. It works only inside next(), on one thread at a time.
class Stream {
 public:
  Stream(const Servers& servers, const Subscription& subscription);
  Stream(Stream&&) noexcept;
  Stream& operator=(Stream&&) noexcept;
  ~Stream();

  // Both throw Refused, which also means stale. A further call tries again.
  Event next();
  std::optional<Event> next(std::chrono::milliseconds wait);

 private:
  class Follower;

  std::unique_ptr<Follower> follower_;
};

// From the first server that answers.
control::Status status(const Servers& servers);
control::Books books(const Servers& servers, const control::BooksRequest& request = {});

}  // namespace depthwall::client

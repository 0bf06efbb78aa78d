// Real services for the client library to talk to.
#pragma once

#include <depthwall/client.hpp>

#include "tests/support/messages.hpp"
#include "tests/support/ports.hpp"
#include "tests/support/services.hpp"

namespace depthwall::test {

inline Process start_node(const Words& flags, const std::string& listen = ":0") {
  return Process(Words{"node", "--venue", "XNAS", "--listen", listen, "--backend", "cpu", "--max-orders", "400000"} +
                 flags);
}

// Flags for a node that ends up closed, with ABC bid at $5 and $4 and offered at $6.
inline Words small_day(const TempFolder& folder) {
  const Itch abc;
  const Messages day{abc.directory(), abc.add(1, 'B', 100, 50000), abc.add(2, 'B', 200, 40000),
                     abc.add(3, 'S', 300, 60000), abc.hidden(7, 55000, 1)};
  return {"--file", folder.write("small.itch", binary_file(day)), "--speed", "max"};
}

using Condition = std::function<bool(const client::Event&)>;

inline client::Event read_until(client::Stream& stream, const Condition& condition) {
  for (const Nanos deadline = steady_now() + kPatience; steady_now() < deadline;) {
    const std::optional<client::Event> event = stream.next(std::chrono::seconds(1));
    if (event && condition(*event)) return *event;
  }
  throw std::runtime_error("the event never came");
}

inline bool is_snapshot(const client::Event& event) { return event.update.snapshot(); }
inline bool is_stale(const client::Event& event) { return !event.stale.empty(); }

inline Condition has_quote(const std::string& state) {
  return [state](const client::Event& event) {
    return event.update.quotes_size() != 0 && event.update.quotes(0).state() == state;
  };
}

}  // namespace depthwall::test

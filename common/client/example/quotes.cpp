#include <depthwall/client.hpp>
#include <iostream>

int main(int count, char** words) {  // quotes SYMBOL ADDRESS...
  if (count < 3) return 2;
  for (depthwall::client::Stream stream({.addresses{words + 2, words + count}}, {.symbols{words[1]}});;) {
    const auto [update, stale, missed, server] = stream.next();
    if (!stale.empty()) std::clog << "stale: " << stale << '\n';
    for (const auto& quote : update.quotes()) std::clog << quote.state() << ", bid " << quote.bid().price() << '\n';
  }
}

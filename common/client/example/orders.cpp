#include <depthwall/records.hpp>
#include <iostream>

int main(int count, char** words) try {  // orders SYMBOL ADDRESS...
  if (count < 3) return 2;
  using namespace depthwall::client;
  for (RecordStream stream({.addresses{words + 2, words + count}}, {.schema = "orders", .symbols{words[1]}});;) {
    const Batch batch = stream.next();
    for (const auto& gap : batch.missed) std::clog << "missed " << gap.first() << " to " << gap.last() << '\n';
    if (batch.snapshot) std::clog << "snapshot\n";
    for (const Order order : batch.as<Order>())
      std::clog << order.sequence() << ' ' << order.action() << ' ' << order.shares() << " at " << order.price()
                << '\n';
  }
} catch (const std::exception& error) {
  std::clog << error.what() << '\n';
  return 1;
}

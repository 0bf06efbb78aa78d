#include "tools/sim/faults.hpp"

namespace depthwall::sim {
namespace {

constexpr Nanos kYieldMax = 5 * kMillisecond;  // When nothing comes to overtake.

}  // namespace

FaultyLine::FaultyLine(const Faults& faults, u32 line, Deliver deliver)
    : faults_(faults), line_(line), deliver_(std::move(deliver)), random_(faults.seed, 0xFA017 + line) {}

bool FaultyLine::drops(Nanos elapsed) {
  const double loss = faults_.loss_percent;
  if (faults_.loss_burst == 1 || loss == 100) {
    is_losing_ = random_.fine_chance(loss);
  } else {
    // A burst starts just often enough to keep the overall share, and lasts longer where even that is too seldom.
    const double ending = 100.0 / std::max<double>(faults_.loss_burst, loss / (100 - loss));
    is_losing_ = random_.fine_chance(is_losing_ ? 100 - ending : ending * loss / (100 - loss));
  }
  const bool is_out = elapsed % faults_.outage_period >= faults_.outage_period - faults_.outage;
  const u64 spared_line = scramble(scramble(faults_.seed) + elapsed / faults_.outage_period) % 3;
  return is_losing_ || (is_out && spared_line != line_);
}

void FaultyLine::enqueue(ByteView packet, Nanos elapsed, u32 address) {
  const Nanos due = elapsed + random_.below(faults_.delay / kMicrosecond + 1) * kMicrosecond;
  const u32 yields = random_.fine_chance(faults_.reorder_percent) ? 1 + random_.below(4) : 0;
  auto place = waiting_.end();
  while (yields == 0 && place != waiting_.begin() && std::prev(place)->yields > 0) --(--place)->yields;
  waiting_.insert(place, {{packet.begin(), packet.end()}, due, yields, address});
}

void FaultyLine::send_surely(ByteView packet, Nanos elapsed, u32 address) {
  waiting_.push_back({{packet.begin(), packet.end()}, elapsed, 0, address});
  step(elapsed);
}

void FaultyLine::send(ByteView packet, Nanos elapsed, u32 address, Nanos lateness) {
  if (drops(elapsed - lateness)) {
    ++dropped_;
    return;
  }
  enqueue(packet, elapsed, address);
  if (random_.fine_chance(faults_.duplicate_percent)) enqueue(packet, elapsed, address);
  step(elapsed);
}

int FaultyLine::step(Nanos elapsed) {
  int packets = 0;
  for (; !waiting_.empty(); ++packets, waiting_.pop_front()) {
    const Waiting& first = waiting_.front();
    if (elapsed < first.due + (first.yields > 0 ? kYieldMax : 0)) break;
    deliver_(first.packet, first.address);
    ++delivered_;
  }
  return packets;
}

}  // namespace depthwall::sim

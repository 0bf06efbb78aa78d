#include "tests/support/engine_rig.hpp"

#include "feeds/framing.hpp"
#include "tests/support/shuffled_driver.hpp"

namespace depthwall::test {

namespace {

Backend backend_of(const std::string& executor) {
  if (executor == "gpu") return choose_backend(executor, "");
  return {.threads = executor == "threads" ? 3U : 1U};
}

}  // namespace

std::unique_ptr<book::Driver> make_driver(const std::string& executor, const EngineConfig& config, u64 seed) {
  if (executor == "shuffled" || executor == "streamed") return make_shuffled_driver(seed, executor == "streamed");
  if (executor != "threads") return nullptr;
  return book::make_cpu_driver({backend_of(executor).threads, config.keeps_levels, 1});
}

Engine make_engine(const std::string& executor, const EngineConfig& config, u64 seed) {
  return {backend_of(executor), config, make_driver(executor, config, seed)};
}

void OnBackend::SetUp() {
  if (GetParam() != "gpu") return;
  const GpuList found = find_gpus();
  if (found.gpus.empty()) GTEST_SKIP() << "needs a GPU: " << found.why_empty;
}

Backend OnBackend::backend() { return backend_of(GetParam()); }

EngineRig::EngineRig(const std::string& executor, const EngineConfig& config, u64 seed)
    : feed(config.feed),
      depth(config.depth),
      frames(backend_of(executor), config.depth, std::size_t{1} << 20, true),
      engine(make_engine(executor, config, seed)) {
  frames.on_changes = [this](const VenueChanges& changes) {
    for (Trade trade : changes.trades) {
      trade.ordinal = 0;
      tape.push_back(trade);
    }
  };
}

void EngineRig::start_new_session() {
  engine.start_new_session();
  frames.start_over();
}

void EngineRig::send(std::span<const Bytes> messages) {
  send_raw(packet_of(feed, next_sequence, messages, channel), static_cast<u16>(messages.size()));
}

void EngineRig::send_raw(const Bytes& packet, u16 count, u16 skip) {
  RxRing& ring = engine.ring();
  const std::size_t misalignment = next_sequence % 16;
  if (ring.free_slots() == 0 || ring.reserve(misalignment + packet.size()) == nullptr) drain();
  u8* room = ring.reserve(misalignment + packet.size()) + misalignment;
  std::ranges::copy(packet, room);
  ring.keep(misalignment + packet.size());
  ring.push(
      {room, next_sequence - skip, static_cast<u32>(packet.size()), 0, count, skip, network_framing(feed), channel}, 0);
  next_sequence += count - skip;
}

void EngineRig::reset_channel() {
  drain();
  queue_reset(channel);
  drain();
}

void EngineRig::queue_reset(u8 which) {
  engine.ring().push({engine.ring().reserve(16), 0, 0, 0, 1, 0, Framing::kReset, which}, 0);
}

void EngineRig::drain() {
  while (!engine.ring().is_drained() || (depth != 0 && !frames.is_current(engine))) {
    if (depth != 0) frames.step(engine);
    const std::optional<BatchResult> batch = engine.poll();
    if (!batch) continue;
    totals = batch->report.totals;
    use = batch->report.use;
    engine.release();
  }
  frames.settle();
}

FullBook EngineRig::run(const Messages& messages) {
  for (std::size_t at = 0; at < messages.size(); at += 30) {
    send(std::span(messages).subspan(at, std::min<std::size_t>(30, messages.size() - at)));
  }
  drain();
  const std::vector<FullBook> books = engine.books();
  EXPECT_EQ(books.size(), 1);
  return books.at(0);
}

const SymbolImage& EngineRig::published(const std::string& name) const {
  const auto found = image().by_name().find(name);
  if (found == image().by_name().end()) throw std::out_of_range("no symbol " + name + " was published");
  return *found->second;
}

}  // namespace depthwall::test

#include "node/ingest.hpp"
#include "tests/fuzz/line_script.hpp"
#include "tests/fuzz/mirror.hpp"
#include "tests/support/fake_network.hpp"
#include "tests/support/order_messages.hpp"

namespace depthwall::test {
namespace {

using Records = std::vector<FuzzRecord>;

class Tap final : public Connection {
 public:
  Tap(std::unique_ptr<Connection> line, std::function<void(ByteView)> note)
      : line_(std::move(line)), note_(std::move(note)) {}

  bool is_open() override { return line_->is_open(); }
  void send(ByteView bytes) override { line_->send(bytes); }
  std::size_t receive(std::span<u8> into) override {
    const std::size_t bytes = line_->receive(into);
    if (bytes != 0) note_(into.first(bytes));
    return bytes;
  }
  [[nodiscard]] std::string ending() const override { return line_->ending(); }

 private:
  std::unique_ptr<Connection> line_;
  std::function<void(ByteView)> note_;
};

void tap(Dial& dial, LineEvent event, u32 address, Records& records) {
  if (!dial) return;
  dial = [=, &records] {
    return std::make_unique<Tap>(dial(), [=, &records](ByteView bytes) {
      records.push_back(line_record(event, {bytes.begin(), bytes.end()}, address));
    });
  };
}

Records recorded_day(const ScriptedFeed& scripted, u32 seed) {
  sim::LiveConfig config{.feed = scripted.feed, .messages = 70, .packet_messages = 5, .lines = seed == 2 ? 2U : 1U};
  config.exchange = {.profile = sim::profile_named("2019"), .seed = seed, .halt_every = 20, .channels = 2};
  config.exchange.profile.symbols = 3;
  config.exchange.profile.resting_orders = 12;
  config.exchange.profile.messages_per_second = 1000;
  config.skipped = scripted.has_repairs && seed % 2 == 1 ? 25 : 0;
  config.sessions = seed == 4 ? 2 : 1;
  config.faults = {.seed = seed, .loss_percent = seed == 1 ? 0.0 : 12, .duplicate_percent = 5, .reorder_percent = 5};
  config.serves_repairs = scripted.has_repairs;
  config.serves_snapshots = scripted.has_repairs && scripted.feed != Feed::kIexDeep;
  config.linger = kHour;
  FakeNetwork network(config);

  Records records;
  RecoveryConfig repairs = scripted.has_repairs ? network.repairs(true, true, kMillisecond) : RecoveryConfig();
  tap(repairs.rerequest, LineEvent::kRequestServerSays, 0, records);
  tap(repairs.snapshot_server, LineEvent::kSnapshotServerSays, 0, records);
  for (u32 address = 0; address < repairs.channel_snapshot_servers.size(); ++address) {
    tap(repairs.channel_snapshot_servers[address], LineEvent::kSnapshotServerSays, address, records);
    tap(repairs.repair_lines[address], LineEvent::kRepairLineSays, address, records);
  }
  std::unique_ptr<PacketSource> lines = network.lines();
  const Script& waiting = dynamic_cast<ScriptedLines&>(*lines).packets;
  Ingest ingest(std::move(lines), {}, fuzzed_engine(scripted.feed), nullptr, repairs);
  constexpr u8 kTickRoot = 2;
  for (Nanos now = kHour; now < kHour + 1500 * kMillisecond; now += kTickRoot * kTickRoot * kMillisecond) {
    const std::size_t before = records.size();
    network.step(now);
    for (const auto& [line, bytes, address, received_unix] : waiting)
      records.push_back(line_record(line == kLineA ? LineEvent::kPacketOnA : LineEvent::kPacketOnB, bytes, address));
    while (ingest.step(now) > 0) {
    }
    if (records.size() != before || now % (128 * kMillisecond) == 0)
      records.push_back(line_record(LineEvent::kWait, {records.size() != before ? kTickRoot : u8{11}}));
  }
  return records;
}

// With the kinds that the simulator never sends.
Messages assorted_messages(Feed feed) {
  const Itch itch;
  const DeepPlus iex;
  const Pitch pitch;
  const Pillar pillar;
  switch (feed) {
    case Feed::kItch:
      return {itch.directory(),
              itch.status('T'),
              itch.operational('H'),
              itch.add(1, 'B', 9, 500),
              itch.add(2, 'S', 9, 501),
              itch.cancel(1, 2),
              itch.execute(1, 2),
              itch.replace(1, 3, 4, 499),
              itch.execute_at(3, 1, 'Y', 499),
              itch.hidden(5, 500, 7),
              itch.cross(5, 500, 8),
              itch.broken(7),
              itch.remove(2),
              itch.imbalance('C', 1, 2, 'B', 500)};
    case Feed::kIexDeep:
      return {iex.directory(500),   iex.status('T'),         iex.level(kBid, 5, 500, false),  iex.level(kAsk, 5, 501),
              iex.trade(1, 500, 1), iex.level(kBid, 0, 500), iex.auction('C', 1, 2, 'B', 500)};
    case Feed::kIexDeepPlus:
      return {iex.directory(500),    iex.add(1, 'B', 9, 500),   iex.add(2, 'S', 9, 501),
              iex.modify(1, 5, 499), iex.execute(1, 2, 499, 1), iex.remove(2),
              iex.clear(),           iex.add(1, 'B', 9, 500)};
    case Feed::kPitch:
      return {pitch.add(1, 'B', 9, 500), pitch.add(2, 'S', 9, 501),         pitch.modify(1, 5, 499),
              pitch.execute(1, 2, 1),    pitch.execute_to(1, 1, 2, 499, 2), pitch.remove(2),
              pitch.unit_clear(),        pitch.add(1, 'B', 9, 500)};
    default:
      return {pillar.mapping(),
              pillar.status('O'),
              pillar.add(1, 'B', 9, 500),
              pillar.add(2, 'S', 9, 501),
              pillar.modify(1, 5, 499),
              pillar.execute(1, 2, 499, 1),
              pillar.replace(1, 3, 4, 498),
              pillar.cancel_trade(1),
              pillar.remove(2),
              pillar.clear(),
              pillar.add(1, 'B', 9, 500)};
  }
}

}  // namespace

std::vector<Bytes> line_seeds(const ScriptedFeed& scripted) {
  std::vector<Bytes> seeds;
  for (u32 seed = 1; seed <= 4; ++seed) seeds.push_back(join_records(recorded_day(scripted, seed)));
  if (scripted.has_repairs) return seeds;
  Records records;
  for (Bytes& message : assorted_messages(scripted.feed))
    records.push_back(line_record(LineEvent::kMessage, std::move(message)));
  seeds.push_back(join_records(records));
  return seeds;
}

}  // namespace depthwall::test

#include "tools/cli/flags/sim_line_flags.hpp"

#include "common/base/error.hpp"
#include "common/market/market_text.hpp"
#include "common/service/log.hpp"
#include "common/service/run_loop.hpp"
#include "feeds/traits.hpp"

namespace depthwall::cli {
namespace {

void log_servers(Feed feed, const RepairAddresses& servers, const sim::ExchangeServer& server) {
  if (servers.udp) log_info("re-requests on {}", server.rerequest_address().text());
  const std::string_view other_service = names_sessions(feed) ? "gap fill" : "re-requests";
  if (servers.tcp)
    log_info("{} on {}", traits_of(feed).snapshots == SnapshotService::kGlimpse ? "snapshots" : other_service,
             server.stream_address().text());
  for (u32 unit = 0; unit < servers.spins.size(); ++unit) {
    log_info("{} on {}", names_sessions(feed) ? "snapshots" : fmt::format("spins of unit {}", unit + 1),
             server.spin_address(unit).text());
  }
}

}  // namespace

void SimLineFlags::add_to(Flags& flags) {
  Values& v = values_;
  lines_.add_to(flags);
  repairs_.add_to(flags);
  flags.add("--skip", v.skipped, 0, u64{1} << 40, "Start mid-day, as if this many messages had been sent");
  flags.add("--sessions", v.sessions, 1, 1'000'000,
            "Send this many in a row, each with the next seed, and with --date or --overnight the next weekday");
  flags.add("--packet-messages", v.packet_messages, 1, 65535, "The most messages in a packet");
  flags.add("--linger", v.linger_seconds, 0, 86400, "Seconds to stay after the last message; 5 with a repair server");
  flags.add("--loss", v.loss, 0, 100, "Percent of packets that each line loses");
  flags.add("--loss-burst", v.loss_burst, 1, 1'000'000, "The mean number lost in a row");
  flags.add("--duplicate", v.duplicate, 0, 100, "Percent of packets that each line sends twice");
  flags.add("--reorder", v.reorder, 0, 100, "Percent of packets that others overtake");
  flags.add("--delay-us", v.delay_us, 0, 10'000'000, "Each line delays each packet by up to this");
  flags.add("--outage-ms", v.outage_ms, 0, 86'400'000, "Line A, line B or both go dark for this long");
  flags.add("--outage-every-ms", v.outage_every_ms, 1, 86'400'000, "The period of those outages");
  flags.add("--reply-loss", v.reply_loss, 0, 100, "Percent of replies to re-requests that are lost");
  flags.add("--reply-delay-ms", v.reply_delay_ms, 0, 600'000, "How slow the repair servers are to answer");
}

void SimLineFlags::require_unused() const {
  if (values_ != Values{} || !repairs_.any_given().empty() || !repairs_.credentials.empty())
    throw UsageError("faults, sessions and repair servers need --line-a, not --output");
}

void SimLineFlags::serve(Feed feed, sim::ExchangeConfig exchange, u64 messages, bool changes_date) const {
  const Values& v = values_;
  if (v.skipped >= messages) throw UsageError("--skip must be less than --messages");
  if (v.outage_ms >= v.outage_every_ms) throw UsageError("--outage-ms must be less than --outage-every-ms");
  lines_.require_fit(feed);
  exchange.channels = lines_.addresses();
  const RepairAddresses servers = repairs_.parse(feed, exchange.channels, true);
  if (names_sessions(feed) && (lines_.addresses() > 1 || !servers.channel_udp.empty() || !servers.channel_tcp.empty()))
    throw UsageError("the simulator's {} has one channel; give each line and server one address", name_of(feed));
  for (const auto& [given, flag] :
       {std::pair(servers.spins.size(), "--snapshot"), {servers.repair_lines.size(), "--repair-line"}}) {
    if (given != 0 && given != exchange.channels)
      throw UsageError("give {} as many addresses as --line-a: one for each unit", flag);
  }
  const bool has_login =
      repairs_.has_snapshot() || (traits_of(feed).snapshots == SnapshotService::kSpin && servers.tcp);
  const double linger = v.linger_seconds >= 0 ? v.linger_seconds : servers.is_empty() ? 0 : 5;
  sim::ExchangeServer server(
      {.feed = feed,
       .exchange = exchange,
       .messages = messages,
       .skipped = v.skipped,
       .sessions = v.sessions,
       .packet_messages = v.packet_messages == 0 ? UINT64_MAX : v.packet_messages,
       .faults = {exchange.seed, v.loss, v.loss_burst, v.duplicate, v.reorder, v.delay_us * kMicrosecond,
                  v.outage_ms * kMillisecond, v.outage_every_ms * kMillisecond},
       .credentials = has_login ? read_credentials(repairs_.credentials, feed) : Credentials{},
       .linger = static_cast<Nanos>(linger * kSecond),
       .changes_date = changes_date},
      {lines_.lines(), lines_.via(), servers.udp, servers.tcp, v.reply_loss, v.reply_delay_ms * kMillisecond,
       lines_.via_b(), servers.spins, servers.repair_lines, servers.refresh_lines});
  log_servers(feed, servers, server);

  sim::LiveExchange& live = server.exchange();
  while (!live.finished() && !stop_requested()) {
    if (server.step(steady_now()) == 0) std::this_thread::sleep_for(std::chrono::microseconds(20));
  }
  if (!live.finished()) live.send_heartbeat(steady_now());
  log_info("simulated {} messages in {} symbols", (live.session() - 1) * messages + live.feed().sent(),
           exchange.profile.symbols);
  for (std::size_t line = 0; line < live.lines().size(); ++line) {
    log_info("line {:c} sent {} packets, and dropped {} more", 'a' + line, live.lines()[line].delivered(),
             live.lines()[line].dropped());
  }
  if (!servers.is_empty()) log_info("served {} requests and {} connections", server.requests(), server.connections());
}

}  // namespace depthwall::cli

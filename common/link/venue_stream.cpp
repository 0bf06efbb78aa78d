#include "common/link/venue_stream.hpp"

#include <algorithm>
#include <set>

#include "common/market/market_text.hpp"
#include "common/market/places.hpp"

namespace depthwall {
namespace {

constexpr u64 kPartRoomSpare = 512 << 10;
// Copying a part up to here is quicker than a message of its own, and far quicker than a rendezvous between GPUs.
constexpr u64 kInlineBytesMax = 32 << 10;
constexpr Nanos kPauseMax = 250 * kMillisecond;  // Well short of looking stale.
constexpr Nanos kVersionsLast = kMinute;         // They wrap, so an older one is not relied on.

Nanos slice_pause(const Subscription& subscription) {
  return std::min(subscription.interest.figures_pause_us() * kMicrosecond, kPauseMax) / kSummarySlices;
}

// When most summaries change in every batch, copying them out would take the thread that also feeds the engine.
Nanos pause_after(const Subscription& subscription, u64 summary_bytes) {
  constexpr Nanos kPauseForEachByte = 2;
  const u64 excess = slice_pause(subscription) == 0 ? summary_bytes - std::min(summary_bytes, kWindowBytes) : 0;
  const Nanos asked = subscription.interest.pause_us() * kMicrosecond;
  return std::min(std::max(asked, static_cast<Nanos>(excess) * kPauseForEachByte), kPauseMax);
}

// Whether one part will do for both.
bool serves(const CutJob& ordered, CutJob wanted) {
  if (2 * ordered.room_bytes <= wanted.room_bytes) return false;
  wanted.out = ordered.out;
  wanted.room_bytes = ordered.room_bytes;
  return ordered == wanted;
}

}  // namespace

StreamContext::StreamContext(Metrics& metrics, std::function<Nanos()> clock)
    : unix_clock(std::move(clock)),
      bytes_sent(metrics.counter("link_sent_bytes_total", "Bytes of frames sent to subscribers.")),
      gpu_bytes_sent(metrics.counter("link_gpu_sent_bytes_total", "Those of them that were sent from GPU memory.")),
      snapshots_sent(metrics.counter("link_snapshots_sent_total", "Snapshots sent to subscribers.")) {}

BlockPool& StreamContext::pool(const Backend& backend, Placement placement) {
  constexpr std::size_t kFirstBytes = std::size_t{64} << 20;
  constexpr std::size_t kBytesMax = std::size_t{4} << 30;
  std::shared_ptr<BlockPool>& pool = pools_[{backend.gpu, placement}];
  if (!pool) pool = std::make_shared<BlockPool>(backend, placement, kFirstBytes, kBytesMax);
  return *pool;
}

void VenueStream::switch_to(TableSource& table) {
  if (std::exchange(table_, &table) == &table) return;
  log_ = table.head().log;
  for (Follower& follower : followers_) {
    if (follower.log == 0) continue;
    follower.log = log_;
    follower.logged = table.log_after(follower.reach);
  }
  start_over();
}

void VenueStream::start_over() {
  clears_ = table_->head().clears;
  cut_.reset();
  has_new_wide_interest_ = true;
  wide_symbols_.fill(UINT32_MAX);  // Unlike any order, so that one is given.
  for (Follower& follower : followers_) {
    follower.editions = {};
    follower.jobs.reset();
    follower.interest = follower.next_cut_at = 0;
  }
}

void VenueStream::remove(const Subscription& subscription) {
  std::erase_if(followers_, [&](const Follower& follower) { return follower.subscription == &subscription; });
  has_new_wide_interest_ = true;
}

void VenueStream::note_change(Nanos received_unix) {
  ++changes_;
  for (Follower& follower : followers_) {
    if (follower.received_unix == 0) follower.received_unix = received_unix;
  }
}

// All the depth of a list of symbols is sent again, which is little. A wall may have dropped some since the last list.
void VenueStream::take_interest(Follower& follower) {
  const VenueHead& head = table_->head();
  const control::Interest& interest = follower.subscription->interest;
  const auto found = std::ranges::find(interest.venues(), text_of(head.info.venue), &control::Interest::Venue::venue);
  const control::Interest::Venue& own =
      found == interest.venues().end() ? control::Interest::Venue::default_instance() : *found;
  if (follower.log == 0) {
    follower.log = head.log;
    follower.logged = own.log() == head.log ? std::min(own.logged(), head.logged) : head.logged;
  }
  const bool is_of_epoch = own.epoch() == head.info.epoch;
  std::vector<u32> symbols;
  std::vector<u32> wide;
  if (is_of_epoch) symbols.assign(own.symbols().begin(), own.symbols().end());
  if (is_of_epoch) wide.assign(own.wide().begin(), own.wide().end());
  follower.interest = interest.number();
  follower.next_cut_at = follower.figures_due_at = 0;
  if (std::exchange(follower.snapshots_asked, interest.snapshots()) != interest.snapshots()) follower.editions = {};
  follower.knows_symbols = is_of_epoch || interest.all_depth();
  if (std::exchange(follower.wide, wide) != wide) has_new_wide_interest_ = true;
  if (!std::exchange(follower.has_all_depth, interest.all_depth()) || !interest.all_depth())
    std::fill(follower.editions.begin() + kLevels, follower.editions.end(), Edition{});
  if (std::exchange(follower.symbols, symbols) != symbols) follower.wanted = {};
}

// A new interest is answered with every summary.
bool VenueStream::may_lag(const Follower& follower) const {
  return follower.figures_due_at != 0 && slice_pause(*follower.subscription) != 0 && !follower.needs_snapshot() &&
         table_->head().info.state == State::kLive;
}

void VenueStream::note_summaries(Follower& follower, const CutJob& job, Edition edition, Nanos now) {
  if (job.slice == 0) follower.slice_editions.fill(edition);
  follower.slice_editions[follower.next_slice] = edition;
  follower.next_slice = (follower.next_slice + 1) % kSummarySlices;
  std::fill(&follower.editions[kQuotes], &follower.editions[kLevels], follower.slice_editions[follower.next_slice]);
  follower.figures_due_at = (job.slice == 0 ? now : follower.figures_due_at) + slice_pause(*follower.subscription);
}

u32 VenueStream::columns_due(const Follower& follower, Nanos now) const {
  const control::Interest& interest = follower.subscription->interest;
  const u32 summaries =
      column_bit(kListings) | (may_lag(follower) && now < follower.figures_due_at ? 0 : kSummaryColumns);
  if (!interest.all_depth() && follower.symbols.empty()) return summaries;
  return summaries | column_bit(kLevels) | column_bit(kWideLevels) | (interest.bars() ? column_bit(kBars) : 0) |
         (interest.trades() ? column_bit(kTrades) : 0);
}

bool VenueStream::is_behind(const Follower& follower, Nanos now) const {
  const VenueHead& head = table_->head();
  const u32 columns = columns_due(follower, now);
  for (u32 column = 0; column < kTableColumns; ++column) {
    if ((columns & column_bit(column)) != 0 && follower.editions[column] != head.edition()) return true;
  }
  return follower.interest != follower.subscription->interest.number() ||
         (follower.knows_symbols &&
          (follower.logged != head.logged || follower.followed_interest != follower.interest));
}

// True when the rows have changed.
bool VenueStream::assign_wide_rows() {
  if (!std::exchange(has_new_wide_interest_, false)) return false;
  std::set<u32> wanted;
  for (const Follower& follower : followers_) wanted.insert(follower.wide.begin(), follower.wide.end());
  const std::array before = wide_symbols_;
  assign_places(wide_symbols_, std::move(wanted));
  return wide_symbols_ != before;
}

// -1 when the part has nothing for it, and empty when there is no room.
std::optional<int> VenueStream::add_job(Cut& cut, const Follower& follower, Part part, Nanos now) {
  const Backend& backend = table_->backend();
  const control::Interest& interest = follower.subscription->interest;
  CutJob job{.columns = static_cast<u16>(columns_due(follower, now) & kPartColumns[part])};
  if (job.columns == 0) return -1;
  // One that has fallen several slices behind catches up at once.
  if (part == kSummaryPart && may_lag(follower) &&
      now < follower.figures_due_at + 4 * slice_pause(*follower.subscription))
    job.slice = static_cast<u16>(follower.next_slice + 1);
  HostJob on_host{};
  bool is_whole = false;
  for (u32 column = 0; column < kTableColumns; ++column) {
    if ((job.columns & column_bit(column)) == 0) continue;
    job.since[column] = follower.editions[column].version;
    on_host.since[column] = follower.editions[column].changes;
    is_whole |= job.since[column] == 0;
  }
  if ((job.columns & column_bit(kTrades)) != 0) job.log_from = follower.logged;
  if ((job.columns & (kDepthColumns | column_bit(kTrades))) != 0 && !interest.all_depth()) {
    job.wanted = reinterpret_cast<const WantedSymbols*>(follower.wanted.block.data.get());
    on_host.wanted = follower.wanted.on_host.get();
    cut.wanted.push_back(follower.wanted);
  }
  const bool is_on_gpu = part != kLogPart && follower.subscription->takes_gpu_memory && backend.is_gpu() &&
                         (follower.subscription->is_local || follower.part_bytes[part] > kInlineBytesMax);
  job.room_bytes = std::min<u64>(follower.part_bytes[part] * 5 / 4 + kPartRoomSpare, kFrameBytesMax);
  for (std::size_t other = 0; other < cut.jobs.size(); ++other) {
    if (serves(cut.jobs[other], job) && cut.on_host[other] == on_host && (cut.parts[other].gpu >= 0) == is_on_gpu)
      return static_cast<int>(other);
  }
  if (cut.jobs.size() == kCutJobsMax) return {};
  const Block room = context_.pool(backend, is_on_gpu ? Placement::kDevice : Placement::kPinned).take(job.room_bytes);
  context_.lacks_memory |= !room;
  if (!room) return {};
  job.out = room.data.get();
  cut.jobs.push_back(job);
  cut.on_host.push_back(on_host);
  cut.parts.push_back(room);
  cut.likely_bytes += is_whole ? job.room_bytes : follower.part_bytes[part];
  return static_cast<int>(cut.jobs.size() - 1);
}

// Those who are up to date are in it too, so that the next batch's frames need no word from the host.
void VenueStream::start_cut(Nanos now) {
  Cut cut;
  bool has_followers = false;
  for (Follower& follower : followers_) {
    const Subscription& subscription = *follower.subscription;
    if (!subscription.has_room()) continue;
    if (follower.interest != subscription.interest.number()) take_interest(follower);
    if (now < follower.next_cut_at) continue;
    if (now - follower.sent_at > kVersionsLast && is_behind(follower, now) && !subscription.is_local)
      follower.editions = {};
    if (!subscription.interest.bars()) follower.editions[kBars] = {};
    if (!follower.wanted.block && !follower.symbols.empty()) {
      const auto wanted = std::make_shared<WantedSymbols>();
      for (const u32 symbol : follower.symbols) wanted->add(symbol);
      follower.wanted = {context_.pool(table_->backend(), Placement::kDevice).take(sizeof *wanted), wanted};
      if (!follower.wanted.block) continue;
      follower.wanted.block.write(wanted.get());
    }
    PartJobs jobs{};
    const auto add = [&](Part part) {
      const std::optional<int> job = add_job(cut, follower, part, now);
      jobs[part] = job.value_or(-1);
      return job.has_value();
    };
    if (!std::ranges::all_of(kParts, add)) continue;
    follower.jobs = jobs;
    has_followers = true;
    cut.waits_for_change &= !is_behind(follower, now);
  }
  const bool has_new_wide_rows = assign_wide_rows();
  if (!has_followers && !has_new_wide_rows) return;
  cut.waits_for_change &= !has_new_wide_rows;
  const bool is_on_host = std::ranges::all_of(cut.parts, [](const Block& part) { return part.gpu < 0; });
  table_->start_cut({cut.jobs, cut.waits_for_change, cut.likely_bytes,
                     std::span(wide_symbols_).first(has_new_wide_rows ? kWideRows : 0),
                     std::span(cut.on_host).first(is_on_host ? cut.jobs.size() : 0)});
  cut_ = std::move(cut);
  // Any that were left out go first next time.
  followers_.sort([](const Follower& one, const Follower& other) { return !one.jobs && other.jobs; });
}

void VenueStream::deliver(Follower& follower, PartJobs jobs, const Cut& cut, std::span<const CutResult> results,
                          Nanos now) {
  const VenueHead& head = table_->head();
  FrameHeader header{.kind = follower.needs_snapshot() ? FrameKind::kSnapshot : FrameKind::kUpdate};
  PartBlocks parts;
  u32 columns = 0;
  bool fits = true;
  for (const Part part : kParts) {
    if (jobs[part] < 0) continue;
    const CutResult& result = results[jobs[part]];
    columns |= cut.jobs[jobs[part]].columns;
    follower.part_bytes[part] = std::max(result.bytes(), follower.part_bytes[part] * 7 / 8);
    fits &= result.bytes() <= cut.jobs[jobs[part]].room_bytes;
    parts[part] = cut.parts[jobs[part]];
    header.part_checksums[part] = result.checksum;
    for (u32 column = 0; column < kColumns; ++column) header.rows[column] += result.rows[column];
  }
  if (!fits) return;  // The next cut gives it more room.
  // The venue closed after the cut was ordered. That word must come with the last figures.
  if (head.info.state == State::kClosed && (jobs[kSummaryPart] < 0 || cut.jobs[jobs[kSummaryPart]].slice != 0)) return;

  const u32 interest = follower.knows_symbols ? follower.interest : 0;
  const bool has_news = header.kind == FrameKind::kSnapshot || CutResult{header.rows}.bytes() != 0 ||
                        follower.changes != changes_ || follower.followed_interest != interest;
  follower.followed_interest = interest;
  for (u32 column = 0; column < kTableColumns; ++column) {
    if ((columns & column_bit(column)) != 0) follower.editions[column] = head.edition();
  }
  if (jobs[kSummaryPart] >= 0) note_summaries(follower, cut.jobs[jobs[kSummaryPart]], head.edition(), now);
  if ((columns & column_bit(kTrades)) != 0 && head.logged - follower.logged > table_->log_trades()) ++follower.log_gaps;
  if (follower.knows_symbols) follower.logged = head.logged;
  if (!has_news) return;
  follower.next_cut_at = now + pause_after(*follower.subscription, parts[kSummaryPart].size);
  send(follower, header, parts, now);
}

int VenueStream::finish_cut(Nanos now) {
  const std::optional<std::span<const CutResult>> results = cut_ ? table_->take_cut() : std::nullopt;
  if (!results || !cut_) return 0;
  Cut cut = std::move(*cut_);
  cut_.reset();
  for (std::size_t job = 0; job < cut.jobs.size(); ++job) {
    Block& part = cut.parts[job];
    context_.pool(table_->backend(), part.gpu >= 0 ? Placement::kDevice : Placement::kPinned)
        .shorten(part, std::min<u64>((*results)[job].bytes(), part.size));
  }
  for (Follower& follower : followers_) {
    if (const auto jobs = std::exchange(follower.jobs, {})) deliver(follower, *jobs, cut, *results, now);
  }
  return 1;
}

void VenueStream::send(Follower& follower, FrameHeader header, const PartBlocks& parts, Nanos now) {
  const VenueHead& head = table_->head();
  Subscription& subscription = *follower.subscription;
  header.lacks_sources = static_cast<u8>(context_.lacks_sources);
  header.number = ++follower.frames;
  header.received_unix = std::exchange(follower.received_unix, 0);
  header.sent_unix = context_.unix_clock();
  header.info = head.info;
  header.session = head.session;
  header.log = follower.log;
  header.logged = follower.logged;
  header.log_gaps = head.log_gaps + follower.log_gaps;
  header.interest = follower.followed_interest;
  header.restarts = head.restarts;
  header.hops = head.hops;
  follower.changes = changes_;
  follower.sent_at = subscription.sent_at = now;
  if (follower.logged == head.logged) follower.reach.follow(head);

  PartBytes inside;
  u64 bytes = 0;
  for (const Part part : kParts) {
    const Block& block = parts[part];
    if (block.size == 0) continue;
    if (block.gpu < 0 && block.size <= kInlineBytesMax) {
      inside[part] = {block.data.get(), block.size};
      continue;
    }
    header.is_apart[part] = 1;
    subscription.transport->send_part(subscription.peer, block);
    bytes += block.size;
    if (block.gpu >= 0 && !subscription.is_local) context_.gpu_bytes_sent.add(block.size);
  }
  const auto message = std::make_shared<const Bytes>(encode_frame(header, head.channels, inside));
  subscription.transport->send(subscription.peer, message);
  bytes += message->size();
  subscription.cost_sent += window_cost(bytes);
  if (subscription.is_local) return;
  context_.bytes_sent.add(bytes);
  if (header.kind == FrameKind::kSnapshot) context_.snapshots_sent.add();
}

void VenueStream::hurry_cut() {
  if (cut_ && std::exchange(cut_->waits_for_change, false)) table_->hurry_cut();
}

// Sends a header alone, or hurries the rows. Returns 1 when those are microseconds away, so that the caller does not
// nap.
int VenueStream::attend(Follower& follower, Nanos now) {
  if (!follower.subscription->has_room()) return 0;
  const bool is_beat_due = now - follower.sent_at >= kHeartbeat;
  if (!is_behind(follower, now)) {
    if (is_beat_due || follower.changes != changes_) send(follower, {}, {}, now);
    return 0;
  }
  // A head that vouches for no book may go ahead of the rows, which a stalled engine would never cut.
  if (is_beat_due && !is_trusted(table_->head().info.state) && !follower.needs_snapshot()) send(follower, {}, {}, now);
  if (now < follower.next_cut_at && follower.interest == follower.subscription->interest.number()) return 0;
  hurry_cut();
  return 1;
}

int VenueStream::step(Nanos now) {
  const VenueHead& head = table_->head();
  if (head.clears != clears_) start_over();
  if (std::exchange(log_, head.log) != head.log) {
    for (Follower& follower : followers_) {
      if (follower.log == 0) continue;
      follower.log = head.log;
      follower.logged = 0;
    }
  }
  int work = finish_cut(now);
  if (!cut_) {
    start_cut(now);
    if (cut_ && !cut_->waits_for_change) work += 1 + finish_cut(now);
  }

  for (Follower& follower : followers_) work += attend(follower, now);
  if (has_new_wide_interest_) hurry_cut();
  return work;
}

}  // namespace depthwall

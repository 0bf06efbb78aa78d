#include "tools/bench/engine/drain.hpp"

#include <algorithm>

#include "common/base/error.hpp"

namespace depthwall::bench {

void BatchTally::add(const BatchReport& report) {
  messages += report.messages;
  ++batches;
  for (u32 phase = 0; phase < kPhases; ++phase) phase_seconds[phase] += to_seconds(report.phase_ns[phase]);
}

void BatchTally::add(const BatchTally& other) {
  messages += other.messages;
  batches += other.batches;
  for (u32 phase = 0; phase < kPhases; ++phase) phase_seconds[phase] += other.phase_seconds[phase];
}

Drain::Drain(const Backend& backend, u32 depth, std::size_t bytes, bool takes_bars)
    : backend_(backend),
      takes_bars_(takes_bars),
      image_(std::make_unique<VenueImage>(VenueInfo{.depth = static_cast<u16>(depth)})) {
  while (piles_.size() < kParts.size()) piles_.emplace_back(backend, Placement::kPinned, bytes / 2).zero();
  expect_frames(bytes / 1024);
}

void Drain::expect_frames(std::size_t count) {
  pieces_.resize(count);
  pieces_.clear();
}

void Drain::order(Engine& engine) {
  std::array<CutJob, kParts.size()> jobs{};
  std::array<HostJob, kParts.size()> on_host{};
  for (const Part part : kParts) {
    jobs[part] = {piles_[part].as<u8>() + used_[part], piles_[part].size() - used_[part], nullptr, logged_};
    jobs[part].since.fill(edition_.version);
    on_host[part].since.fill(edition_.changes);
    jobs[part].columns = kPartColumns[part];
    if (!takes_bars_) jobs[part].columns &= ~column_bit(kBars);
  }
  engine.start_cut({jobs, is_current(engine), 0, {}, on_host});
  is_ordered_ = true;
}

bool Drain::step(Engine& engine) {
  if (!is_ordered_) order(engine);
  const std::optional<std::span<const CutResult>> results = engine.take_cut();
  if (!results) return false;
  Piece piece{{(*results)[kLogPart], (*results)[kSummaryPart], (*results)[kDepthPart]}};
  const bool fits = std::ranges::all_of(
      kParts, [&](Part part) { return used_[part] + piece.results[part].bytes() <= piles_[part].size(); });
  if (fits) {
    for (const Part part : kParts) {
      piece.parts[part] = {piles_[part].as<u8>() + used_[part], piece.results[part].bytes()};
      used_[part] += piece.parts[part].size();
      bytes_ += piece.parts[part].size();
    }
    if (engine.log().logged - logged_ > engine.log_trades()) throw Failure("trades left the log before they were cut");
    pieces_.push_back(piece);
    edition_ = engine.edition();
    logged_ = engine.log().logged;
  } else {
    settle();
    used_ = {};
    for (const Part part : kParts) {
      const u64 bytes = piece.results[part].bytes();
      if (bytes > piles_[part].size()) piles_[part] = Buffer(backend_, Placement::kPinned, 2 * bytes);
    }
  }
  order(engine);
  return fits;
}

const VenueImage& Drain::settle() {
  for (const Piece& piece : pieces_) {
    std::array<u32, kColumns> rows{};
    for (const Part part : kParts) {
      if (depthwall::checksum_of(piece.parts[part]) != piece.results[part].checksum)
        throw Failure("{}", kFailedChecksum);
      for (u32 column = 0; column < kColumns; ++column) rows[column] += piece.results[part].rows[column];
    }
    const VenueChanges changes = image_->apply(rows_in(rows, piece.parts));
    if (on_changes) on_changes(changes);
  }
  pieces_.clear();
  return *image_;
}

void Drain::rewind(Engine& engine) {
  engine.hurry_cut();
  while (is_ordered_ && !engine.take_cut()) {
  }
  used_ = {};
  is_ordered_ = false;
}

void Drain::start_over() {
  image_ = std::make_unique<VenueImage>(VenueInfo(image_->info));
  pieces_.clear();
  used_ = {};
  is_ordered_ = false;
  logged_ = 0;
  edition_ = {};
}

}  // namespace depthwall::bench

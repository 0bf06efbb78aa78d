#include "kernels/merge/merged_books.hpp"

#include <algorithm>
#include <utility>

namespace depthwall::merge {
namespace {

constexpr std::size_t kSides = std::size_t{2} * kSymbolsMax;

}  // namespace

MergedBooks::MergedBooks(const Backend& backend)
    : backend_(backend),
      rows_(Buffer::of<Row>(backend, Placement::kDevice, kRowsMax)),
      touched_(Buffer::of<u32>(backend, Placement::kDevice, kRowsMax)),
      counters_(Buffer::of<Tallies>(backend, Placement::kDevice, 1)),
      view_{.rows = rows_.as<Row>(), .touched = touched_.as<u32>(), .tallies = counters_.as<Tallies>()},
      driver_(backend.is_gpu() ? make_gpu_driver(backend) : make_cpu_driver()) {}

void MergedBooks::restart(u32 venue, u32 depth) {
  VenueTables& tables = view_.venues[venue];
  if (std::exchange(tables.depth, depth) != depth) {
    tables.ladders =
        ladders_[venue].emplace(Buffer::of<Level>(backend_, Placement::kDevice, kSides * depth)).as<Level>();
  }
  if (std::optional<Buffer>& index = indexes_[venue]) {
    index->zero();
  } else {
    tables.counts = index.emplace(Buffer::of<u32>(backend_, Placement::kDevice, kSides + kSymbolsMax)).as<u32>();
    tables.rows = tables.counts + kSides;
  }
}

void MergedBooks::apply(const Batch& batch) {
  for (u32 venue = 0; venue < kMergedVenuesMax; ++venue) {
    if ((batch.restarted >> venue & 1) != 0) restart(venue, batch.depths[venue]);
  }
  const bool reconsiders = std::exchange(view_.trusted, batch.trusted) != batch.trusted || batch.restarted != 0;
  view_.row_count = batch.row_count;
  if (reconsiders || !batch.listings.empty() || !batch.runs.empty()) tallies_ = driver_->run(view_, batch, reconsiders);
}

std::vector<Top> MergedBooks::tops() const {
  std::vector<Row> rows(view_.row_count);
  rows_.read(rows.data(), rows.size() * sizeof(Row));
  std::vector<Top> tops(rows.size());
  std::ranges::transform(rows, tops.begin(), &Row::top);
  return tops;
}

}  // namespace depthwall::merge

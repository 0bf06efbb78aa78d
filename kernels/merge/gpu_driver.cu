// The merge on a GPU. A stable sort gathers each ladder's deltas, which are read wherever they lie.
#include <cub/device/device_radix_sort.cuh>

#include "common/gpu/cuda_check.hpp"
#include "common/gpu/resident_kernel.hpp"
#include "kernels/merge/driver.hpp"

namespace depthwall::merge {
namespace {

constexpr u32 kThreads = 128;
constexpr u32 kRoundDeltas = 1U << 21;  // A larger batch takes several rounds.
constexpr u32 kRoundPieces = 16384;
constexpr u32 kPieceDeltas = 2048;
constexpr u32 kListingsAtOnce = 65536;
constexpr int kVenueShift = 17;
constexpr int kKeyBits = kVenueShift + 4;
static_assert(kMergedVenuesMax == 16 && kSymbolsMax == 1U << (kVenueShift - 1));

// Part of a run, for one block.
struct Piece {
  const LevelDelta* deltas;
  u32 count;
  u32 first;  // In the round.
  u32 venue;
};

__device__ u32 item() { return blockIdx.x * kThreads + threadIdx.x; }

__global__ void reconsider_rows(const __grid_constant__ View view, u32 restarted) {
  if (item() < view.row_count) reconsider(view, item(), restarted);
}

__global__ void list_symbols(const __grid_constant__ View view, const Listing* listings, u32 count) {
  if (item() < count) list(view, listings[item()]);
}

__global__ void make_keys(const Piece* pieces, u32* keys, const LevelDelta** deltas) {
  const Piece piece = pieces[blockIdx.x];
  for (u32 i = threadIdx.x; i < piece.count; i += kThreads) {
    const LevelDelta& delta = piece.deltas[i];
    keys[piece.first + i] = piece.venue << kVenueShift | u32{delta.symbol} << 1 | delta.side;
    deltas[piece.first + i] = &delta;
  }
}

__global__ void apply_deltas(const __grid_constant__ View view, const u32* keys, const LevelDelta* const* deltas,
                             u32 count) {
  const u32 first = item();
  if (first >= count || (first != 0 && keys[first - 1] == keys[first])) return;
  for (u32 at = first; at < count && keys[at] == keys[first]; ++at) {
    const LevelDelta delta = *deltas[at];
    apply(view, keys[first] >> kVenueShift, delta);
  }
}

__global__ void refresh_rows(const __grid_constant__ View view) {
  if (item() < view.tallies->touched) refresh(view, view.rows[view.touched[item()]]);
}

__global__ void report(Tallies* tallies, Tallies* for_host) {
  tallies->touched = 0;
  *for_host = *tallies;
}

u32 blocks_for(std::size_t items) { return static_cast<u32>(items / kThreads + 1); }

class GpuDriver final : public Driver {
 public:
  explicit GpuDriver(const Backend& backend)
      : lane_(backend, 0),
        listings_(Buffer::of<Listing>(backend, Placement::kDevice, kListingsAtOnce)),
        staged_(Buffer::of<LevelDelta>(backend, Placement::kDevice, kRoundDeltas)),
        keys_(Buffer::of<u32>(backend, Placement::kDevice, std::size_t{2} * kRoundDeltas)),
        deltas_(Buffer::of<const LevelDelta*>(backend, Placement::kDevice, std::size_t{2} * kRoundDeltas)),
        scratch_(backend, Placement::kDevice, sort(nullptr, 0, kRoundDeltas)),
        pieces_(Buffer::of<Piece>(backend, Placement::kPinned, kRoundPieces)),
        tallies_(Buffer::of<Tallies>(backend, Placement::kPinned, 1)) {
    load_kernels();
  }

  Tallies run(const View& view, const Batch& batch, bool reconsiders) override {
    lane_.enter();
    if (reconsiders)
      reconsider_rows<<<blocks_for(view.row_count), kThreads, 0, lane_.stream()>>>(view, batch.restarted);
    for (std::size_t first = 0; first < batch.listings.size(); first += kListingsAtOnce) {
      const auto count = lesser<std::size_t>(batch.listings.size() - first, kListingsAtOnce);
      upload(listings_, &batch.listings[first], count * sizeof(Listing));
      list_symbols<<<blocks_for(count), kThreads, 0, lane_.stream()>>>(view, listings_.as<Listing>(), count);
    }
    for (const Run& run : batch.runs) {
      for (std::size_t done = 0; done < run.count; done += kPieceDeltas) add_piece(view, batch, run, done);
    }
    start_round(view);
    refresh_rows<<<blocks_for(view.row_count), kThreads, 0, lane_.stream()>>>(view);
    report<<<1, 1, 0, lane_.stream()>>>(view.tallies, tallies_.as<Tallies>());
    wait();
    return *tallies_.as<Tallies>();
  }

 private:
  struct Round {
    u32 pieces = 0;
    u32 deltas = 0;
    std::span<const LevelDelta> on_host;  // They lie together, and so cross the bus in one copy.
  };

  // A first launch loads code, which can wait for ever behind a resident kernel. So each is launched now, with no work.
  void load_kernels() {
    const GpuPause pause;
    lane_.enter();
    const View view{.tallies = tallies_.as<Tallies>()};
    reconsider_rows<<<1, kThreads, 0, lane_.stream()>>>(view, 0);
    list_symbols<<<1, kThreads, 0, lane_.stream()>>>(view, nullptr, 0);
    make_keys<<<1, kThreads, 0, lane_.stream()>>>(pieces_.as<Piece>(), nullptr, nullptr);
    // CUB sorts a few items with other kernels than many.
    for (const u32 count : {2U, u32{kRoundDeltas}}) sort(scratch_.as<void>(), scratch_.size(), count);
    apply_deltas<<<1, kThreads, 0, lane_.stream()>>>(view, nullptr, nullptr, 0);
    refresh_rows<<<1, kThreads, 0, lane_.stream()>>>(view);
    report<<<1, 1, 0, lane_.stream()>>>(view.tallies, view.tallies);
    wait();
  }

  void add_piece(const View& view, const Batch& batch, const Run& run, std::size_t done) {
    const auto count = static_cast<u32>(lesser<std::size_t>(run.count - done, kPieceDeltas));
    const LevelDelta* from =
        done + (run.part ? reinterpret_cast<const LevelDelta*>(run.part.data.get()) : &batch.deltas[run.first]);
    const bool joins = run.part || round_.on_host.empty() || from == std::to_address(round_.on_host.end());
    if (!joins || round_.pieces == kRoundPieces || round_.deltas + count > kRoundDeltas) {
      start_round(view);
      wait();  // The pieces are read in place.
    }
    if (!run.part) {
      const std::size_t before = round_.on_host.size();
      round_.on_host = {from - before, before + count};
      from = staged_.as<LevelDelta>() + before;
    }
    pieces_.as<Piece>()[round_.pieces++] = {from, count, round_.deltas, run.venue};
    round_.deltas += count;
  }

  void start_round(const View& view) {
    const Round round = std::exchange(round_, {});
    if (round.deltas == 0) return;
    if (!round.on_host.empty()) upload(staged_, round.on_host.data(), round.on_host.size_bytes());
    auto* keys = keys_.as<u32>();
    auto* deltas = deltas_.as<const LevelDelta*>();
    make_keys<<<round.pieces, kThreads, 0, lane_.stream()>>>(pieces_.as<Piece>(), keys, deltas);
    sort(scratch_.as<void>(), scratch_.size(), round.deltas);
    apply_deltas<<<blocks_for(round.deltas), kThreads, 0, lane_.stream()>>>(view, keys + kRoundDeltas,
                                                                            deltas + kRoundDeltas, round.deltas);
  }

  // From each buffer's first half into its second. Without scratch, it says how much it needs.
  std::size_t sort(void* scratch, std::size_t bytes, u32 count) {
    auto* keys = keys_.as<u32>();
    auto* deltas = deltas_.as<const LevelDelta*>();
    check_cuda(cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, keys + kRoundDeltas, deltas, deltas + kRoundDeltas,
                                               count, 0, kKeyBits, lane_.stream()),
               "sorting deltas");
    return bytes;
  }

  void upload(const Buffer& into, const void* from, std::size_t bytes) {
    check_cuda(cudaMemcpyAsync(into.as<void>(), from, bytes, cudaMemcpyHostToDevice, lane_.stream()), "merging");
  }

  void wait() {
    check_cuda(cudaGetLastError(), "launching the merge");
    check_cuda(cudaStreamSynchronize(lane_.stream()), "merging");
  }

  GpuLane lane_;
  Buffer listings_;
  Buffer staged_;
  Buffer keys_;
  Buffer deltas_;
  Buffer scratch_;
  Buffer pieces_;
  Buffer tallies_;
  Round round_;
};

}  // namespace

std::unique_ptr<Driver> make_gpu_driver(const Backend& backend) { return std::make_unique<GpuDriver>(backend); }

}  // namespace depthwall::merge

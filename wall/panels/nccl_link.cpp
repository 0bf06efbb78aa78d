#include "wall/panels/nccl_link.hpp"

#include <atomic>
#include <mutex>
#include <semaphore>
#include <thread>

#include "common/base/clock.hpp"
#include "common/gpu/cuda_check.hpp"
#include "common/gpu/gpu_memory.hpp"
#include "wall/panels/nccl_library.hpp"

namespace depthwall {
namespace {

using Phase = NcclLink::Phase;

constexpr std::chrono::microseconds kTransferNap{10};
constexpr std::chrono::milliseconds kJoinNap{2};

std::atomic<int> running_workers{0};

// NCCL does not allow threads to issue operations in parallel to communicators on one GPU.
std::mutex issuing;

void check_nccl(int status) {
  if (status != NcclLibrary::kSuccess && status != NcclLibrary::kInProgress)
    throw Failure("{}", NcclLibrary::get().error_text(status));
}

// The worker's side of a link. `phase` hands the other fields to and fro.
struct Channel {
  int gpu;
  int rank;
  NcclId id;
  std::size_t bytes;
  std::atomic<Phase> phase{Phase::kLoading};
  std::atomic<bool> closing{false};
  std::counting_semaphore<> wake{0};
  std::string problem;
  void* buffer = nullptr;  // Its own, so that an abandoned transfer can never write into a later frame.
  cudaStream_t stream = nullptr;
  NcclLibrary::Communicator communicator = nullptr;

  // Throws once the link has failed or been closed.
  [[nodiscard]] bool has_taken_call() const {
    if (closing.load(std::memory_order_relaxed)) throw Failure("closed");
    int status = NcclLibrary::kSuccess;
    check_nccl(NcclLibrary::get().get_async_error(communicator, &status));
    check_nccl(status);
    return status == NcclLibrary::kSuccess;
  }

  [[nodiscard]] bool has_run_call() const {
    if (!has_taken_call()) return false;  // Until then nothing else may touch the stream.
    const cudaError_t run = cudaStreamQuery(stream);
    if (run != cudaErrorNotReady) check_cuda(run, "running NCCL's kernel");
    return run == cudaSuccess;
  }

  void transfer() {
    std::unique_lock turn(issuing);
    check_nccl(NcclLibrary::get().broadcast(buffer, buffer, bytes, NcclLibrary::kBytes, 0, communicator, stream));
    // NCCL takes the first only once it has connected to the peer, which must not hold up the other links.
    while (phase.load(std::memory_order_relaxed) != Phase::kJoining && !has_taken_call())
      std::this_thread::sleep_for(kTransferNap);
    turn.unlock();
    // The thread that would drop a frozen peer may itself be waiting behind this kernel, for an allocation.
    for (const Nanos deadline = steady_now() + 10 * kSecond; !has_run_call();
         std::this_thread::sleep_for(kTransferNap)) {
      if (steady_now() > deadline) throw Failure("a frame took over 10 s");
    }
    phase.store(Phase::kIdle, std::memory_order_release);
  }

  void serve() {
    const NcclLibrary& nccl = NcclLibrary::get();
    use_gpu(gpu);
    check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
    check_cuda(cudaMalloc(&buffer, bytes), "allocating NCCL's buffer");
    check_cuda(cudaMemsetAsync(buffer, 0, bytes, stream),
               "clearing NCCL's buffer");  // The first transfer sends it all.
    if (rank == 0) check_nccl(nccl.get_unique_id(&id));
    phase.store(Phase::kJoining, std::memory_order_release);
    NcclLibrary::Config config;
    check_nccl(nccl.init_rank(&communicator, 2, id, rank, &config));
    while (!has_taken_call()) std::this_thread::sleep_for(kJoinNap);
    // The first transfer sets up the connection, which takes far longer than a frame may.
    for (transfer(), wake.acquire(); !closing.load(std::memory_order_relaxed); wake.acquire()) transfer();
  }

  void run() {
    try {
      serve();
    } catch (const Failure& failure) {
      problem = failure.what();
      phase.store(Phase::kFailed, std::memory_order_release);
    }
    if (communicator != nullptr) NcclLibrary::get().abort(communicator);
    if (buffer != nullptr) cudaFree(buffer);
    if (stream != nullptr) cudaStreamDestroy(stream);
  }
};

class ThreadedLink final : public NcclLink {
 public:
  explicit ThreadedLink(std::shared_ptr<Channel> channel) : channel_(std::move(channel)) {
    ++running_workers;
    std::thread([channel = channel_] {
      channel->run();
      --running_workers;
    }).detach();
  }

  ThreadedLink(const ThreadedLink&) = delete;
  ThreadedLink& operator=(const ThreadedLink&) = delete;

  ~ThreadedLink() override {
    channel_->closing.store(true, std::memory_order_relaxed);
    channel_->wake.release();
  }

  [[nodiscard]] Phase phase() const override { return channel_->phase.load(std::memory_order_acquire); }
  [[nodiscard]] NcclId id() const override { return channel_->id; }
  [[nodiscard]] std::string problem() const override { return channel_->problem; }

  void send(const void* frame, std::size_t bytes) override {
    copy(channel_->buffer, frame, bytes);
    receive(bytes);
  }

  void receive(std::size_t bytes) override {
    channel_->bytes = bytes;
    channel_->phase.store(Phase::kBusy, std::memory_order_relaxed);
    channel_->wake.release();
  }

  void take(void* into) override { copy(into, channel_->buffer, channel_->bytes); }

 private:
  void copy(void* into, const void* from, std::size_t bytes) const {
    check_cuda(cudaMemcpyAsync(into, from, bytes, cudaMemcpyDefault, channel_->stream), "copying a frame");
    check_cuda(cudaStreamSynchronize(channel_->stream), "copying a frame");
  }

  std::shared_ptr<Channel> channel_;
};

}  // namespace

std::unique_ptr<NcclLink> open_nccl_link(int gpu, const std::optional<NcclId>& id, std::size_t bytes_max) {
  return std::make_unique<ThreadedLink>(std::make_shared<Channel>(gpu, id ? 1 : 0, id.value_or(NcclId()), bytes_max));
}

std::string nccl_version() {
  int code = 0;
  NcclLibrary::get().get_version(&code);
  return fmt::format("{}.{}.{}", code / 10000, code / 100 % 100, code % 100);
}

void await_nccl_links() {
  for (const Nanos deadline = steady_now() + 3 * kSecond; running_workers > 0 && steady_now() < deadline;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

}  // namespace depthwall

#include "node/capture/decompress.hpp"

#include <isa-l/igzip_lib.h>
#include <zstd.h>
#include <zstd_errors.h>

namespace depthwall {
namespace {

constexpr std::string_view kCorrupt = "is corrupt";

class Gzip final : public Decompressor {
 public:
  Gzip() { restart(); }

  std::string_view run(ByteView& input, std::span<u8>& output) override {
    if (at_boundary()) {
      // Joined files hold several members, and tape tools pad the last with zeros.
      while (!input.empty() && input[0] == 0) input = input.subspan(1);
      if (input.empty()) return {};
      restart();
    }
    state_.next_in = const_cast<u8*>(input.data());
    state_.avail_in = static_cast<u32>(input.size());
    state_.next_out = output.data();
    state_.avail_out = static_cast<u32>(output.size());
    // Left to itself, isal_inflate() forgets a header's flags when the input ends inside it.
    int status = has_header_ ? ISAL_DECOMP_OK : isal_read_gzip_header(&state_, &header_);
    has_header_ = status == ISAL_DECOMP_OK;
    if (has_header_) status = isal_inflate(&state_);
    input = input.last(state_.avail_in);
    output = output.last(state_.avail_out);
    return status >= 0 ? "" : kCorrupt;
  }

  [[nodiscard]] bool at_boundary() const override { return state_.block_state == ISAL_BLOCK_FINISH; }
  [[nodiscard]] std::string_view name() const override { return "gzip"; }

 private:
  void restart() {
    isal_inflate_init(&state_);
    state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
    header_ = {};
    has_header_ = false;
  }

  inflate_state state_{};
  isal_gzip_header header_{};  // With no buffers, so its texts are passed over.
  bool has_header_ = false;
};

class Zstd final : public Decompressor {
 public:
  Zstd() {
    if (context_) ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, 31);  // As `zstd --long=31` writes.
  }

  std::string_view run(ByteView& input, std::span<u8>& output) override {
    constexpr std::string_view kLacksMemory = "needs more memory for its window than this process can get";
    if (!context_) return kLacksMemory;
    ZSTD_inBuffer from{input.data(), input.size(), 0};
    ZSTD_outBuffer into{output.data(), output.size(), 0};
    const std::size_t status = ZSTD_decompressStream(context_.get(), &into, &from);
    if (from.pos != 0 || into.pos != 0) at_boundary_ = status == 0;
    input = input.subspan(from.pos);
    output = output.subspan(into.pos);
    switch (ZSTD_getErrorCode(status)) {
      case ZSTD_error_no_error: return {};
      case ZSTD_error_memory_allocation: return kLacksMemory;
      case ZSTD_error_frameParameter_windowTooLarge: return "asks for a window of over 2 GiB";
      case ZSTD_error_dictionary_wrong: return "needs a dictionary";
      default: return kCorrupt;
    }
  }

  [[nodiscard]] bool at_boundary() const override { return at_boundary_; }
  [[nodiscard]] std::string_view name() const override { return "zstd"; }

 private:
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  bool at_boundary_ = false;
};

}  // namespace

std::unique_ptr<Decompressor> decompressor_for(ByteView start) {
  if (start.size() >= 2 && start[0] == 0x1F && start[1] == 0x8B) return std::make_unique<Gzip>();
  const u64 magic = start.size() >= 4 ? load_little<4>(start.data()) : 0;
  const bool skippable = (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
  return magic == ZSTD_MAGICNUMBER || skippable ? std::make_unique<Zstd>() : nullptr;
}

}  // namespace depthwall

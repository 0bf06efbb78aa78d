#include "node/index/index_store.hpp"

#include <sys/stat.h>
#include <zstd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <random>
#include <set>

#include "common/base/parallel.hpp"
#include "common/market/market_text.hpp"
#include "common/service/log.hpp"
#include "common/service/output_file.hpp"
#include "common/service/process_meters.hpp"
#include "node/archive/parts.hpp"
#include "node/capture/file_date.hpp"

namespace depthwall::archive {
namespace {

namespace fs = std::filesystem;

constexpr u32 kFormat = 3;  // Raise it when a checkpoint's records or the book rules change between versions.

constexpr std::string_view kBooksEnding = ".checkpoint";
constexpr std::string_view kTradesEnding = ".trades";

u64 write_compressed(const std::string& path, ByteView bytes) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  Bytes frame(ZSTD_compressBound(bytes.size()));
  const std::size_t size = ZSTD_compress2(context.get(), frame.data(), frame.size(), bytes.data(), bytes.size());
  if (ZSTD_isError(size) != 0) throw Failure("cannot compress {}: {}", path, ZSTD_getErrorName(size));
  OutputFile file(path);
  file.write(frame.data(), size);
  file.close();
  return size;
}

std::optional<Bytes> read_compressed(const std::string& path) {
  constexpr u64 kBytesMax = u64{4} << 30;
  constexpr u8 kHasChecksum = 4;
  std::error_code absent;
  const u64 file_bytes = fs::file_size(path, absent);
  Bytes frame(absent || file_bytes > kBytesMax ? 0 : file_bytes);
  std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(frame.data()), std::ssize(frame));
  const u64 size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (size <= kBytesMax && (frame[4] & kHasChecksum) != 0) {
    Bytes bytes(size);
    if (ZSTD_decompress(bytes.data(), size, frame.data(), frame.size()) == size) return bytes;
  }
  log_warning("{} is missing or damaged, which costs only time; run `depthwall index --force`", path);
  return {};
}

void make_folder(const std::string& folder) {
  std::error_code error;
  fs::create_directory(folder, error);
  if (error) throw Failure("cannot make {}: {}", folder, error.message());
}

bool operator==(const Index::File& one, const Index::File& other) {
  return one.bytes() == other.bytes() && one.modified_ns() == other.modified_ns();
}

}  // namespace

bool IndexedCapture::can_resume(const Checkpoint& checkpoint) const {
  IndexedCapture quiet = *this;
  quiet.choice.on_venue = [](const CaptureVenue& /*venue*/) {};
  return checkpoint.resume(*quiet.open());
}

IndexStore::IndexStore(const IndexedCapture& capture) : folder_(index_folder_of(capture.path)) {
  const CaptureChoice& choice = capture.choice;
  const EngineConfig& engine = capture.engine;
  blank_.set_settings(fmt::format("{} {} {} {} {}", version(), kFormat, capture.feed ? name_of(*capture.feed) : "",
                                  choice.date == kNoDate ? date_in_name(capture.path) : choice.date,
                                  choice.address ? choice.address->text() : ""));
  blank_.set_tables(fmt::format("{} {} {}", engine.market, engine.orders_max, engine.levels_max));
  std::vector<std::string> parts = choice.later_parts.empty() ? parts_after(capture.path) : choice.later_parts;
  parts.insert(parts.begin(), capture.path);
  for (const std::string& part : parts) {
    struct stat status{};
    if (stat(part.c_str(), &status) != 0) status = {};
    Index::File& file = *blank_.add_files();
    file.set_bytes(status.st_size);
    file.set_modified_ns(status.st_mtim.tv_sec * kSecond + status.st_mtim.tv_nsec);
  }
}

std::optional<IndexStore::Found> IndexStore::read() const {
  if (std::error_code absent; !fs::exists(folder_ + "/index", absent)) return {};
  const std::optional<Bytes> bytes = read_compressed(folder_ + "/index");
  Found found;
  Index& index = found.index;
  if (!bytes || !index.ParseFromArray(bytes->data(), static_cast<int>(bytes->size()))) return {};
  u32 same = 0;
  const auto both = static_cast<u32>(std::min(index.files_size(), blank_.files_size()));
  while (same < both && index.files(same) == blank_.files(same)) ++same;
  found.is_current = same == both && index.files_size() == blank_.files_size();
  if (index.settings() != blank_.settings() || (!found.is_current && !index.may_grow())) {
    log_info("{} is out of date, or for other flags", folder_);
    return {};
  }
  if (!found.is_current) index.set_is_flawless(false);
  while (!index.checkpoints().empty() && index.checkpoints().rbegin()->place().part() >= same)
    index.mutable_checkpoints()->RemoveLast();
  return found;
}

bool IndexStore::is_whole(const Index& index) const {
  return std::ranges::all_of(index.checkpoints(), [&](const Index::Checkpoint& one) {
    std::error_code absent;
    return fs::file_size(path_of(one, kBooksEnding), absent) == one.bytes() &&
           fs::file_size(path_of(one, kTradesEnding), absent) == one.trades_bytes();
  });
}

bool IndexStore::has_same_tables(const Index& index) const {
  if (index.tables() != blank_.tables()) log_info("{} is for another --market, --max-orders or --max-levels", folder_);
  return index.tables() == blank_.tables();
}

std::string IndexStore::path_of(const Index::Checkpoint& entry, std::string_view ending) const {
  return fmt::format("{}/{:016x}{}", folder_, entry.name(), ending);
}

std::optional<Checkpoint> IndexStore::read(const Index::Checkpoint& entry) const {
  const std::optional<Bytes> bytes = read_compressed(path_of(entry, kBooksEnding));
  return bytes ? Checkpoint::from_bytes(*bytes) : std::nullopt;
}

std::vector<PastTrades> IndexStore::read_trades(const Index& index, int count) const {
  std::vector<std::optional<PastTrades>> read(count);
  for_each_in_parallel(read.size(), usable_cores(), [&](std::size_t at) {
    const std::optional<Bytes> bytes = read_compressed(path_of(index.checkpoints(static_cast<int>(at)), kTradesEnding));
    if (bytes) read[at] = trades_in_bytes(*bytes);
  });
  std::vector<PastTrades> stretches;
  for (std::optional<PastTrades>& stretch : read) {
    if (!stretch) break;
    stretches.push_back(std::move(*stretch));
  }
  return stretches;
}

// Names are never used twice, so that a reader of an older index finds its own checkpoint or none.
void IndexStore::write(const Checkpoint& checkpoint, const PastTrades& since_last, Index::Checkpoint& entry) const {
  make_folder(folder_);
  std::random_device entropy;
  entry.set_name(u64{entropy()} << 32 | entropy());
  entry.set_bytes(write_compressed(path_of(entry, kBooksEnding), checkpoint.bytes()));
  entry.set_trades_bytes(write_compressed(path_of(entry, kTradesEnding), bytes_of_trades(since_last)));
}

void IndexStore::write(const Index& index) const {
  std::error_code ignored;
  make_folder(folder_);
  const std::string bytes = index.SerializeAsString();
  write_compressed(folder_ + "/index", {reinterpret_cast<const u8*>(bytes.data()), bytes.size()});
  std::set<fs::path> listed;
  for (const Index::Checkpoint& checkpoint : index.checkpoints())
    listed.insert({path_of(checkpoint, kBooksEnding), path_of(checkpoint, kTradesEnding)});
  for (const fs::directory_entry& file : fs::directory_iterator(folder_, ignored)) {
    const std::string ending = file.path().extension();
    if ((ending == kBooksEnding || ending == kTradesEnding) && !listed.contains(file.path()))
      fs::remove(file.path(), ignored);
  }
}

SessionSpan span_of(const Index& index) {
  return {index.first_ns(), index.last_ns(),   static_cast<Date>(index.day()),
          index.is_dated(), index.has_start(), index.has_end()};
}

}  // namespace depthwall::archive

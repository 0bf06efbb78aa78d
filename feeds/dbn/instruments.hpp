// Which book an instrument id stands for. Ids change from day to day, so a book is known by its name.
#pragma once

#include "common/base/memory_image.hpp"
#include "feeds/dbn/metadata.hpp"

namespace depthwall::dbn {

// What the reader keeps of a book, for one session.
struct Book {
  u64 name = 0;  // Packed.
  u32 instrument = 0;
  Date day = kNoDate;  // In UTC, on which that id last had it.
  bool has_records = false;
  bool has_changed_id = false;  // Since its last record.
  bool has_orders = false;      // Or may have.
  bool is_doubted = false;
  Nanos snapshot_time = 0;  // Of the snapshot that its last record was of, or zero.
  Nanos fills_time = 0;
  std::unordered_map<u64, u64> fills;  // Shares by order, of that time, which no cancel has taken off yet.
};

class Instruments {
 public:
  static constexpr std::size_t kMax = std::size_t{1} << 20;  // Far more than an engine has room for.

  explicit Instruments(const Metadata& metadata) : metadata_(metadata) {}

  // From a mapping or a definition among the records. It holds from the id's next day, if it has a book today.
  void note_symbol(u32 id, std::string_view symbol);

  // Null if there are too many, or if both its name and its id are other instruments' names.
  Book* book_of(u32 id, Date day);

  void start_new_session();

  void save(ImageWriter& writer) const;
  void restore(ImageReader& reader);

  // How many go by their id, and why. Empty if none does.
  [[nodiscard]] std::string notice() const;

 private:
  struct Place {
    Book* book = nullptr;
    Date day = kNoDate;
  };

  [[nodiscard]] std::string_view symbol_of(u32 id, Date day) const;
  Book* claim(std::string_view symbol, u32 id, Date day);

  const Metadata& metadata_;
  std::unordered_map<u32, std::string> noted_symbols_;
  std::unordered_map<u32, Place> places_;
  std::unordered_map<u64, Book> books_;  // By name.
  u64 numbered_ = 0;
  std::string first_numbered_;
};

}  // namespace depthwall::dbn

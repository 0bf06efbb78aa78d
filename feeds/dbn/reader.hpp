// Restates a DBN file's records as entries, one for each order record, and says where its sessions begin.
#pragma once

#include "feeds/dbn/instruments.hpp"
#include "feeds/dbn/packets.hpp"
#include "feeds/dbn/records.hpp"

namespace depthwall::dbn {

class Reader {
 public:
  static constexpr std::size_t kPeekBytes = 2 * kRecordBytesMax;  // A record and the one after it.
  static constexpr std::size_t kBlocksMax = 2;                    // For one record.
  static constexpr std::size_t kWrittenBytes = kBlockBytes;       // For each.

  struct Record {
    enum class Kind : u8 { kMessage, kOther, kNeedsBytes, kDamaged };

    Kind kind;
    std::size_t bytes = 0;
    Nanos time = 0;  // These are for a message.
    Nanos received = 0;
    bool starts_session = false;
    bool only_prepares = false;  // A clear or a snapshot, which may come many hours before any trading.
  };

  explicit Reader(Metadata metadata) : metadata_(std::move(metadata)) {}
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;

  // At the first record of `input`. `is_last` is whether nothing will follow the input.
  Record look(ByteView input, bool is_last);

  // Takes in the message or other record that look() has just seen. Returns how many blocks it wrote.
  u32 take(ByteView input, u8* blocks);

  // Before a message that starts one is taken.
  void start_new_session();

  // For a checkpoint in the first session.
  void save(ImageWriter& writer) const;
  void restore(ImageReader& reader);

  [[nodiscard]] const std::string& damage() const { return damage_; }  // Why reading cannot go on.
  [[nodiscard]] std::string notice() const;
  [[nodiscard]] std::string venue() const;

 private:
  Record damaged(std::string why);
  Record look_at_other(ByteView record);
  Record look_at_order(const Mbo& mbo, std::size_t bytes);
  [[nodiscard]] Date date_of(const Mbo& mbo) const;
  [[nodiscard]] bool begins_with_books_empty() const;
  [[nodiscard]] bool depends_on_next(const Mbo& mbo) const;
  [[nodiscard]] bool ends_event(const Mbo& mbo, const std::optional<Mbo>& next) const;
  void note_symbol(ByteView record);
  u32 take_order(const Mbo& mbo, const std::optional<Mbo>& next, u8* blocks);
  bool raises_doubt(const Mbo& mbo, Book& book);

  Metadata metadata_;
  Instruments instruments_{metadata_};
  std::optional<u16> publisher_;
  Date date_ = kNoDate;  // The session's.
  Nanos latest_received_ = 0;
  bool has_orders_ = false;  // This session has had some.
  bool is_later_session_ = false;
  bool ends_snapshots_ = false;  // The file flags their last records, as older ones do not.
  u64 late_books_ = 0;
  u64 bad_books_ = 0;
  std::string damage_;
};

}  // namespace depthwall::dbn

// Writes a recording's parts: names them, opens and closes each with a note, and says so where it left packets out.
#pragma once

#include <memory>

#include "common/base/calendar.hpp"
#include "common/base/descriptor.hpp"
#include "node/archive/frames.hpp"
#include "node/archive/recorder_config.hpp"

struct ZSTD_CCtx_s;

namespace depthwall::archive {

class PartWriter {
 public:
  // Throws when the first part cannot be written. `recording` is the one that a reloaded node goes on with.
  PartWriter(RecorderConfig config, Header header, std::string recording);

  // Whole records. Nothing from here on throws for a disk that fails: it costs packets, which are counted.
  void write(std::span<u8> records);
  void leave_out(u64 packets);
  void begin_session();

  // In a folder, a session's parts are named by the clock until its trading date is known.
  void set_date(Date date);

  void close();

  [[nodiscard]] const std::string& recording() const { return recording_; }
  [[nodiscard]] u64 saved() const { return saved_; }
  [[nodiscard]] u64 left_out() const { return left_out_; }

 private:
  [[nodiscard]] std::string todays_recording() const;
  [[nodiscard]] std::string next_part(const std::string& recording) const;
  [[nodiscard]] std::size_t bytes_that_fit(ByteView records) const;
  void open_part();
  void close_part(bool goes_on);
  void note(const Note& note, Bytes before = {});
  void admit_loss();
  void append(ByteView bytes);

  RecorderConfig config_;
  bool is_folder_ = config_.is_folder();
  Header header_;  // Of the open part, or else of the next.
  std::string recording_;
  std::string path_;
  std::vector<std::string> paths_;  // Of the session's parts that this has opened.
  Descriptor file_;
  u64 file_bytes_ = 0;
  bool has_records_ = false;  // The open part has.
  Nanos time_ = unix_now();   // Of the last record.
  std::shared_ptr<ZSTD_CCtx_s> compressor_;
  Bytes compressed_;
  u64 saved_ = 0;
  u64 left_out_ = 0;
  std::optional<u64> unnoted_;  // Packets left out since the last note of it.
  bool is_failing_ = false;
};

}  // namespace depthwall::archive

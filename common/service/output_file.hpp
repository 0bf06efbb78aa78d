// A file of results, or standard output for "-". Any failure to write throws.
#pragma once

#include <cstdio>
#include <memory>
#include <string>

#include "common/base/error.hpp"

namespace depthwall {

// The file takes its name only in close(), so a run that fails or is signalled keeps the old one and leaves no part of
// the new. Pipes, devices, links and files in a folder that takes no new one are written in place.
class OutputFile {
 public:
  explicit OutputFile(std::string path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(const void* bytes, std::size_t count) { require(std::fwrite(bytes, 1, count, file_.get()) == count); }
  void write(std::string_view text) { write(text.data(), text.size()); }
  void close();

 private:
  class Part;

  struct Closer {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  void copy_part();

  void require(bool succeeded) const {
    if (!succeeded) throw Failure("cannot write {}: {}", path_ == "-" ? "the results" : path_, errno_text());
  }

  std::string path_;
  std::unique_ptr<Part> part_;
  std::unique_ptr<std::FILE, Closer> file_;
};

}  // namespace depthwall

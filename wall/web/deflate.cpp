#include "wall/web/deflate.hpp"

#include <isa-l/igzip_lib.h>

#include <memory>

#include "common/base/error.hpp"

namespace depthwall {

Deflater::Deflater() : tables_(ISAL_DEF_LVL1_DEFAULT) {}

void Deflater::append(ByteView plain, Bytes& out) {
  // What does not compress is stored, at five bytes more a block.
  room_.resize(std::max(room_.size(), plain.size() + plain.size() / 1024 + 1024));
  const auto stream = std::make_unique<isal_zstream>();
  isal_deflate_stateless_init(stream.get());
  stream->gzip_flag = IGZIP_ZLIB;
  stream->level = 1;
  stream->level_buf = tables_.data();
  stream->level_buf_size = tables_.size();
  stream->next_in = const_cast<u8*>(plain.data());
  stream->avail_in = plain.size();
  stream->next_out = room_.data();
  stream->avail_out = room_.size();
  stream->end_of_stream = 1;
  if (const int status = isal_deflate_stateless(stream.get()); status != COMP_OK)
    throw Failure("cannot compress for the web page (ISA-L's error {})", status);
  out.insert(out.end(), room_.data(), stream->next_out);
}

}  // namespace depthwall

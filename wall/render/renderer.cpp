#include "wall/render/renderer.hpp"

#include <glad/gl.h>

#include "common/base/error.hpp"
#include "kernels/stage/palette.hpp"
#include "wall/render/font_atlas.hpp"
#include "wall/render/shaders.hpp"

namespace depthwall {
namespace {

using namespace stage;

enum TextureUnit : u8 { kFontUnit, kPrimitivesUnit, kCellsUnit };

void check_gl(std::string_view action) {
  const GLenum error = glGetError();
  if (error == GL_OUT_OF_MEMORY) throw Failure("OpenGL has too little memory to {}", action);
  if (error != GL_NO_ERROR) throw Failure("OpenGL failed to {} (error {:#x})", action, error);
}

// Past its limit, a buffer texture reads undefined values with no error. OpenGL promises only 65,536 texels.
void require_view_of_every_byte(GLuint buffer) {
  GLint bytes = 0;
  GLint texels_max = 0;
  glGetNamedBufferParameteriv(buffer, GL_BUFFER_SIZE, &bytes);
  glGetIntegerv(GL_MAX_TEXTURE_BUFFER_SIZE, &texels_max);
  if (texels_max < bytes) {
    throw Failure("{} has buffer textures of {} texels, and the wall needs {}", Renderer::device(), texels_max, bytes);
  }
}

bool is_software() { return Renderer::device().starts_with("llvmpipe"); }

GLuint link_program(const char* fragment) {
  const GLuint program = glCreateProgram();
  const std::string head =
      shaders::kDesktopDialect + shaders::constants() + (is_software() ? "#define SOFTWARE\n" : "");
  std::array<char, 2048> log{};
  for (const auto& [kind, text] : {std::pair{GL_VERTEX_SHADER, head + shaders::kVertex},
                                   {GL_FRAGMENT_SHADER, head + shaders::kFragmentPrelude + fragment}}) {
    const char* source = text.c_str();
    const GLuint shader = glCreateShader(kind);
    glShaderSource(shader, 1, &source, nullptr);
    glCompileShader(shader);
    GLint compiled = GL_FALSE;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    glGetShaderInfoLog(shader, log.size(), nullptr, log.data());
    if (compiled == GL_FALSE) throw Failure("OpenGL cannot compile the wall's shader: {}", log.data());
    glAttachShader(program, shader);
    glDeleteShader(shader);
  }
  glLinkProgram(program);
  GLint linked = GL_FALSE;
  glGetProgramiv(program, GL_LINK_STATUS, &linked);
  glGetProgramInfoLog(program, log.size(), nullptr, log.data());
  if (linked == GL_FALSE) throw Failure("OpenGL cannot link the wall's shaders: {}", log.data());
  return program;
}

GLuint upload_font() {
  const FontAtlas atlas = draw_font_atlas();
  GLuint texture = 0;
  glCreateTextures(GL_TEXTURE_2D, 1, &texture);
  glTextureStorage2D(texture, 5, GL_R8, atlas.width, atlas.height);
  glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
  glTextureSubImage2D(texture, 0, 0, 0, atlas.width, atlas.height, GL_RED, GL_UNSIGNED_BYTE, atlas.coverage.data());
  glGenerateTextureMipmap(texture);
  glTextureParameteri(texture, GL_TEXTURE_MIN_FILTER,
                      is_software() ? GL_LINEAR_MIPMAP_NEAREST : GL_LINEAR_MIPMAP_LINEAR);
  return texture;
}

GLuint view_of(GLuint buffer, GLenum format) {
  GLuint texture = 0;
  glCreateTextures(GL_TEXTURE_BUFFER, 1, &texture);
  glTextureBuffer(texture, format, buffer);
  return texture;
}

void draw_primitives(GLuint program, u64 first, u64 count, const Viewport& viewport) {
  glUseProgram(program);
  glUniform4f(0, static_cast<float>(viewport.x), static_cast<float>(viewport.y),
              static_cast<float>(viewport.size.width), static_cast<float>(viewport.size.height));
  glUniform1i(1, static_cast<GLint>(first));
  glDrawArrays(GL_TRIANGLES, 0, static_cast<GLsizei>(6 * count));
}

}  // namespace

Renderer::Renderer(unsigned vertex_buffer)
    : grids_(link_program(shaders::kGrids)),
      shapes_(link_program(shaders::kShapes)),
      glyphs_(link_program(shaders::kGlyphs)),
      primitives_(view_of(vertex_buffer, GL_RGBA32UI)) {
  require_view_of_every_byte(vertex_buffer);
  GLuint no_attributes = 0;
  glCreateVertexArrays(1, &no_attributes);
  glBindVertexArray(no_attributes);
  glBindTextureUnit(kFontUnit, upload_font());
  glBindTextureUnit(kCellsUnit, view_of(vertex_buffer, GL_R8UI));
  glCreateBuffers(1, &overlay_buffer_);
  overlay_primitives_ = view_of(overlay_buffer_, GL_RGBA32UI);
  glCreateFramebuffers(1, &framebuffer_);
  glCreateRenderbuffers(1, &picture_);
  glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
  glDisable(GL_DITHER);
  check_gl("set up the wall");
}

std::string Renderer::device() { return reinterpret_cast<const char*>(glGetString(GL_RENDERER)); }

void Renderer::resize(Size size) {
  glNamedRenderbufferStorage(picture_, GL_RGBA8, size.width, size.height);
  glNamedFramebufferRenderbuffer(framebuffer_, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, picture_);
  if (glGetError() != GL_NO_ERROR ||
      glCheckNamedFramebufferStatus(framebuffer_, GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE) {
    throw Failure("OpenGL cannot make a {}x{} picture; give it more memory, or split the canvas with --viewport",
                  size.width, size.height);
  }
  size_ = size;
}

void Renderer::draw(const FrameShape& frame, const Overlay& overlay, const Viewport& viewport) {
  if (viewport.size != size_) resize(viewport.size);
  const auto channel = [](int shift) { return static_cast<float>(kGround >> shift & 255) / 255; };
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_);
  glViewport(0, 0, size_.width, size_.height);
  glClearColor(channel(24), channel(16), channel(8), 1);
  glClear(GL_COLOR_BUFFER_BIT);
  glMemoryBarrier(GL_TEXTURE_FETCH_BARRIER_BIT);  // The primitives were written behind OpenGL's back.
  glBindTextureUnit(kPrimitivesUnit, primitives_);
  glDisable(GL_BLEND);
  draw_primitives(grids_, 0, kPanesMax, viewport);
  glEnable(GL_BLEND);
  draw_primitives(shapes_, frame.first_shape(), frame.shapes, viewport);
  draw_primitives(glyphs_, frame.first_glyph(), frame.glyphs, viewport);
  if (!overlay.primitives.empty()) {
    glNamedBufferData(overlay_buffer_, static_cast<GLsizeiptr>(overlay.primitives.size() * sizeof(Primitive)),
                      overlay.primitives.data(), GL_STREAM_DRAW);
    glTextureBuffer(overlay_primitives_, GL_RGBA32UI, overlay_buffer_);
    glBindTextureUnit(kPrimitivesUnit, overlay_primitives_);
    draw_primitives(shapes_, 0, overlay.shapes, viewport);
    draw_primitives(glyphs_, overlay.shapes, overlay.primitives.size() - overlay.shapes, viewport);
  }
  glFinish();
  check_gl("draw");
}

Screenshot Renderer::screenshot() const {
  Screenshot shot{size_, std::string(std::size_t{3} * size_.width * size_.height, '\0')};
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_);
  glPixelStorei(GL_PACK_ALIGNMENT, 1);
  glReadPixels(0, 0, size_.width, size_.height, GL_RGB, GL_UNSIGNED_BYTE, shot.rgb.data());
  check_gl("read the picture");
  return shot;
}

}  // namespace depthwall

#include "wall/renderer.hpp"

#include <glad/gl.h>

#include "common/core/error.hpp"
#include "kernels/stage/palette.hpp"
#include "wall/font_atlas.hpp"

namespace depthwall {
namespace {

static_assert(stage::kNothing == 0 && stage::kLine == 2 && FontAtlas::kColumns == 16 && FontAtlas::kRows == 6,
              "the shaders spell these out");

constexpr const char* kVertexShader = R"(#version 450 core
layout(location = 0) in vec4 points;
layout(location = 1) in uvec2 colour_and_shape;
layout(location = 2) in float thickness;
layout(location = 0) uniform vec4 viewport;
flat out vec4 colour;
flat out uint shape;
flat out float half_width;
out vec2 within;

void main() {
  vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
  colour = unpackUnorm4x8(colour_and_shape.x).abgr;
  shape = colour_and_shape.y;
  half_width = thickness / 2;
  vec2 position = mix(points.xy, points.zw, corner);
  within = (vec2((shape - 32u) % 16u, (shape - 32u) / 16u) + corner) / vec2(16, 6);
  if (shape == 2u) {
    vec2 along = normalize(points.zw - points.xy);
    within = vec2(0, (2 * corner.y - 1) * (half_width + 1));  // A spare pixel for the soft edge.
    position = mix(points.xy, points.zw, corner.x) + vec2(-along.y, along.x) * within.y;
  }
  vec2 share = (position - viewport.xy) / viewport.zw;
  gl_Position = shape == 0u ? vec4(2, 2, 0, 1) : vec4(2 * share.x - 1, 1 - 2 * share.y, 0, 1);
})";

constexpr const char* kFragmentShader = R"(#version 450 core
layout(binding = 0) uniform sampler2D font;
flat in vec4 colour;
flat in uint shape;
flat in float half_width;
in vec2 within;
out vec4 pixel;

void main() {
  float coverage = 1;
  if (shape == 2u) coverage = clamp(half_width + 0.5 - abs(within.y), 0, 1);
  if (shape >= 32u) coverage = texture(font, within, -0.6).r;  // The bias keeps small type sharp.
  pixel = vec4(colour.rgb, colour.a * coverage);
})";

GLuint link_program() {
  const GLuint program = glCreateProgram();
  std::array<char, 2048> log{};
  for (const auto& [kind, source] :
       {std::pair{GL_VERTEX_SHADER, kVertexShader}, {GL_FRAGMENT_SHADER, kFragmentShader}}) {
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
  glTextureParameteri(texture, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
  return texture;
}

GLuint describe_marks(GLuint vertex_buffer) {
  using stage::Mark;
  GLuint layout = 0;
  glCreateVertexArrays(1, &layout);
  glVertexArrayVertexBuffer(layout, 0, vertex_buffer, 0, sizeof(Mark));
  glVertexArrayBindingDivisor(layout, 0, 1);
  glVertexArrayAttribFormat(layout, 0, 4, GL_FLOAT, GL_FALSE, offsetof(Mark, x0));
  glVertexArrayAttribIFormat(layout, 1, 2, GL_UNSIGNED_INT, offsetof(Mark, colour));
  glVertexArrayAttribFormat(layout, 2, 1, GL_FLOAT, GL_FALSE, offsetof(Mark, thickness));
  for (GLuint attribute = 0; attribute < 3; ++attribute) {
    glVertexArrayAttribBinding(layout, attribute, 0);
    glEnableVertexArrayAttrib(layout, attribute);
  }
  return layout;
}

}  // namespace

Renderer::Renderer(unsigned vertex_buffer)
    : program_(link_program()), layout_(describe_marks(vertex_buffer)), font_(upload_font()) {
  glCreateFramebuffers(1, &framebuffer_);
  glCreateRenderbuffers(1, &picture_);
}

std::string Renderer::device() { return reinterpret_cast<const char*>(glGetString(GL_RENDERER)); }

void Renderer::resize(Size size) {
  glNamedRenderbufferStorage(picture_, GL_RGBA8, size.width, size.height);
  glNamedFramebufferRenderbuffer(framebuffer_, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, picture_);
  if (glGetError() != GL_NO_ERROR ||
      glCheckNamedFramebufferStatus(framebuffer_, GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE) {
    throw Failure("OpenGL cannot make a {}x{} picture; split the canvas with --viewport", size.width, size.height);
  }
  size_ = size;
}

void Renderer::draw_overlay(std::span<const stage::Mark> overlay) {
  if (overlay_buffer_ == 0) {
    glCreateBuffers(1, &overlay_buffer_);
    overlay_layout_ = describe_marks(overlay_buffer_);
  }
  glNamedBufferData(overlay_buffer_, static_cast<GLsizeiptr>(overlay.size_bytes()), overlay.data(), GL_STREAM_DRAW);
  glBindVertexArray(overlay_layout_);
  glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, static_cast<GLsizei>(overlay.size()));
}

void Renderer::draw(u32 marks, std::span<const stage::Mark> overlay, const Viewport& viewport) {
  if (viewport.size != size_) resize(viewport.size);
  const auto channel = [](int shift) { return static_cast<float>(stage::kPaneGround >> shift & 255) / 255; };
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_);
  glViewport(0, 0, size_.width, size_.height);
  glClearColor(channel(24), channel(16), channel(8), 1);
  glClear(GL_COLOR_BUFFER_BIT);
  glEnable(GL_BLEND);
  glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
  glUseProgram(program_);
  glUniform4f(0, static_cast<float>(viewport.x), static_cast<float>(viewport.y), static_cast<float>(size_.width),
              static_cast<float>(size_.height));
  glBindTextureUnit(0, font_);
  glBindVertexArray(layout_);
  glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, static_cast<GLsizei>(marks));
  if (!overlay.empty()) draw_overlay(overlay);
  glFinish();
  if (const GLenum error = glGetError(); error != GL_NO_ERROR)
    throw Failure("OpenGL failed to draw (error {:#x})", error);
}

Screenshot Renderer::screenshot() const {
  Screenshot shot{size_, std::string(std::size_t{3} * size_.width * size_.height, '\0')};
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_);
  glPixelStorei(GL_PACK_ALIGNMENT, 1);
  glReadPixels(0, 0, size_.width, size_.height, GL_RGB, GL_UNSIGNED_BYTE, shot.rgb.data());
  return shot;
}

}  // namespace depthwall

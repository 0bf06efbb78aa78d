#include "tools/research/canvas.hpp"

#include <cairo-ft.h>

#include "common/base/error.hpp"
#include "wall/render/font_atlas.hpp"

namespace depthwall::research {
namespace {

// Never freed, since cairo's caches refer to it.
cairo_font_face_t* open_font() {
  FT_Library library = nullptr;
  FT_Face face = nullptr;
  if (FT_Init_FreeType(&library) != 0 ||
      FT_New_Memory_Face(library, font_file().data(), std::ssize(font_file()), 0, &face) != 0)
    throw Failure("cannot open the built-in font");
  return cairo_ft_font_face_create_for_ft_face(face, FT_LOAD_NO_HINTING);
}

}  // namespace

Canvas::Canvas(Size size, stage::Colour ground) : size_(size) {
  static cairo_font_face_t* const font = open_font();
  cairo_surface_t* surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, size.width, size.height);
  pen_.reset(cairo_create(surface));
  cairo_surface_destroy(surface);
  cairo_set_font_face(pen_.get(), font);
  fill(0, 0, size.width, size.height, ground);
}

void Canvas::choose(stage::Colour colour) {
  const auto part = [&](int shift) { return (colour >> shift & 0xFF) / 255.0; };
  cairo_set_source_rgba(pen_.get(), part(24), part(16), part(8), part(0));
}

void Canvas::fill(int left, int top, int right, int bottom, stage::Colour colour) {
  choose(colour);
  cairo_rectangle(pen_.get(), left, top, right - left, bottom - top);
  cairo_fill(pen_.get());
}

void Canvas::outline(int left, int top, int right, int bottom, stage::Colour colour) {
  choose(colour);
  cairo_rectangle(pen_.get(), left - 1, top - 1, right - left + 2, bottom - top + 2);
  cairo_stroke(pen_.get());  // Two pixels wide.
}

int Canvas::width_of(const std::string& text, int em) {
  cairo_text_extents_t extents{};
  cairo_set_font_size(pen_.get(), em);
  cairo_text_extents(pen_.get(), text.c_str(), &extents);
  return static_cast<int>(extents.x_advance);
}

void Canvas::write(const std::string& text, int x, int y, Anchor anchor, int em, stage::Colour colour) {
  choose(colour);
  x -= width_of(text, em) * anchor / kRight;
  cairo_move_to(pen_.get(), x, y + double{stage::kCapHeight} * em / 2);
  cairo_show_text(pen_.get(), text.c_str());
}

Screenshot Canvas::picture() const {
  if (const cairo_status_t status = cairo_status(pen_.get()); status != CAIRO_STATUS_SUCCESS)
    throw Failure("cannot draw the picture: {}", cairo_status_to_string(status));
  const auto* pixels = reinterpret_cast<const char*>(cairo_image_surface_get_data(cairo_get_target(pen_.get())));
  Screenshot picture{size_};
  for (std::ptrdiff_t y = size_.height - 1; y >= 0; --y) {
    for (const char* at = pixels + 4 * y * size_.width; at != pixels + 4 * (y + 1) * size_.width; at += 4)
      picture.rgb.append({at[2], at[1], at[0]});
  }
  return picture;
}

}  // namespace depthwall::research

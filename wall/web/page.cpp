#include "wall/web/page.hpp"

#include <fmt/format.h>
#include <openssl/evp.h>
#include <openssl/sha.h>

#include <array>

#include "kernels/stage/palette.hpp"
#include "wall/render/font_atlas.hpp"
#include "wall/render/shaders.hpp"
#include "wall/web/deflate.hpp"

#define DW_PAGE_FILE(name) ".incbin \"" DEPTHWALL_PAGE "/" name "\"\n"
// clang-format off
asm(".pushsection .rodata\n"
    "depthwall_page_html:\n" DW_PAGE_FILE("index.html") ".byte 0\n"
    "depthwall_page_script:\n" DW_PAGE_FILE("stream.js") DW_PAGE_FILE("painter.js") DW_PAGE_FILE("veil.js")
    DW_PAGE_FILE("main.js") ".byte 0\n"
    ".popsection");
// clang-format on
extern "C" const char depthwall_page_html[], depthwall_page_script[];  // NOLINT(modernize-avoid-c-arrays)

namespace depthwall::web {
namespace {

std::string base64_of(ByteView bytes) {
  Bytes text(4 * ((bytes.size() + 2) / 3) + 1);
  return {text.data(), text.data() + EVP_EncodeBlock(text.data(), bytes.data(), static_cast<int>(bytes.size()))};
}

std::array<u8, SHA256_DIGEST_LENGTH> digest_of(std::string_view text) {
  std::array<u8, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const u8*>(text.data()), text.size(), digest.data());
  return digest;
}

// A browser runs no script of this type, and leaves its text as it is.
std::string data_element(std::string_view name, std::string_view text) {
  return fmt::format("<script type=\"text/plain\" id=\"{}\">{}</script>\n", name, text);
}

std::string shader_elements() {
  const std::string head = shaders::kWebDialect + shaders::constants();
  const std::string fragment = head + shaders::kFragmentPrelude;
  return data_element("vertex", head + shaders::kVertex) + data_element("grids", fragment + shaders::kGrids) +
         data_element("shapes", fragment + shaders::kShapes) + data_element("glyphs", fragment + shaders::kGlyphs) +
         data_element("ground", std::to_string(stage::kGround));
}

std::string font_elements() {
  const FontAtlas atlas = draw_font_atlas();
  Bytes packed;
  Deflater().append(atlas.coverage, packed);
  return data_element("font-width", std::to_string(atlas.width)) + data_element("font", base64_of(packed));
}

}  // namespace

u32 page_edition() { return load_little<4>(digest_of(shader_elements() + depthwall_page_script).data()); }

std::string page_html() {
  return fmt::format("{}{}{}{}<script>{}</script>\n", depthwall_page_html, shader_elements(), font_elements(),
                     data_element("edition", std::to_string(page_edition())), depthwall_page_script);
}

std::string page_policy(const std::vector<std::string>& embedders) {
  return fmt::format(
      "default-src 'none'; script-src 'sha256-{}'; style-src 'unsafe-inline'; img-src data:; connect-src 'self'; "
      "base-uri 'none'; form-action 'none'; frame-ancestors {}",
      base64_of(digest_of(depthwall_page_script)),
      embedders.empty() ? "'none'" : fmt::format("{}", fmt::join(embedders, " ")));
}

}  // namespace depthwall::web

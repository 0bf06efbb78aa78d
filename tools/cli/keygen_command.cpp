#include <fcntl.h>

#include <filesystem>

#include "common/base/descriptor.hpp"
#include "common/base/error.hpp"
#include "common/control/control_socket.hpp"
#include "common/service/flags.hpp"
#include "common/service/key_files.hpp"
#include "tools/cli/commands.hpp"

namespace depthwall::cli {
namespace {

void write_new(const std::string& path, const std::string& text, mode_t mode) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  if (file.get() < 0 || write(file.get(), text.data(), text.size()) != std::ssize(text) || fsync(file.get()) != 0) {
    throw Failure("cannot write {}: {}", path, errno_text());
  }
}

}  // namespace

int run_keygen(const Arguments& arguments) {
  std::string name;
  std::string secret;
  Flags flags("keygen",
              "Writes NAME.key, a secret for --key, and NAME.pub for --server-key. Prints the public key, for an "
              "--allow list.");
  flags.add("--output", name, "NAME", "The files' path, without their endings");
  flags.add("--public", secret, "F.key", "Only print the public half of this secret key");
  if (!flags.parse(arguments)) return kDone;
  if (!secret.empty()) {
    if (!name.empty()) throw UsageError("give either --output or --public");
    require_key_file(secret, "--public");
    const Key in_use = parse_secret_keys(read_text_file(secret, "--public"), secret, "--public").front();
    fmt::print("{}\n", hex_of(key_pair_of(in_use).open));
    return kDone;
  }
  if (name.ends_with(".key")) name.resize(name.size() - 4);
  if (name.empty()) throw UsageError("--output is missing; give a name for the two files");
  if (name.ends_with('/'))
    throw UsageError("--output {0} is a folder; add a name for the two files, as in {0}rack", name);
  for (const std::string& path : {name + ".key", name + ".pub"}) {
    std::error_code ignored;
    if (std::filesystem::exists(path, ignored)) throw Failure("{} exists, and a key is never overwritten", path);
  }
  const KeyPair pair = new_key_pair();
  write_new(name + ".key", "secret " + hex_of(pair.secret) + "\n", 0600);
  write_new(name + ".pub", "public " + hex_of(pair.open) + "\n", 0644);
  fmt::print("{}\n", hex_of(pair.open));
  return kDone;
}

}  // namespace depthwall::cli

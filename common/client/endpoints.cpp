#include "common/client/endpoints.hpp"

#include <zmq.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace depthwall::client {
namespace {

constexpr std::size_t kKeyFileBytesMax = 65536;

template <class Number>
bool parse_whole(std::string_view text, Number& number, int base) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base);
  return error == std::errc{} && end == text.end();
}

std::optional<Key> key_from_hex(std::string_view hex) {
  Key key{};
  if (hex.size() != 2 * key.size()) return {};
  for (std::size_t at = 0; at < key.size(); ++at) {
    if (!parse_whole(hex.substr(2 * at, 2), key[at], 16)) return {};
  }
  return key;
}

std::vector<std::string> words_in(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw Error("cannot open the key file " + path + ": " + std::generic_category().message(errno));
  std::string text(kKeyFileBytesMax, '\0');
  file.read(text.data(), std::ssize(text));
  // A key is ASCII, so this undoes a byte order mark and UTF-16 alike.
  std::erase_if(text, [](unsigned char byte) { return byte == 0 || byte > 127; });
  std::ranges::replace(text, '\r', '\n');
  std::ranges::transform(text, text.begin(), [](char letter) { return std::tolower(letter, std::locale::classic()); });
  std::vector<std::string> words;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream uncommented(line.substr(0, line.find('#')));
    for (std::string word; uncommented >> word;) words.push_back(word);
  }
  return words;
}

// One, or two while it is rotated.
std::vector<Key> read_keys(const std::string& path, const std::string& kind, const std::string& ending) {
  const std::vector<std::string> words = words_in(path);
  std::vector<Key> keys;
  for (std::size_t at = 0; at + 1 < words.size(); ++at) {
    if (const std::optional<Key> key = key_from_hex(words[at + 1]); key && words[at] == kind) keys.push_back(*key);
  }
  if (keys.empty())
    throw Error(path + " is not a " + kind + " key; give the " + ending + " file from `depthwall keygen`");
  if (keys.size() > 2) throw Error(path + " has over two keys; keep only the old and the new");
  return keys;
}

Key public_half(const Key& secret) {
  std::array<char, 41> secret_z85{};
  std::array<char, 41> open_z85{};
  if (zmq_curve_public(open_z85.data(), zmq_z85_encode(secret_z85.data(), secret.data(), secret.size())) != 0) {
    throw Error("this ZeroMQ was built without CURVE, so it cannot use keys");
  }
  Key open{};
  zmq_z85_decode(open.data(), open_z85.data());
  return open;
}

std::vector<Keys> keys_of(const std::string& key_file, const std::string& server_key) {
  if (server_key == "none" || (key_file.empty() && server_key.empty())) return {};
  if (key_file.empty()) throw Error("server_keys needs key, a secret key that the server allows");
  if (key_from_hex(key_file)) throw Error("key takes a file's name, not the secret itself");
  const std::vector<Key> secrets = read_keys(key_file, "secret", ".key");
  const std::optional<Key> written = key_from_hex(server_key);
  std::vector<Key> servers;
  if (!server_key.empty()) servers = written ? std::vector{*written} : read_keys(server_key, "public", ".pub");
  std::vector<Keys> keys;
  for (const Key& secret : secrets) {
    const Key open = public_half(secret);
    if (servers.empty()) keys.push_back({secret, open, open});
    for (const Key& server : servers) keys.push_back({secret, open, server});
  }
  return keys;
}

std::string whole_address(const std::string& address) {
  const std::size_t colon = address.find(':');
  std::uint16_t port = 0;
  if (colon == std::string::npos || !parse_whole(std::string_view(address).substr(colon + 1), port, 10) || port == 0) {
    throw Error("'" + address + "' is not an address; write HOST:PORT");
  }
  return colon == 0 ? "127.0.0.1" + address : address;
}

}  // namespace

KeyFiles::KeyFiles(std::string key, std::string server_key)
    : key_(std::move(key)), server_key_(std::move(server_key)), keys_(keys_of(key_, server_key_)) {}

const std::vector<Keys>& KeyFiles::current() {
  // A pipe can be read only once, and opening it again might wait for ever.
  if (std::error_code ignored;
      std::filesystem::is_other(key_, ignored) || std::filesystem::is_other(server_key_, ignored))
    return keys_;
  try {
    return keys_ = keys_of(key_, server_key_);
  } catch (const Error&) {
    return keys_;
  }
}

std::vector<Endpoint> endpoints_of(const Servers& servers) {
  const std::vector<std::string>& server_keys = servers.server_keys;
  if (servers.addresses.empty()) throw Error("give the --listen address of a node or an aggregator");
  if (server_keys.size() > 1 && server_keys.size() != servers.addresses.size()) {
    throw Error("give one server key for all, or one for each address");
  }
  std::vector<Endpoint> endpoints;
  for (const std::string& address : servers.addresses) {
    const std::string server_key = server_keys.empty() ? "" : server_keys[endpoints.size() % server_keys.size()];
    endpoints.push_back({whole_address(address), std::make_shared<KeyFiles>(servers.key, server_key)});
  }
  return endpoints;
}

}  // namespace depthwall::client

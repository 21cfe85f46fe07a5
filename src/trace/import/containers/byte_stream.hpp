#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "trace/import/containers/size_limit.hpp"

namespace zonetrace::trace {

namespace chrome {
class ChromeTrace;
}

/// What the containers around a trace have to say about it. Complete once the stream has ended.
struct ContainerReport {
  /// Given beforehand: the member of an archive to read, with `*` as a wildcard. Empty for its first trace.
  std::string wanted_member;
  /// Given beforehand too.
  SizeLimit size_limit;
  bool found_wanted_member = false;
  /// The member that is read. Within an inner archive, it starts with that archive's name and a slash.
  std::string member;
  /// Members that would have done as well.
  std::vector<std::string> other_traces;
  /// Outermost first.
  std::vector<std::string> layers;
  /// An editor, a terminal or a browser changed the text, which says nothing about the recording.
  bool resaved = false;
  /// Why the data stops early; empty if it does not.
  std::string cut;
  std::vector<std::string> skipped_members;
  /// The events of any JSON that stands beside kernel text.
  std::shared_ptr<chrome::ChromeTrace> chrome_events;
};

/// "a, b, c", or for many, the first few and how many more.
std::string list_members(const std::vector<std::string>& names);

/// Bytes that can be read once. Throws Failure.
class ByteStream {
 public:
  virtual ~ByteStream() = default;
  /// Gives 0 only at the end.
  virtual std::size_t read(char* to, std::size_t size) = 0;
};

/// A stream that makes its bytes a piece at a time.
class PieceStream : public ByteStream {
 public:
  std::size_t read(char* to, std::size_t size) final;

 protected:
  /// Appends the next piece, which may be empty. False once there is no more.
  virtual bool produce(std::string& out) = 0;

 private:
  std::string piece_;
  std::size_t used_ = 0;
  bool ended_ = false;
};

/// A stream that can be looked into before it is read.
class PeekStream final : public ByteStream {
 public:
  explicit PeekStream(std::unique_ptr<ByteStream> source) : source_(std::move(source)) {}
  /// Over bytes that are already in memory.
  explicit PeekStream(std::string bytes) : buffer_(std::move(bytes)) {}

  /// The next `size` bytes, or all that are left. Valid until the next call.
  std::string_view peek(std::size_t size);
  /// Only bytes that peek() has shown.
  void skip(std::size_t size) { used_ += size; }
  std::size_t read(char* to, std::size_t size) override;
  /// Fails if there are more than `limit` bytes, naming them `what`.
  std::string read_all(std::size_t limit, std::string_view what);

 private:
  std::unique_ptr<ByteStream> source_;
  std::string buffer_;
  std::size_t used_ = 0;
};

using Input = std::unique_ptr<PeekStream>;

template <class Stream, class... Parameters>
Input peekable(Parameters&&... parameters) {
  return std::make_unique<PeekStream>(std::make_unique<Stream>(std::forward<Parameters>(parameters)...));
}

/// How many bytes a container or a format is known by.
inline constexpr std::size_t head_size = 16 << 10;

/// How much a container takes from its input at a time.
inline constexpr std::size_t input_piece_size = 128 << 10;

}  // namespace zonetrace::trace

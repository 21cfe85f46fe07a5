#include "arrow.hpp"

#include <cerrno>
#include <cstring>
#include <utility>

#include "gather.hpp"
#include "zonetrace/combine.hpp"
#include "zonetrace/text.hpp"

namespace zonetrace::python {

struct ArrowBatch {
  struct Field {
    std::string name;
    const char* format;
    std::int64_t null_count = 0;
    /// A bit for each row that is not NULL; then the values, or the offsets and the bytes of text.
    std::vector<Buffer> buffers;
  };

  std::int64_t rows;
  std::vector<Field> fields;
};

namespace {

ArrowBatch::Field arrow_field(std::string name, const Gathered& column, std::size_t rows) {
  const bool is_text = column.kind == Gathered::Kind::text;
  ArrowBatch::Field field{std::move(name), is_text ? "U" : column.kind == Gathered::Kind::real ? "g" : "l"};
  const auto* codes = column.values.as<std::int32_t>();
  auto* valid = field.buffers.emplace_back(rows / 8 + 1).as<std::uint8_t>();
  std::memset(valid, 0xff, rows / 8 + 1);
  for (std::size_t row = 0; row < (is_text ? rows : column.nulls.size()); ++row) {
    if (is_text ? codes[row] >= 0 : !column.nulls.as<bool>()[row]) continue;
    valid[row / 8] ^= 1U << row % 8;
    ++field.null_count;
  }
  if (!is_text) {
    field.buffers.push_back(column.values);
    return field;
  }

  const auto word = [&](std::size_t row) {
    return codes[row] < 0 ? std::string_view() : column.words[static_cast<std::size_t>(codes[row])];
  };
  auto* offsets = field.buffers.emplace_back((rows + 1) * sizeof(std::uint64_t)).as<std::uint64_t>();
  offsets[0] = 0;
  for (std::size_t row = 0; row < rows; ++row) offsets[row + 1] = offsets[row] + word(row).size();
  char* bytes = field.buffers.emplace_back(offsets[rows]).as<char>();
  for (std::size_t row = 0; row < rows; ++row) word(row).copy(bytes + offsets[row], std::string_view::npos);
  return field;
}

/// What one exported schema or array points at. A consumer may move a child out and release it later, so each
/// has its own.
template <class Node>
struct Owner {
  std::shared_ptr<const ArrowBatch> batch;
  std::vector<const void*> buffers;
  std::vector<Node> children;
  std::vector<Node*> addresses;

  Owner(std::shared_ptr<const ArrowBatch> source, std::size_t child_count)
      : batch(std::move(source)), children(child_count) {
    for (Node& child : children) addresses.push_back(&child);
  }

  static void release(Node* node) {
    const std::unique_ptr<Owner> owner(static_cast<Owner*>(node->owner));
    for (Node& child : owner->children) {
      if (child.release != nullptr) child.release(&child);
    }
    node->release = nullptr;
  }
};

/// With no field, these two give the struct that holds all fields.
ArrowSchema export_schema(const std::shared_ptr<const ArrowBatch>& batch, const ArrowBatch::Field* field) {
  constexpr std::int64_t nullable = 2;
  auto owner = std::make_unique<Owner<ArrowSchema>>(batch, field != nullptr ? 0 : batch->fields.size());
  for (std::size_t i = 0; i < owner->children.size(); ++i)
    owner->children[i] = export_schema(batch, &batch->fields[i]);
  return {.format = field != nullptr ? field->format : "+s",
          .name = field != nullptr ? field->name.c_str() : "",
          .flags = field != nullptr ? nullable : 0,
          .child_count = std::ssize(owner->children),
          .children = owner->addresses.data(),
          .release = Owner<ArrowSchema>::release,
          .owner = owner.release()};
}

ArrowArray export_array(const std::shared_ptr<const ArrowBatch>& batch, const ArrowBatch::Field* field) {
  auto owner = std::make_unique<Owner<ArrowArray>>(batch, field != nullptr ? 0 : batch->fields.size());
  for (std::size_t i = 0; i < owner->children.size(); ++i)
    owner->children[i] = export_array(batch, &batch->fields[i]);
  if (field == nullptr) {
    owner->buffers.push_back(nullptr);
  } else {
    for (const Buffer& buffer : field->buffers) owner->buffers.push_back(buffer.as<void>());
  }
  return {.length = batch->rows,
          .null_count = field != nullptr ? field->null_count : 0,
          .buffer_count = std::ssize(owner->buffers),
          .child_count = std::ssize(owner->children),
          .buffers = owner->buffers.data(),
          .children = owner->addresses.data(),
          .release = Owner<ArrowArray>::release,
          .owner = owner.release()};
}

struct StreamState {
  std::shared_ptr<const ArrowBatch> batch;
  bool sent = false;
};

/// No exception may reach the consumer.
template <class Work>
int with_state(ArrowStream* stream, Work work) {
  try {
    work(*static_cast<StreamState*>(stream->owner));
    return 0;
  } catch (const std::bad_alloc&) {
    return ENOMEM;
  }
}

}  // namespace

Result<std::shared_ptr<const ArrowBatch>> arrow_batch(const Table& table) {
  const auto columns = gather(table, Mixed::as_text);
  if (!columns) return columns.error();
  ArrowBatch batch{static_cast<std::int64_t>(table.row_count())};
  for (const std::string& name : unique_names(table))
    batch.fields.push_back(
        arrow_field(text::valid_utf8(name), (*columns)[batch.fields.size()], table.row_count()));
  return std::make_shared<const ArrowBatch>(std::move(batch));
}

ArrowStream arrow_stream(std::shared_ptr<const ArrowBatch> batch) {
  return {
      [](ArrowStream* stream, ArrowSchema* out) {
        return with_state(stream, [out](StreamState& state) { *out = export_schema(state.batch, nullptr); });
      },
      [](ArrowStream* stream, ArrowArray* out) {
        return with_state(stream, [out](StreamState& state) {
          *out = std::exchange(state.sent, true) ? ArrowArray() : export_array(state.batch, nullptr);
        });
      },
      [](ArrowStream*) { return "out of memory"; },
      [](ArrowStream* stream) {
        delete static_cast<StreamState*>(stream->owner);
        stream->release = nullptr;
      },
      new StreamState{std::move(batch)},
  };
}

}  // namespace zonetrace::python

#include "trace/import/perfetto/packet_decoder.hpp"

namespace zonetrace::trace::perfetto {
namespace {

class PackageList final : public PacketDecoder {
 public:
  using PacketDecoder::PacketDecoder;

  bool read(const Envelope& /*packet*/, const Field& payload) override {
    if (payload.number != field::packet::packages_list) return false;
    for (const Field& part : Fields(payload.bytes)) {
      if (part.number == field::packages_list::package) read_package(part.bytes);
    }
    return true;
  }

 private:
  /// A long recording lists a package again, and the last word stands.
  void read_package(std::string_view message) {
    namespace f = field::package;
    const Record<f::version> fields(message);
    if (fields[f::name].bytes.empty()) return;
    const Package package{
        .name = model_.strings.intern(fields[f::name].bytes),
        .uid = static_cast<std::uint32_t>(fields[f::uid].id()),
        .version = fields[f::version] ? std::max<std::int64_t>(fields[f::version].int64(), -1) : -1,
        .debuggable = fields[f::debuggable].value != 0};
    if (const RowId row = rows_.find(package.name); row != none) {
      model_.packages[row] = package;
    } else {
      rows_.put(package.name, static_cast<RowId>(model_.packages.size()));
      model_.packages.push_back(package);
    }
  }

  FlatMap<StringId> rows_;
};

}  // namespace

std::unique_ptr<PacketDecoder> package_decoder(PacketContext& context) {
  return std::make_unique<PackageList>(context);
}

}  // namespace zonetrace::trace::perfetto

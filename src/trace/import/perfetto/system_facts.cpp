#include "trace/import/perfetto/packet_decoder.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::perfetto {
namespace {

std::uint32_t midr_of(std::string_view identifier) {
  namespace f = field::arm_identifier;
  const Record<f::revision> id(identifier);
  constexpr std::uint32_t described_by_registers = 0xf;
  return (id[f::implementer].uint32() & 0xff) << 24 | (id[f::variant].uint32() & 0xf) << 20 |
         described_by_registers << 16 | (id[f::part].uint32() & 0xfff) << 4 |
         (id[f::revision].uint32() & 0xf);
}

void read_system_info(std::string_view message, Model& model, Builder& builder) {
  namespace f = field::system_info;
  const Record<f::soc_model> info(message);
  const Record<field::utsname::machine> system(info[f::utsname].bytes);
  model.add_fact("kernel", std::string(system[field::utsname::release].bytes));
  model.add_fact("architecture", std::string(system[field::utsname::machine].bytes));
  // BRAND/PRODUCT/DEVICE:RELEASE/..., unless the recorder could not read it and wrote an error instead.
  if (std::string_view build = info[f::build_fingerprint].bytes;
      contains(build, "/") && contains(build, ":")) {
    model.add_fact("build", std::string(build));
    std::string_view product = take_until(build, ':');
    const std::string brand(take_until(product, '/'));
    model.add_fact("device", brand + " " + std::string(take_after_last(product, "/").value_or(product)));
  }
  if (info[f::sdk_version]) model.add_fact("sdk", std::to_string(info[f::sdk_version].value));
  model.add_fact("chip", std::string(info[f::soc_model].bytes));
  model.add_fact("recorder", std::string(info[f::service_version].bytes));
  for (CpuId cpu = 0; cpu < std::min<std::uint64_t>(info[f::num_cpus].value, cpu_limit); ++cpu) {
    builder.add_cpu(cpu);
  }
}

/// After the system's info, which tells whether clock limits can rank the cores.
void read_cpu_info(std::string_view message, const Model& model, Builder& builder) {
  namespace f = field::cpu_facts;
  const std::string_view architecture = model.fact("architecture");
  int number = 0;
  for (const Field& entry : Fields(message)) {
    if (entry.number != field::cpu_info::cpu) continue;
    if (number == static_cast<int>(cpu_limit)) throw Damage();
    cpu::CoreFacts facts{.cpu = number++, .x86 = architecture == "x86_64" || architecture == "i686"};
    for (const Field& part : Fields(entry.bytes)) {
      if (part.number == f::capacity && part.id() > 0) facts.capacity = part.id();
      if (part.number == f::arm_identifier) facts.midr = midr_of(part.bytes);
    }
    each_varint(entry.bytes, f::frequencies, [&](std::uint64_t khz) {
      facts.max_khz = std::max<std::int64_t>(facts.max_khz.value_or(0), static_cast<std::uint32_t>(khz));
    });
    builder.add_cpu_facts(facts);
  }
}

void read_attributes(std::string_view message, Builder& builder) {
  for (const Field& entry : Fields(message)) {
    if (entry.number != field::attributes::attribute) continue;
    const Record<field::attribute::text> attribute(entry.bytes);
    if (attribute[field::attribute::key].bytes != field::attribute::annotations_key) continue;
    for (std::string_view lines = attribute[field::attribute::text].bytes; !lines.empty();) {
      builder.add_annotation(take_until(lines, '\n'));
    }
  }
}

/// Reads what a trace says of the machine that it was recorded on.
class SystemFacts final : public PacketDecoder {
 public:
  using PacketDecoder::PacketDecoder;

  bool read(const Envelope&, const Field& payload) override {
    // clang-format off
    switch (payload.number) {
      case field::packet::system_info: system_info_ = payload.bytes; return true;
      case field::packet::cpu_info: cpu_info_ = payload.bytes; return true;
      case field::packet::attributes: read_attributes(payload.bytes, context_.builder); return true;
      default: return false;
    }
    // clang-format on
  }

  // Annotations tell of the original recording, so they go before these.
  void finish() override {
    read_system_info(system_info_, model_, context_.builder);
    if (!context_.builder.has_cpu_facts()) read_cpu_info(cpu_info_, model_, context_.builder);
  }

 private:
  std::string system_info_;
  std::string cpu_info_;
};

}  // namespace

std::unique_ptr<PacketDecoder> system_facts_decoder(PacketContext& context) {
  return std::make_unique<SystemFacts>(context);
}

}  // namespace zonetrace::trace::perfetto

#include "support/frame_table.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <array>
#include <bit>
#include <cmath>

#include "support/audio_format.hpp"
#include "support/messages.hpp"

namespace blanch::cli {
namespace {

void append_binary(std::string& bytes, std::span<const float> values) {
    bytes.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
}

/// Each value in the fewest digits that read back as the same float.
void append_text(std::string& bytes, std::span<const float> values) {
    constexpr std::size_t longest_field = 24;
    const std::size_t start = bytes.size();
    bytes.resize(start + longest_field * values.size());
    char* end = bytes.data() + start;
    for (const float value : values) end = fmt::format_to(end, FMT_COMPILE(",{}"), value);
    bytes.resize(static_cast<std::size_t>(end - bytes.data()));
}

}  // namespace

float rounded(double value, int decimals) {
    const double scale = std::pow(10, decimals);
    return static_cast<float>(std::round(scale * value) / scale);
}

FrameTable::FrameTable(const std::string& path, const std::vector<std::string>& columns,
                       std::size_t channels)
    : file_(path),
      is_npy_(extension_of(path) == ".npy"),
      columns_(columns.size() + (channels > 1 ? 2 : 1)),
      queues_(channels) {
    if (has_audio_extension(path) || extension_of(path) == ".png") {
        fail_on(path, "the output is a table: name it .csv or .npy");
    }
    require_no_recording(path, "a table");
    if (is_npy_ && file_.is_stream()) fail_on(path, "NPY cannot be written to a pipe; CSV can");
    file_.write(is_npy_ ? npy_header()
                        : fmt::format("{}time_s,{}\n", channels > 1 ? "channel," : "",
                                      fmt::join(columns, ",")));
}

void FrameTable::add(std::size_t channel, double time_s, std::span<const float> values) {
    Queue& queue = queues_[channel];
    const bool names_channel = queues_.size() > 1;
    if (is_npy_) {
        const std::array keys{static_cast<float>(channel), static_cast<float>(time_s)};
        append_binary(queue.bytes, std::span(keys).last(names_channel ? 2 : 1));
        append_binary(queue.bytes, values);
    } else {
        if (names_channel) queue.bytes += fmt::format("{},", channel);
        queue.bytes += fmt::format("{:.12g}", time_s);
        append_text(queue.bytes, values);
        queue.bytes += '\n';
    }
    queue.row_ends.push_back(queue.bytes.size());
}

void FrameTable::write() {
    merged_.clear();
    for (std::size_t row = 0; queues_.size() > 1 && row < queues_[0].row_ends.size(); ++row) {
        for (const Queue& queue : queues_) {
            const std::size_t start = row > 0 ? queue.row_ends.at(row - 1) : 0;
            merged_.append(queue.bytes, start, queue.row_ends.at(row) - start);
        }
    }
    file_.write(queues_.size() > 1 ? merged_ : queues_[0].bytes);
    for (Queue& queue : queues_) {
        rows_ += queue.row_ends.size();
        queue.row_ends.clear();
        queue.bytes.clear();
    }
}

void FrameTable::commit() {
    write();
    if (is_npy_) {
        file_.seek(0, SEEK_SET);
        file_.write(npy_header());
    }
    file_.commit();
}

/// Version 1.0 of the format, padded to 128 bytes so that the final shape fits in the same place.
std::string FrameTable::npy_header() const {
    using namespace std::string_view_literals;
    const std::string description =
        fmt::format("{{'descr': '{}f4', 'fortran_order': False, 'shape': ({}, {}), }}",
                    std::endian::native == std::endian::little ? '<' : '>', rows_, columns_);
    return fmt::format("{}{:<117}\n", "\x93NUMPY\x01\x00\x76\x00"sv, description);
}

}  // namespace blanch::cli

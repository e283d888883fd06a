#include "support/resampler.hpp"

#include <mutex>
#include <string>

#include "blanch/core/error.hpp"

namespace blanch::cli {
namespace {

void check_soxr(soxr_error_t error) {
    if (error != nullptr) fail(std::string("cannot resample: ") + error);
}

}  // namespace

Resampler::Resampler(double from_hz, double to_hz) : ratio_(to_hz / from_hz) {
    if (from_hz == to_hz) return;
    // Creating a resampler sets up tables that all of them share.
    static std::mutex creation;
    const std::scoped_lock lock(creation);
    soxr_error_t error = nullptr;
    state_.reset(soxr_create(from_hz, to_hz, 1, &error, nullptr, nullptr, nullptr));
    check_soxr(error);
}

std::span<const float> Resampler::process(std::span<const float> in) {
    return state_ && !in.empty() ? convert(in.data(), in.size()) : in;
}

std::span<const float> Resampler::flush() {
    return state_ ? convert(nullptr, 0) : std::span<const float>();
}

std::span<const float> Resampler::convert(const float* in, std::size_t count) {
    const double most = static_cast<double>(count) * ratio_ + soxr_delay(state_.get());
    out_.resize(static_cast<std::size_t>(most) + 2);
    std::size_t made = 0;
    check_soxr(soxr_process(state_.get(), in, count, nullptr, out_.data(), out_.size(), &made));
    return std::span(out_).first(made);
}

}  // namespace blanch::cli

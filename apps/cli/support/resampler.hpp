#pragma once

#include <soxr.h>

#include <memory>
#include <span>
#include <vector>

namespace blanch::cli {

/// Changes the rate of one channel, aligned with the input. Equal rates pass it on untouched.
class Resampler {
public:
    Resampler(double from_hz, double to_hz);

    /// The output so far, valid until the next call.
    std::span<const float> process(std::span<const float> in);

    /// The rest of the output.
    std::span<const float> flush();

private:
    std::span<const float> convert(const float* in, std::size_t count);

    double ratio_;
    std::unique_ptr<soxr, decltype(&soxr_delete)> state_{nullptr, soxr_delete};
    std::vector<float> out_;
};

}  // namespace blanch::cli

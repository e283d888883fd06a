#pragma once

#include <cstddef>
#include <functional>
#include <optional>

#include "blanch/runtime/streams/stream.hpp"

namespace blanch {

/// Takes each result of an `Analyzer`. A channel's frames come in order, and after each call of
/// `process` or `flush` all channels have had the same number. Directions count as channel 0.
template <class Frame>
using OnFrame = std::function<void(std::size_t channel, const Frame& frame)>;

/// Audio in, frames out, with the life cycle of `NoiseStream`. `make_analyzer` makes one. It
/// neither allocates nor throws unless its callback does.
class Analyzer : public Stream {
public:
    /// The view has `channels()` channels and any length.
    template <InputView In>
    void process(const In& in) {
        for (std::size_t done = 0; done < in.length; done += longest_block) analyze(read(in, done));
    }

    /// Ends the stream and reports the frames that are left.
    virtual void flush() = 0;

    /// The time from one frame to the next.
    [[nodiscard]] virtual double hop_s() const noexcept = 0;

    /// As `Detector::snr_db`. Empty for any other job.
    [[nodiscard]] virtual std::optional<double> snr_db(std::size_t channel) const noexcept = 0;

protected:
    using Stream::Stream;

private:
    virtual void analyze(Channels audio) = 0;
};

}  // namespace blanch

#pragma once

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "blanch/runtime/streams/stream.hpp"

namespace blanch {

/// Audio in, audio out, with the life cycle of `HopProcessor`. `make_filter` makes one.
class Filter : public Stream {
public:
    /// The views have `channels()` channels and the same length, any length. They may show the same
    /// samples.
    template <InputView In, OutputView Out>
    void process(const In& in, const Out& out) noexcept {
        assert(in.length == out.length);
        if (ended_) reset();
        for (std::size_t done = 0; done < in.length; done += longest_block) {
            const Channels audio = read(in, done);
            rewrite(audio);
            clipped_samples_ += detail::write_samples(audio, out, done);
        }
    }

    /// Ends the stream and gives its last `latency()` samples.
    template <OutputView Out>
    void flush(const Out& tail) noexcept {
        assert(tail.length == latency());
        ended_ = true;
        const Channels audio = block(latency());
        drain(audio);
        clipped_samples_ += detail::write_samples(audio, tail, 0);
    }

    void reset() noexcept override {
        clipped_samples_ = 0;
        ended_ = false;
    }

    /// As for `Enhancer`, but it fails for a value out of range, and for a whitener.
    virtual void set_max_attenuation_db(double /*attenuation_db*/) {
        fail("only an enhancer has a max_attenuation_db");
    }

    /// How many samples were too large for an output of integers, in all channels.
    [[nodiscard]] std::uint64_t clipped_samples() const noexcept { return clipped_samples_; }

    [[nodiscard]] std::vector<std::string> warnings() const override {
        std::vector<std::string> found = Stream::warnings();
        if (clipped_samples_ > 0) {
            found.push_back(std::to_string(clipped_samples_) + " samples were clipped");
        }
        return found;
    }

protected:
    using Stream::Stream;

private:
    virtual void rewrite(Channels audio) noexcept = 0;
    virtual void drain(Channels tails) noexcept = 0;

    std::uint64_t clipped_samples_ = 0;
    bool ended_ = false;
};

}  // namespace blanch

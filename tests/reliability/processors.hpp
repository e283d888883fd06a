#pragma once

// Every streaming processor behind one interface, so that what must hold for all of them is
// written and compiled once.

#include <cstdint>
#include <functional>
#include <memory>
#include <ostream>
#include <span>
#include <string>
#include <vector>

#include "blanch/lpc/ar_model.hpp"

namespace blanch {
struct Model;
}

namespace blanch::test {

/// Samples, or what a processor makes of them. Doubles hold those of either precision.
using Values = std::vector<double>;

/// The adapter's own conversions neither allocate nor raise floating-point flags.
class Processor {
public:
    /// The longest block that the adapter has room for.
    static constexpr std::size_t max_block = 65536;

    virtual ~Processor() = default;

    /// One call of the real `process`, whose results are appended to `out`.
    virtual void process(std::span<const double> block, Values& out, bool in_place) = 0;
    virtual void flush(Values& out) = 0;
    virtual void reset() = 0;

    [[nodiscard]] virtual std::unique_ptr<Processor> copied() const = 0;
    [[nodiscard]] virtual std::unique_ptr<Processor> moved() = 0;
    /// Copy-assigns from a processor of the same subject.
    virtual void assign(const Processor& other) = 0;

    [[nodiscard]] virtual std::size_t latency() const = 0;
    [[nodiscard]] virtual std::uint64_t invalid_samples() const = 0;
    /// The newest estimate; a pitch tracker's is its whitener's.
    [[nodiscard]] virtual Spectrum<double> noise_psd() const = 0;
    /// Null if it shows none.
    [[nodiscard]] virtual const ArModel* filter() const = 0;

    /// Any length, in the longest blocks.
    void feed(std::span<const double> signal, Values& out);
    /// `feed`, then `flush`.
    Values run(std::span<const double> signal);
};

enum class Result {
    audio,
    psd,        ///< The bins of each frame
    pitch,      ///< f0_hz and voicing for each frame
    detection,  ///< presence, and snr_db above its least, for each frame
};

struct Stream {
    double rate_hz = 16000;
    std::shared_ptr<const Model> model{};
};

/// One processor, in one preset and precision.
struct Subject {
    std::string name;
    Result result;
    bool is_float;
    std::function<std::unique_ptr<Processor>(const Stream&)> make;

    friend std::ostream& operator<<(std::ostream& stream, const Subject& subject) {
        return stream << subject.name << (subject.is_float ? "_float" : "_double");
    }
};

const std::vector<Subject>& subjects();

/// A copy of the built-in model that nothing else owns.
std::shared_ptr<const Model> own_model();

}  // namespace blanch::test

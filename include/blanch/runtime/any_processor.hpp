#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

#include "blanch/core/aligned_run.hpp"
#include "blanch/core/detail/cloned.hpp"

namespace blanch {

/// Any copyable processor of one channel behind one type, for a virtual call a block.
template <Sample T>
class AnyProcessor {
public:
    using Scalar = T;

    template <class Processor>
    requires(!std::same_as<Processor, AnyProcessor> &&
             AudioProcessor<Processor>) explicit AnyProcessor(Processor processor)
        : held_(std::make_unique<Holder<Processor>>(std::move(processor))) {}

    void process(std::span<const T> in, std::span<T> out) noexcept { held_->process(in, out); }
    void flush(std::span<T> tail) noexcept { held_->flush(tail); }
    void reset() noexcept { held_->reset(); }

    [[nodiscard]] std::size_t latency() const noexcept { return held_->latency(); }

    /// Zero for a processor that does not count them.
    [[nodiscard]] std::uint64_t invalid_samples() const noexcept {
        return held_->invalid_samples();
    }

    /// The processor, or null if it has another type.
    template <class Processor>
    [[nodiscard]] const Processor* target() const noexcept {
        const auto* holder = dynamic_cast<const Holder<Processor>*>(&*held_);
        return holder != nullptr ? &holder->held : nullptr;
    }

private:
    struct Interface {
        virtual ~Interface() = default;
        [[nodiscard]] virtual std::unique_ptr<Interface> clone() const = 0;
        virtual void process(std::span<const T> in, std::span<T> out) noexcept = 0;
        virtual void flush(std::span<T> tail) noexcept = 0;
        virtual void reset() noexcept = 0;
        [[nodiscard]] virtual std::size_t latency() const noexcept = 0;
        [[nodiscard]] virtual std::uint64_t invalid_samples() const noexcept = 0;
    };

    template <class Processor>
    struct Holder final : Interface {
        explicit Holder(Processor value) : held(std::move(value)) {}

        std::unique_ptr<Interface> clone() const override { return std::make_unique<Holder>(held); }
        void process(std::span<const T> in, std::span<T> out) noexcept override {
            held.process(in, out);
        }
        void flush(std::span<T> tail) noexcept override { held.flush(tail); }
        void reset() noexcept override { held.reset(); }
        std::size_t latency() const noexcept override { return held.latency(); }
        std::uint64_t invalid_samples() const noexcept override {
            if constexpr (requires { held.invalid_samples(); }) return held.invalid_samples();
            return 0;
        }

        Processor held;
    };

    detail::Cloned<Interface> held_;
};

template <AudioProcessor Processor>
AnyProcessor(Processor) -> AnyProcessor<typename Processor::Scalar>;

}  // namespace blanch

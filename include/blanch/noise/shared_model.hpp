#pragma once

#include <concepts>
#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

#include "blanch/combiner/detail/format_1/combiner.hpp"
#include "blanch/models/builtin_model.hpp"
#include "blanch/noise/detail/print_estimator.hpp"

namespace blanch {
namespace detail {

/// The code that the built-in model does not need.
struct ModelCode {
    Problem (*problem)(const Model&);
    std::unique_ptr<AnyCombiner> (*format_1_combiner)(Index bins);
    std::unique_ptr<AnyPrintEstimator> (*print_estimator)(const NoisePrint&, const Framing&,
                                                          Signal);
};

template <Lazy F>
inline constexpr ModelCode model_code{
    [](const Model& model) { return within("model", model.problem()); },
    [](Index bins) -> std::unique_ptr<AnyCombiner> {
        return std::make_unique<format_1::Combiner<F>>(bins);
    },
    [](const NoisePrint& print, const Framing& framing,
       Signal signal) -> std::unique_ptr<AnyPrintEstimator> {
        return std::make_unique<PrintEstimator<F>>(print, framing, signal);
    }};

}  // namespace detail

/// Converts from and to a `std::shared_ptr<const Model>`. The code for checking a model, for a
/// noise print and for a combiner of format 1 comes with that conversion, so a file that gives no
/// model compiles none of it.
class SharedModel {
public:
    using Pointer = std::shared_ptr<const Model>;

    SharedModel() = default;
    // NOLINTBEGIN(google-explicit-constructor): these conversions are its purpose
    SharedModel(std::nullptr_t) noexcept {}

    template <class Source, detail::Lazy F = float>
    requires(!std::same_as<Source, SharedModel> && std::convertible_to<Source, Pointer>)
        SharedModel(Source model)
        : model_(std::move(model)), code_(&detail::model_code<F>) {}

    operator const Pointer&() const noexcept { return model_; }
    // NOLINTEND(google-explicit-constructor)
    explicit operator bool() const noexcept { return model_ != nullptr; }
    bool operator==(const Pointer& other) const noexcept { return model_ == other; }

    [[nodiscard]] const Model* get() const noexcept { return model_.get(); }
    const Model* operator->() const noexcept { return get(); }
    const Model& operator*() const noexcept { return *model_; }

    [[nodiscard]] Problem problem() const {
        return model_ && code_ != nullptr ? code_->problem(*model_) : std::nullopt;
    }

    /// The built-in model in place of none.
    [[nodiscard]] SharedModel or_builtin() const {
        SharedModel settled = *this;
        settled.model_ = detail::or_builtin(model_);
        return settled;
    }

    /// For the library, and only if the model has such a part.
    [[nodiscard]] const detail::ModelCode& code() const noexcept { return *code_; }

private:
    Pointer model_;
    const detail::ModelCode* code_ = nullptr;
};

}  // namespace blanch

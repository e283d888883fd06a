#pragma once

#include <memory>
#include <utility>

namespace blanch::detail {

/// Owns an object behind an interface, and copies it with the interface's `clone()`.
template <class Interface>
class Cloned {
public:
    explicit Cloned(std::unique_ptr<Interface> object) noexcept : object_(std::move(object)) {}

    Cloned(const Cloned& other) : object_(other.object_ ? other.object_->clone() : nullptr) {}
    Cloned(Cloned&&) noexcept = default;
    Cloned& operator=(const Cloned& other) { return *this = Cloned(other); }
    Cloned& operator=(Cloned&&) noexcept = default;
    ~Cloned() = default;

    Interface* operator->() noexcept { return object_.get(); }
    const Interface* operator->() const noexcept { return object_.get(); }

private:
    std::unique_ptr<Interface> object_;
};

}  // namespace blanch::detail

#pragma once

#include <memory>
#include <type_traits>
#include <utility>

namespace blanch::detail {

/// Owns an object on the heap, or none, and copies it: one behind an interface with its `clone()`.
template <class Object>
class Cloned {
public:
    Cloned() = default;
    explicit Cloned(std::unique_ptr<Object> object) noexcept : object_(std::move(object)) {}

    Cloned(const Cloned& other) : object_(other.object_ ? copy_of(*other.object_) : nullptr) {}
    Cloned(Cloned&&) noexcept = default;
    Cloned& operator=(const Cloned& other) { return *this = Cloned(other); }
    Cloned& operator=(Cloned&&) noexcept = default;
    ~Cloned() = default;

    explicit operator bool() const noexcept { return object_ != nullptr; }
    const Object& operator*() const noexcept { return *object_; }
    Object* operator->() noexcept { return object_.get(); }
    const Object* operator->() const noexcept { return object_.get(); }

private:
    static std::unique_ptr<Object> copy_of(const Object& object) {
        if constexpr (std::is_abstract_v<Object>) {
            return object.clone();
        } else {
            return std::make_unique<Object>(object);
        }
    }

    std::unique_ptr<Object> object_;
};

}  // namespace blanch::detail

#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <initializer_list>
#include <new>
#include <type_traits>
#include <vector>

namespace isokern::detail {

/// A vector of plain values that allocates only past `N` of them, which keeps small launches cheap.
template <class T, std::size_t N>
class SmallVector {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  using value_type = T;

  SmallVector() {}  // Not `= default`, which would let `{}` zero the inline room.
  explicit SmallVector(std::size_t count, const T& value) { resize(count, value); }
  template <class Pointer>
  requires std::is_pointer_v<Pointer> SmallVector(Pointer first, Pointer last) {
    append(first, last - first);
  }
  SmallVector(std::initializer_list<T> values) { append(values.begin(), values.size()); }
  SmallVector(const std::vector<T>& values) { append(values.data(), values.size()); }
  SmallVector(const SmallVector& other) {
    if (sizeof room_ <= 32 && other.capacity_ == N) {  // All of it is less work than a loop.
      const unsigned char* from = other.room_;
      asm("" : "+r"(from));  // Or g++ warns of the bytes that hold no item.
      std::memcpy(room_, from, sizeof room_);
      size_ = other.size_;
    } else {
      append(other.data_, other.size_);
    }
  }
  SmallVector& operator=(const SmallVector& other) {
    if (this == &other) return *this;
    size_ = 0;
    append(other.data_, other.size_);
    return *this;
  }
  ~SmallVector() {
    if (capacity_ != N) ::operator delete(data_);
  }

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* data() { return data_; }
  const T* data() const { return data_; }
  T* begin() { return data_; }
  T* end() { return data_ + size_; }
  const T* begin() const { return data_; }
  const T* end() const { return data_ + size_; }
  T& operator[](std::size_t at) { return data_[at]; }
  const T& operator[](std::size_t at) const { return data_[at]; }
  T& back() { return data_[size_ - 1]; }
  const T& back() const { return data_[size_ - 1]; }

  void clear() { size_ = 0; }
  void pop_back() { --size_; }
  void push_back(T value) {
    reserve(size_ + 1);
    data_[size_++] = value;
  }
  void append(const T* values, std::size_t count) {
    reserve(size_ + count);
    if (item_bytes == 1) {
      std::copy_n(values, count, data_ + size_);
    } else {
      for (std::size_t at = 0; at < count; ++at)
        data_[size_ + at] = values[at];  // too few to call memmove for
    }
    size_ += count;
  }
  void resize(std::size_t count, T value = T()) {
    reserve(count);
    for (std::size_t at = size_; at < count; ++at) data_[at] = value;
    size_ = count;
  }
  void insert(std::size_t at, T value) {
    push_back(value);
    std::rotate(begin() + at, end() - 1, end());
  }
  void erase(std::size_t at) {
    std::copy(begin() + at + 1, end(), begin() + at);
    --size_;
  }

  friend bool operator==(const SmallVector& a, const SmallVector& b) {
    if (a.size_ != b.size_) return false;
    for (std::size_t at = 0; at < a.size_; ++at) {
      if (!(a[at] == b[at])) return false;
    }
    return true;
  }

 private:
  static constexpr std::size_t item_bytes = sizeof(T[1]);

  void reserve(std::size_t count) {
    if (count > capacity_) [[unlikely]]
      grow(2 * count);
  }
  [[gnu::noinline]] void grow(std::size_t capacity) {
    T* larger = static_cast<T*>(::operator new(capacity* item_bytes));
    std::copy_n(data_, size_, larger);
    if (capacity_ != N) ::operator delete(data_);
    data_ = larger;
    capacity_ = capacity;
  }

  T* data_ = reinterpret_cast<T*>(room_);
  std::size_t size_ = 0, capacity_ = N;
  alignas(T) unsigned char room_[N * item_bytes];
};

}  // namespace isokern::detail

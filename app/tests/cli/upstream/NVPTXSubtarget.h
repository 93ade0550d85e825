#pragma once
#define SPANS_LINES \
  enum { HIDDEN }

namespace llvm {
namespace Mods {
enum : unsigned { NEG = 1 << 0, NEG_HI = 1 << 1, KEEP = NEG_HI << 2 };
}

class NVPTXSubtarget final : public Base {
public:
  enum Generation { FIRST, SECOND, THIRD };

private:
  unsigned Gen = FIRST;
  bool HasHalf = false;

public:
  Generation getGeneration() const { return (Generation)Gen; }
  bool isModern() const { return getGeneration() >= SECOND; }
  bool hasHalf() const { return hasFeature(NVPTX::FeatureHalf); }
  bool isOneOf(ArrayRef<unsigned> Numbers) const {
    return llvm::any_of(Numbers, [&](unsigned Number) { return Gen == Number; });
  }
};
} // namespace llvm

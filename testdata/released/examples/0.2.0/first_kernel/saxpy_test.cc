#include "saxpy.h"

int main() {
  std::vector<float> y = {10, 20};
  return Saxpy(2, {1, 2}, y) == hipSuccess && y == std::vector<float>{12, 24} ? 0 : 1;
}

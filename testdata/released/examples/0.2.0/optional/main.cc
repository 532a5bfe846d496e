#include <cstdio>

#include "squares.h"

int main() {
  const std::vector<int> squares = Squares(4);
  if (squares.empty()) {
    std::printf("There is no %s to run on.\n", Backend());
    return 0;
  }
  std::printf("The %s says %d %d %d %d.\n", Backend(), squares[0], squares[1], squares[2], squares[3]);
  if (squares != std::vector<int>{0, 1, 4, 9}) {
    std::puts("That is wrong: it should be 0 1 4 9.");
    return 1;
  }
}

#include "squares.h"

const char* Backend() { return "CPU"; }

std::vector<int> Squares(int n) {
  std::vector<int> squares(n);
  for (int i = 0; i < n; i++) squares[i] = i * i;
  return squares;
}

namespace counter {
int total;
int next(int step) { return total += step; }
}

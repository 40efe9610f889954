// counter.o: g++ -O2 -fno-asynchronous-unwind-tables -c counter.cc
namespace counter {
int total;
int next(int step) { return total += step; }
}

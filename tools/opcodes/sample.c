// Code of many kinds, whose listings are the small samples that the disassemblers are tested on.
typedef unsigned long long u64;
__attribute__((noinline)) int other(int a, int b) { return a * b - 9; }

double polynomial(const double *p, int n, double x) {
  double sum = -0.5;
  while (n-- > 0) sum = sum * x + p[n] * 0.5 - 4.0 / (x - 0.5);
  return sum;
}

float spread(const float *p, int n) {
  float low = 1e30f, high = -2.0f;
  for (int i = 0; i < n; i++) low = p[i] < low ? p[i] : low, high = p[i] > high ? p[i] : high;
  return (high - low) / (float)n + (float)(int)low;
}

u64 mix(u64 a, u64 b, unsigned shift) { return (a * 0x9e3779b97f4a7c15 ^ b >> (shift & 63)) + (a < b) + __builtin_popcountll(b) + __builtin_clz(shift); }

void narrow(signed char *out, const short *in, unsigned n) {
  for (unsigned i = 0; i < n; i++) out[i] = in[i] > 127 ? 127 : in[i] < -128 ? -128 : in[i] ^ (i % 7);
}

int choose(int x, int *counter) {
  switch (x) {
  case 0: return other(1, x);
  case 1: return ++*counter / x + 77777;
  case 2: return __builtin_bswap32(*counter);
  case 3: return other(*counter >> 3 & 15, -x) * 3;
  case 4: return __atomic_fetch_add(counter, 5, __ATOMIC_SEQ_CST);
  }
  return -1;
}

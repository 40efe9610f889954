int puts(const char *);

int main(void) {
  return puts("hello, built " __DATE__ " " __TIME__) < 0;
}

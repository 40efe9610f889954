/* Every kind of symbol that nm and objdump tell apart. */
int common_data;
int data = 1;
const int constant = 2;
static int local_data = 3, local_zero;
__thread int thread_data = 4, thread_zero;
char large[200000] = {0};
__attribute__((weak)) int weak_data = 5;
extern int missing_data __attribute__((weak)), imported(int);
__attribute__((weak)) int weak_function(void) { return imported(missing_data); }
__attribute__((visibility("hidden"))) int hidden(void) { return local_data++ + local_zero++; }
__attribute__((visibility("protected"))) int protected(void) { return thread_data + thread_zero; }
static void *resolve(void) { return hidden; }
int indirect(void) __attribute__((ifunc("resolve")));
int (*pointer)(void) = indirect;
__attribute__((used, retain, section("kept"))) static int retained = 6;
__asm__(".globl absolute\n.set absolute, 42\n.section .unloaded,\"\"\n.globl unloaded\nunloaded: .byte 1\n.text");

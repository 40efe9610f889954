CFLAGS = -g -O2

hello: hello.c
	$(CC) $(CFLAGS) hello.c -o $@

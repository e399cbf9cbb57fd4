// Reads the test on stdin, and exits with 0 if it is valid. Its group's parameters are arguments.
#include <cstdio>
#include <cstdlib>

int line = 1;

void require(bool holds, const char* demand) {
    if (holds) return;
    std::fprintf(stderr, "line %d: %s\n", line, demand);
    std::exit(3);
}

int number(int low, int high, char after) {
    int value = 0, digits = 0, c;
    while ((c = std::getchar()) >= '0' && c <= '9' && digits++ < 9) value = 10 * value + c - '0';
    require(digits > 0 && c == after, "expected numbers with single spaces between them");
    require(low <= value && value <= high, "a number is out of range");
    return value;
}

int main(int argc, char* argv[]) {
    int max_n = 0;
    for (int i = 1; i < argc; i++) std::sscanf(argv[i], "--max_n=%d", &max_n);
    int n = number(2, max_n, ' '), m = number(0, 3 * n, '\n');
    for (line = 2; line <= m + 1; line++) {
        int a = number(1, n, ' '), b = number(1, n, '\n');
        require(a != b, "nobody is their own rival");
    }
    require(std::getchar() == EOF, "expected the end of the file");
}

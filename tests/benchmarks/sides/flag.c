// The Dutch flag in C, which starts faster than C++.
#include <stdio.h>

int main(void) {
    int low = 1, middle = 1, high, value;
    if (scanf("%d", &high) != 1) return 1;
    while (middle <= high) {
        printf("get %d\n", middle);
        fflush(stdout);
        if (scanf("%d", &value) != 1) return 1;
        if (value == 0) printf("swap %d %d\n", low++, middle++);
        else if (value == 1) middle++;
        else printf("swap %d %d\n", middle, high--);
    }
    puts("Sorted!");
}

/* A slow program for docs/whatif.md. Two threads draw each frame of a fractal, and one then takes
 * its checksum. With -DBY_TABLE the checksum goes by bytes instead of bits. */
#include <stdint.h>
#include <stdio.h>

enum { FRAMES = 40, SIDE = 768, DEPTH = 40 };

static uint8_t pixels[SIDE][SIDE];

__attribute__((noinline)) static void draw_row(int row, float shift) {
    for (int column = 0; column < SIDE; column++) {
        float x = (float)column / SIDE, y = (float)row / SIDE;
        for (int step = 0; step < DEPTH; step++) {
            const float next = (x * x - y * y) / 2 + shift;
            y = x * y + 0.1F;
            x = next;
        }
        pixels[row][column] = (uint8_t)(int)(255 * x);
    }
}

static uint32_t shift_byte(uint32_t sum) {
    for (int bit = 0; bit < 8; bit++)
        sum = sum >> 1 ^ (sum & 1 ? 0xedb88320 : 0);
    return sum;
}

__attribute__((noinline)) static uint32_t checksum(uint32_t sum) {
#ifdef BY_TABLE
    uint32_t table[256];
    for (uint32_t byte = 0; byte < 256; byte++)
        table[byte] = shift_byte(byte);
#endif
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++) {
            sum ^= pixels[row][column];
#ifdef BY_TABLE
            sum = table[sum & 255] ^ sum >> 8;
#else
            sum = shift_byte(sum);
#endif
        }
    return sum;
}

int main(void) {
    uint32_t sum = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
#pragma omp parallel for num_threads(2)
        for (int row = 0; row < SIDE; row++)
            draw_row(row, (float)frame / (4 * FRAMES));
        sum = checksum(sum);
    }
    printf("%08x\n", sum);
    return 0;
}
